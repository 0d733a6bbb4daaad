#pragma once

#include "interest/observers.hpp"
#include "world/feature.hpp"

namespace ows::origin {

// A point near one observer, on the corner of a cell, for an engine to measure its floats from.
class Origin final : public world::Feature {
public:
    explicit Origin(const interest::Observers &observers) noexcept : observers_(observers) {}

    // A distance of 0 means two cells.
    void follow(std::uint64_t observer, const Vec3 &cell_size, double distance) noexcept {
        observer_ = observer;
        cell_size_ = cell_size;
        distance_ = distance;
    }
    [[nodiscard]] const Vec3 &at() const noexcept { return at_; }

    // Decides whether a shift is due. It happens only when the host is told, so that the two never disagree.
    void begin_update(double /*played_s*/) override {
        is_due_ = false;
        const interest::Observer *observer = observers_.find(observer_);
        if (observer == nullptr) return;
        const Vec3 &position = observer->spec.position;
        bool is_far = false;
        next_ = at_;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double size = cell_size_[axis];
            if (size == 0) continue;
            is_far = is_far || std::abs(position[axis] - at_[axis]) > (distance_ > 0 ? distance_ : 2 * size);
            next_[axis] = std::round(position[axis] / size) * size;
        }
        is_due_ = is_far && next_ != at_;
    }

    [[nodiscard]] bool has_event() override { return is_due_; }
    bool next_event(ows_event &event) override {
        if (!std::exchange(is_due_, false)) return false;
        for (std::size_t axis = 0; axis < 3; ++axis) shift_[axis] = next_[axis] - at_[axis];
        at_ = next_;
        event.kind = OWS_EVENT_ORIGIN_SHIFT;
        event.data = shift_.data();
        event.size = sizeof(Vec3);
        event.count = 3;
        return true;
    }

private:
    const interest::Observers &observers_;
    std::uint64_t observer_ = 0;
    Vec3 cell_size_{};
    double distance_ = 0;
    Vec3 at_{}, next_{}, shift_{};
    bool is_due_ = false;
};

} // namespace ows::origin
