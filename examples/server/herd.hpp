#pragma once

#include "game.hpp"

#include <map>

// The mobs that this server moves: those that are active in the zones that it holds. One that walks into another zone
// disappears from here, and appears in the herd of the server that holds that.
class Herd {
public:
    void on_event(const ows_event &event);
    void walk(ows_world *world, double time_s);
    [[nodiscard]] std::size_t size() const { return positions_.size(); }

private:
    std::map<std::uint64_t, Position> positions_;
};
