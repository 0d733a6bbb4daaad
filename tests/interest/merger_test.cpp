#include "interest/merger.hpp"

#include <doctest/doctest.h>

namespace {

using namespace ows;

struct Crowd {
    interest::Bricks bricks;
    interest::Observers observers{0, 1};
    interest::Merger merger{observers, bricks, 0};

    std::uint64_t add(double x) {
        return observers.add({.shape = Shape::box, .position = {x, 0.5, 0}, .reach = {{100, 100, 1, {1, 1, 0}}}});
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
