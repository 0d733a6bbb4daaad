#pragma once

#include "bench.hpp"

namespace ows::bench {

// Observers that are scattered over the small world, and each walk a cell a second in a straight line.
class Crowd {
public:
    // The same count gives the same places and headings. Nobody is in the world yet.
    Crowd(World &world, std::size_t count);

    // Adds one walker's observer.
    void join(std::size_t index, double radius, double required_radius = 0);
    void join_all(double radius, double required_radius = 0);
    // Works out where everyone is a frame later.
    void step();
    // Tells the world of the last step.
    void move_all();
    void wait_for_all();
    // From 0 to 1.
    [[nodiscard]] double ready_share() const;

private:
    struct Walker {
        ows_observer observer;
        double x, y, heading;
    };

    World &world_;
    std::vector<Walker> walkers_;
};

} // namespace ows::bench
