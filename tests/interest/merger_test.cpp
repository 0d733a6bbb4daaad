#include "interest/merger.hpp"

#include <doctest/doctest.h>

#include <random>

namespace {

using namespace ows;

struct Crowd {
    interest::Bricks bricks;
    interest::Observers observers{0, 1};
    interest::Merger merger{observers, bricks, 0};

    std::uint64_t add(double x) {
        return observers.add({.position = {x, 0.5, 0}, .reach = {{100, 100, 1, 0, Shape::box, {1, 1, 0}}}});
    }
    [[nodiscard]] std::size_t wanted_cells() const {
        std::size_t cells = 0;
        for (BrickId id = 0; id < bricks.id_limit(); ++id) cells += bricks.exists(id) ? bricks[id].wanted.count() : 0;
        return cells;
    }
};

} // namespace

TEST_CASE("a hand-over that is merged in steps lets go of nothing at any of them") {
    constexpr std::size_t window_cells = std::size_t{201} * 201;
    Crowd crowd;
    const std::uint64_t first = crowd.add(0.5);
    crowd.merger.merge_moves(0);
    int steps = 0;
    for (; crowd.merger.has_burst(); ++steps) crowd.merger.merge_burst_step();
    CHECK(steps > 4);
    REQUIRE(crowd.wanted_cells() == window_cells);

    // As resident chunks do.
    for (BrickId id = 0; id < crowd.bricks.id_limit(); ++id) crowd.bricks.hold(id);
    crowd.observers.remove(first);
    crowd.add(0.5);
    crowd.merger.merge_moves(1);
    while (crowd.merger.has_burst()) {
        crowd.merger.merge_burst_step();
        REQUIRE(crowd.wanted_cells() == window_cells);
    }
}

TEST_CASE("however little an observer moves, its claims are the cells within its radii") {
    std::mt19937 random(1);
    const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
    for (int round = 0; round < 60; ++round) {
        CAPTURE(round);
        const Vec3 side{between(0.5, 3), between(0.5, 3), round % 3 == 0 ? between(1, 3) : 0};
        const double radius = between(0, 5), required = round % 4 < 2 ? radius : between(0, radius);
        const Shape shape = round % 5 == 0 ? Shape::box : Shape::sphere;
        interest::Bricks bricks;
        interest::Observers observers(round % 2, 1);
        interest::Merger merger(observers, bricks, 2);
        Vec3 at{between(-9, 9), between(-9, 9), between(-9, 9)};
        const std::uint64_t walker = observers.add({.position = at, .reach = {{radius, required, 1, 0, shape, side}}});
        const auto distance_to = [&](const Key &cell) {
            const auto gap = [&](std::size_t axis, double number) {
                const double low = number * side[axis];
                return side[axis] > 0 ? std::max({low - at[axis], at[axis] - low - side[axis], 0.0}) : 0;
            };
            const Vec3 gaps{gap(0, cell.x), gap(1, cell.y), gap(2, cell.z)};
            return shape == Shape::box ? std::ranges::max(gaps) : std::hypot(gaps[0], gaps[1], gaps[2]);
        };

        const Vec3 step{between(-0.01, 0.01), between(-0.01, 0.01), between(-0.01, 0.01)};
        for (int frame = 0; frame < 200; ++frame) {
            for (std::size_t axis = 0; axis < 3; ++axis) at[axis] += step[axis] * between(-1, 3);
            observers.move(walker, at);
            merger.merge_moves(frame / 60.0);
            while (merger.has_burst()) merger.merge_burst_step();
            int wrong_bricks = 0;
            for (BrickId id = 0; id < bricks.id_limit(); ++id) {
                const auto within = [&](double reach) {
                    return Mask::all().where([&](auto slot) { return distance_to(bricks[id].cell_at(slot)) <= reach; });
                };
                wrong_bricks += bricks[id].wanted == within(radius) && bricks[id].required == within(required) ? 0 : 1;
            }
            REQUIRE(wrong_bricks == 0);
        }
    }
}
