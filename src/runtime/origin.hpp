#pragma once

#include "core/interest.hpp"

namespace ows::runtime {

// A point near one observer, on the corner of a cell, for an engine to measure its floats from.
class Origin {
public:
    // A distance of 0 means two cells.
    void follow(std::uint64_t observer, const Vec3 &cell_size, double distance) noexcept {
        observer_ = observer;
        cell_size_ = cell_size;
        distance_ = distance;
    }

    // Decides whether a shift is due. It happens only when the host is told, so that the two never disagree.
    void update(const core::Interest &interest) noexcept {
        is_due_ = false;
        const core::Observer *observer = interest.find(observer_);
        if (observer == nullptr) return;
        const Vec3 &position = observer->spec.position;
        Vec3 corner = at_;
        bool far = false;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double size = cell_size_[axis];
            if (size == 0) continue;
            far = far || std::abs(position[axis] - at_[axis]) > (distance_ > 0 ? distance_ : 2 * size);
            corner[axis] = std::round(position[axis] / size) * size;
        }
        next_ = corner;
        is_due_ = far && corner != at_;
    }

    [[nodiscard]] bool shift_is_due() const noexcept { return is_due_; }
    // Valid until the next shift.
    const Vec3 &shift() noexcept {
        for (std::size_t axis = 0; axis < 3; ++axis) shift_[axis] = next_[axis] - at_[axis];
        at_ = next_;
        is_due_ = false;
        return shift_;
    }
    [[nodiscard]] const Vec3 &at() const noexcept { return at_; }

private:
    std::uint64_t observer_ = 0;
    Vec3 cell_size_{};
    double distance_ = 0;
    Vec3 at_{}, next_{}, shift_{};
    bool is_due_ = false;
};

} // namespace ows::runtime
