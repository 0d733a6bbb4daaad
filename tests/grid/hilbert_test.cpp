#include "grid/hilbert.hpp"

#include <doctest/doctest.h>

#include <cstdlib>
#include <map>
#include <random>

namespace {

using namespace ows;

constexpr std::array<Vec3, 6> hilbert_layouts{{{1, 0, 0}, {0, 0, 1}, {1, 1, 0}, {1, 0, 1}, {0, 1, 1}, {1, 1, 1}}};

int steps_between(const Key &a, const Key &b) {
    return std::abs(a.x - b.x) + std::abs(a.y - b.y) + std::abs(a.z - b.z);
}

} // namespace

TEST_CASE("every cell has its own order, out to the ends of int32") {
    std::mt19937 random(1);
    const auto coordinate = [&](double size) -> std::int32_t {
        const std::array<std::int32_t, 6> choices{INT32_MIN, INT32_MAX, -1, 0, 1, static_cast<std::int32_t>(random())};
        return size > 0 ? choices[std::min<std::size_t>(random() % 10, 5)] : 0;
    };
    for (const Vec3 &size : hilbert_layouts) {
        const BrickShape shape(size);
        for (int trial = 0; trial < 2000; ++trial) {
            const Key key{coordinate(size[0]),
                          coordinate(size[1]),
                          coordinate(size[2]),
                          static_cast<std::uint16_t>(random()),
                          static_cast<std::uint8_t>(random()),
                          static_cast<std::uint8_t>(random() % OWS_MAX_LODS)};
            const Order order = order_of(key, shape);
            REQUIRE(key_at(order, shape) == key);
            REQUIRE(order.brick() == order_of(shape.brick_of(key), shape).brick());
            REQUIRE(slots_in_order(shape)[order.rank()] == shape.slot_of(key));
        }
    }
}

TEST_CASE("each brick of an aligned block touches the one before it") {
    for (const Vec3 &size : hilbert_layouts) {
        const BrickShape shape(size);
        for (const std::int32_t start : {0, -16, 4096}) {
            std::map<Order, Key> bricks;
            for (std::int32_t at = 0; at < 16 * 16 * 16; ++at) {
                const auto along = [&](std::size_t axis) {
                    return size[axis] > 0 ? start + ((at >> (4 * axis)) & 15) : 0;
                };
                const Key lowest{
                    along(0) << shape.bits(0), along(1) << shape.bits(1), along(2) << shape.bits(2), 0, 0, 0};
                bricks[order_of(lowest, shape)] = {along(0), along(1), along(2), 0, 0, 0};
            }
            REQUIRE(bricks.size() >= 16);
            for (auto at = bricks.begin(); std::next(at) != bricks.end(); ++at) {
                REQUIRE(steps_between(at->second, std::next(at)->second) == 1);
            }
        }
    }
}

TEST_CASE("each cell of a brick touches the one before it, but for a jump between the halves of a 3D brick") {
    for (const Vec3 &size : hilbert_layouts) {
        const BrickShape shape(size);
        const auto slots = slots_in_order(shape);
        REQUIRE(slots.size() == brick_cells);
        int jumps = 0;
        for (std::size_t rank = 1; rank < slots.size(); ++rank) {
            if (steps_between(shape.cell_at({}, slots[rank - 1]), shape.cell_at({}, slots[rank])) != 1) ++jumps;
        }
        CHECK(jumps <= (size == Vec3{1, 1, 1} ? 2 : 0));
    }
}
