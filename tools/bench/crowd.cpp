#include "crowd.hpp"

#include "worlds.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace ows::bench {

Crowd::Crowd(World &world, std::size_t count) : world_(world), walkers_(count) {
    std::mt19937 random(1);
    const auto between = [&](double low, double high) {
        return low + ((high - low) * static_cast<double>(random()) / 4294967296.0);
    };
    for (Walker &walker : walkers_)
        walker = {0, between(40, small_side - 40), between(40, small_side - 40), between(0, 6.2832)};
}

void Crowd::join(std::size_t index, double radius, double required_radius) {
    Walker &walker = walkers_[index];
    walker.observer = world_.add(walker.x, walker.y, 0, radius, OWS_SHAPE_SPHERE, required_radius);
}

void Crowd::join_all(double radius, double required_radius) {
    for (std::size_t index = 0; index < walkers_.size(); ++index) join(index, radius, required_radius);
}

void Crowd::step() {
    for (Walker &walker : walkers_) {
        walker.x += frame_s * std::cos(walker.heading);
        walker.y += frame_s * std::sin(walker.heading);
    }
}

void Crowd::move_all() {
    for (const Walker &walker : walkers_) world_.move(walker.observer, walker.x, walker.y);
}

void Crowd::wait_for_all() {
    for (const Walker &walker : walkers_) {
        if (!world_.is_ready(walker.observer)) world_.wait(walker.observer);
    }
}

double Crowd::ready_share() const {
    const auto ready =
        std::ranges::count_if(walkers_, [this](const Walker &walker) { return world_.is_ready(walker.observer); });
    return static_cast<double>(ready) / static_cast<double>(walkers_.size());
}

} // namespace ows::bench
