#pragma once

namespace ows::test::sim {

// While one lives, the process's steady clock is the game's, and each reading of it takes a while. So a world with no
// clock of its own runs out of time in every part of an update and spreads its work, and the run still repeats exactly.
class SlowMachine {
public:
    explicit SlowMachine(const double &game_time_s) noexcept;
    SlowMachine(const SlowMachine &) = delete;
    SlowMachine &operator=(const SlowMachine &) = delete;
    ~SlowMachine();

    [[nodiscard]] double read_s() noexcept { return game_time_s_ + (reading_s * ++readings_); }

private:
    static constexpr double reading_s = 0.0003;

    const double &game_time_s_;
    double readings_ = 0;
};

} // namespace ows::test::sim
