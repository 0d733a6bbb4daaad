#pragma once

#include "predict/pacing.hpp"

#include <optional>

namespace ows::predict {

// Estimates an observer's place, velocity and turn from its positions, and how far those have lately been wrong.
//
// A tremble shows as changes of velocity that undo each other from one step to the next, which no real motion does.
// The positions are smoothed as much as that calls for, so a steady observer is followed with no lag.
class Motion {
public:
    // It is there, and at rest.
    void reset(const Vec3 &position, double time_s) noexcept;
    // A step longer than `jump_distance` that its speed does not explain is taken as a teleport, and gives false.
    bool observe(const Vec3 &position, double time_s, double frame_s, double jump_distance, double cell_side) noexcept;
    void give_velocity(const std::optional<Vec3> &velocity) noexcept { given_ = velocity; }
    [[nodiscard]] const std::optional<Vec3> &given_velocity() const noexcept { return given_; }

    // Where it is without its tremble, given its latest position.
    [[nodiscard]] Vec3 centre(const Vec3 &position) const noexcept {
        return smoothing_s_ > 0 ? plus(smoothed_, velocity_, smoothing_s_) : position;
    }
    [[nodiscard]] const Vec3 &velocity() const noexcept { return given_ ? *given_ : velocity_; }
    // Radians a second about this axis.
    [[nodiscard]] const Vec3 &turn() const noexcept { return turn_; }
    // How long it has been turning at about that rate.
    [[nodiscard]] double turned_for_s() const noexcept { return turned_for_s_; }
    // The box that it keeps to, while it only goes to and fro.
    [[nodiscard]] const Pacing::Box *pacing_box() const noexcept { return given_ ? nullptr : pacing_.box(); }
    // How fast it has lately strayed from what was expected of it.
    [[nodiscard]] double stray_speed() const noexcept { return stray_speed_; }
    // The highest speed of the last seconds, which it might take up again in any direction.
    [[nodiscard]] double recent_speed() const noexcept { return recent_speed_; }
    // How far its positions usually lie from its centre.
    [[nodiscard]] double tremble() const noexcept { return smoothing_s_ > 0 ? std::sqrt(tremble_squared_) : 0; }
    // True in the first few frames of a start, which cannot yet be told from a tremble.
    [[nodiscard]] bool may_be_trembling(double time_s) const noexcept;
    // True when observing it again at the same place would change nothing.
    [[nodiscard]] bool has_stopped() const noexcept { return velocity_ == Vec3{} && smoothing_s_ == 0; }

private:
    void measure_tremble(const Vec3 &raw_velocity, double step_s, double cell_side) noexcept;
    void take_sample(const Vec3 &sample, double step_s) noexcept;

    Vec3 position_{}, smoothed_{};
    double moved_at_s_ = 0, started_at_s_ = 0;
    double interval_s_ = 0; // Between moves, which may be less often than updates.
    std::optional<Vec3> given_;
    Vec3 velocity_{}, expected_{}, turn_{};
    double turned_for_s_ = 0;
    double stray_speed_ = 0;
    double recent_speed_ = 0;

    Vec3 raw_velocity_{}, swerve_{};
    double tremble_squared_ = 0;
    double smoothing_s_ = 0;
    std::uint32_t steps_ = 0; // Since it was last at rest, up to a few.
    Pacing pacing_;
};

// `velocity` turned for `step_s`, at the same speed.
Vec3 turned(const Vec3 &velocity, const Vec3 &turn, double step_s) noexcept;

} // namespace ows::predict
