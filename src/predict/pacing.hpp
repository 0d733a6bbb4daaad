#pragma once

#include "grid/vector.hpp"

#include <algorithm>

namespace ows::predict {

// Notices that an observer moves without getting anywhere: it keeps within the small box that it covered just before.
//
// Its velocity then points at cells that it never reaches, and a short budget would swap those in and out for ever.
class Pacing {
public:
    // How far it may be outside its box, in cells.
    static constexpr double tolerance = 0.2;

    struct Box {
        Vec3 min{}, max{};

        void add(const Vec3 &point) noexcept {
            for (std::size_t axis = 0; axis < 3; ++axis) {
                min[axis] = std::min(min[axis], point[axis]);
                max[axis] = std::max(max[axis], point[axis]);
            }
        }
        [[nodiscard]] Vec3 nearest_to(Vec3 point) const noexcept {
            for (std::size_t axis = 0; axis < 3; ++axis) point[axis] = std::clamp(point[axis], min[axis], max[axis]);
            return point;
        }
    };

    // `step_s` is the time for which it has been moving since the last call.
    void observe(const Vec3 &position, double step_s, double cell_side) noexcept {
        const bool is_inside = has_box_ && length(minus(box_.nearest_to(position), position)) <= tolerance * cell_side;
        inside_s_ = is_inside ? inside_s_ + step_s : 0;
        if (box() != nullptr) {
            drawn_s_ = 0;
            return;
        }
        if (drawn_s_ == 0) next_ = {position, position};
        next_.add(position);
        drawn_s_ += step_s;
        if (drawn_s_ < drawing_s || is_inside) return;
        box_ = next_;
        has_box_ = std::ranges::max(minus(box_.max, box_.min)) <= longest_side * cell_side;
        drawn_s_ = 0;
    }

    // Null unless it paces. The box stays as it is for as long as that lasts.
    [[nodiscard]] const Box *box() const noexcept { return inside_s_ >= proof_s ? &box_ : nullptr; }

private:
    // A box is drawn round so much of its motion, and counts once it has then stayed inside for so long.
    static constexpr double drawing_s = 2;
    static constexpr double proof_s = 1.5;
    static constexpr double longest_side = 2.5; // In cells.

    Box box_, next_;
    double drawn_s_ = 0; // Of the next box.
    double inside_s_ = 0;
    bool has_box_ = false;
};

} // namespace ows::predict
