#include "grid/hilbert.hpp"

#include <bit>

namespace ows {
namespace {

constexpr std::uint32_t sign_bit = 0x80000000U;

// The Hilbert curve in one number of dimensions, as a state machine that takes a bit of each axis at a step.
// A state is 8 times the curve's direction plus its entry corner; a table entry is 8 times the next state plus the
// output.
struct Curve {
    unsigned dimensions = 0;
    unsigned steps = 0; // The bits of the longest brick coordinate.
    std::array<std::uint8_t, 192> digit_of_corner{};
    std::array<std::uint8_t, 192> corner_of_digit{};
    std::array<std::uint8_t, brick_cells> rank_of_slot{};
    std::array<std::uint8_t, brick_cells> slot_of_rank{};
};

constexpr unsigned gray_code(unsigned value) { return value ^ (value >> 1U); }

constexpr void fill_steps(Curve &curve) {
    const unsigned count = curve.dimensions;
    const auto rotate = [count](unsigned bits, unsigned by) {
        return ((bits << (by % count)) | (bits >> (count - (by % count)))) & ((1U << count) - 1);
    };
    for (unsigned state = 0; state < 8 * count; ++state) {
        const unsigned entry = state % 8;
        const unsigned direction = state / 8;
        for (unsigned digit = 0; digit < (1U << count); ++digit) {
            const unsigned corner = rotate(gray_code(digit), direction + 1) ^ entry;
            const unsigned inner_entry = digit == 0 ? 0 : gray_code((digit - 1) & ~1U);
            const auto turn = digit == 0 ? 0U : static_cast<unsigned>(std::countr_one((digit - 1) | 1U));
            const unsigned next = (8 * ((direction + turn + 1) % count)) + (entry ^ rotate(inner_entry, direction + 1));
            curve.digit_of_corner[(8 * state) + corner] = static_cast<std::uint8_t>((8 * next) + digit);
            curve.corner_of_digit[(8 * state) + digit] = static_cast<std::uint8_t>((8 * next) + corner);
        }
    }
}

using CurvePoint = std::array<std::uint32_t, 3>;

constexpr CurvePoint point_at(const Curve &curve, unsigned steps, Order code) {
    CurvePoint point{};
    unsigned state = 0;
    for (unsigned step = steps; step-- > 0;) {
        const unsigned shift = step * curve.dimensions;
        const std::uint64_t bits =
            shift >= 64 ? code.high >> (shift - 64) : (code.low >> shift) | ((code.high << 1U) << (63 - shift));
        const unsigned entry = curve.corner_of_digit[state + (bits & ((1U << curve.dimensions) - 1))];
        for (unsigned axis = 0; axis < 3; ++axis) point[axis] |= ((entry >> axis) & 1U) << step;
        state = entry & ~7U;
    }
    return point;
}

// `side` is the bits of a brick's longest side. A 3D brick is half of that cube.
constexpr Curve make_curve(unsigned dimensions, unsigned steps, unsigned side) {
    Curve curve{dimensions, steps};
    fill_steps(curve);
    unsigned rank = 0;
    for (unsigned code = 0; code < (1U << (side * dimensions)); ++code) {
        const CurvePoint point = point_at(curve, side, {0, code});
        const unsigned slot = point[0] | ((point[1] | (point[2] << side)) << side);
        if (slot >= brick_cells) continue;
        curve.rank_of_slot[slot] = static_cast<std::uint8_t>(rank);
        curve.slot_of_rank[rank++] = static_cast<std::uint8_t>(slot);
    }
    return curve;
}

const Curve &curve_for(const BrickShape &shape) noexcept {
    static const std::array<Curve, 4> curves{Curve{}, make_curve(1, 24, 8), make_curve(2, 28, 4), make_curve(3, 30, 3)};
    std::size_t dimensions = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) dimensions += shape.bits(axis) != 0 ? 1 : 0;
    return curves[dimensions];
}

} // namespace

Order order_of(const Key &key, const BrickShape &shape) noexcept {
    const Curve &curve = curve_for(shape);
    const std::array<std::int32_t, 3> cell{key.x, key.y, key.z};
    CurvePoint point{};
    for (std::size_t axis = 0, next = 0; axis < 3; ++axis) {
        if (shape.bits(axis) == 0) continue;
        point[next++] = (static_cast<std::uint32_t>(cell[axis]) ^ sign_bit) >> shape.bits(axis);
    }
    Order order;
    const auto append = [&order](unsigned bits, unsigned value) {
        order = {(order.high << bits) | (order.low >> (64 - bits)), (order.low << bits) | value};
    };
    unsigned state = 0;
    for (unsigned step = curve.steps; step-- > 0;) {
        const unsigned corner =
            ((point[0] >> step) & 1U) | (((point[1] >> step) & 1U) << 1U) | (((point[2] >> step) & 1U) << 2U);
        const unsigned entry = curve.digit_of_corner[state + corner];
        append(curve.dimensions, entry & 7U);
        state = entry & ~7U;
    }
    append(8, curve.rank_of_slot[shape.slot_of(key)]);
    return order.in_grid(grid_of(key));
}

Key key_at(const Order &order, const BrickShape &shape) noexcept {
    const Curve &curve = curve_for(shape);
    const CurvePoint point = point_at(curve, curve.steps, {order.high >> 8U, (order.high << 56U) | (order.low >> 8U)});
    Key brick = grid_origin(order.grid());
    const std::array<std::int32_t *, 3> cell{&brick.x, &brick.y, &brick.z};
    for (std::size_t axis = 0, next = 0; axis < 3; ++axis) {
        if (shape.bits(axis) == 0) continue;
        *cell[axis] = static_cast<std::int32_t>((point[next++] << shape.bits(axis)) ^ sign_bit);
    }
    return shape.cell_at(brick, curve.slot_of_rank[order.rank()]);
}

std::span<const std::uint8_t> slots_in_order(const BrickShape &shape) noexcept {
    const Curve &curve = curve_for(shape);
    return {curve.slot_of_rank.data(), curve.dimensions == 0 ? 1 : brick_cells};
}

std::span<const std::uint8_t> ranks_in_order(const BrickShape &shape) noexcept { return curve_for(shape).rank_of_slot; }

} // namespace ows
