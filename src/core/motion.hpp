#pragma once

#include "grid/vector.hpp"

#include <optional>

namespace ows::core {

// Estimates an observer's velocity and turn from its positions, and how far those have lately been wrong.
class Motion {
public:
    // It is there, and at rest.
    void reset(const Vec3 &position, double time_s) noexcept;
    // Once an update. A step longer than `jump_distance` that its speed does not explain is taken as a teleport.
    void observe(const Vec3 &position, double time_s, double frame_s, double jump_distance) noexcept;
    void give_velocity(const std::optional<Vec3> &velocity) noexcept { given_ = velocity; }

    [[nodiscard]] const Vec3 &velocity() const noexcept { return given_ ? *given_ : velocity_; }
    // The way it last went, of length 1; zero if it has not moved.
    [[nodiscard]] const Vec3 &heading() const noexcept { return heading_; }
    // Radians a second about this axis.
    [[nodiscard]] const Vec3 &turn() const noexcept { return turn_; }
    // How fast it has lately strayed from what was expected of it.
    [[nodiscard]] double stray_speed() const noexcept { return stray_speed_; }
    // The highest speed of the last seconds, which it might take up again in any direction.
    [[nodiscard]] double recent_speed() const noexcept { return recent_speed_; }
    // True when observing it again at the same place would change nothing.
    [[nodiscard]] bool at_rest() const noexcept { return recent_speed_ == 0 && velocity() == Vec3{}; }

private:
    void take_sample(const Vec3 &sample, double step_s) noexcept;

    Vec3 position_{};
    double moved_at_s_ = 0;
    double interval_s_ = 0; // Between moves, which may be less often than updates.
    std::optional<Vec3> given_;
    Vec3 velocity_{}, heading_{}, expected_{}, turn_{};
    double stray_speed_ = 0;
    double recent_speed_ = 0;
};

// `velocity` turned for `step_s`, at the same speed.
Vec3 turned(const Vec3 &velocity, const Vec3 &turn, double step_s) noexcept;

} // namespace ows::core
