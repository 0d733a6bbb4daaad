#pragma once

#include "replay/device.hpp"
#include "support/api.hpp"
#include "world/open_world/land.hpp"

#include <map>

namespace ows::test::open_world {

// Plays the land as a 3D engine would, at 60 frames a second on a simulated hard disk: a camera, thirty others who want
// collision alone, an upload queue of 1 MiB a frame, two pools, and 200 optional assets that fill the first.
class Game {
public:
    // With a `recording`, it records itself from the start.
    Game(const Land &land, const std::string &save, const Point &start, std::uint64_t budget_bytes = 512 << 20,
         const std::string &recording = "");
    Game(const Game &) = delete;
    Game &operator=(const Game &) = delete;
    ~Game();

    // A loading screen, behind which nobody moves. It stays up for two seconds after all are ready.
    void load();
    // Plays frames until the camera has been given nothing for three seconds.
    void settle();
    void frame(const Point &camera);

    // Of the last frame.
    [[nodiscard]] bool is_late() const;
    // The places in sight that show nothing or two things, and the large objects that are missing.
    [[nodiscard]] int count_holes() const;
    // Whether each pool holds all that the game has been given, by its own count, and is within its budget.
    [[nodiscard]] bool keeps_pools() const;

    [[nodiscard]] ows_world *world() const { return world_; }
    [[nodiscard]] std::uint64_t pool_peak_bytes(std::uint32_t pool) const;

    std::vector<ows_event> events; // All so far. Their pointers are void.

private:
    void add_observers();
    void on_event(const ows_event &event);
    void on_entities(const ows_event &event);
    void upload();
    [[nodiscard]] int count_terrain_holes() const;
    [[nodiscard]] int count_object_holes() const;

    const Land &land_;
    std::unique_ptr<tools::Device> device_;
    ows_world *world_ = nullptr;
    ows_observer camera_ = 0;
    std::vector<ows_observer> others_;
    Point at_;
    double time_s_ = 0, loading_s_ = 0;
    std::map<Id, std::uint64_t> uploads_; // The bytes that are left of each.
    Ids shown_;
    std::vector<bool> is_active_;
    std::vector<std::size_t> large_;
    std::map<Id, std::array<int, 2>> small_; // By proxy: how many objects it stands for, and how many are active.
    std::array<std::uint32_t, 2> pools_{};
    std::array<std::uint64_t, 2> used_bytes_{};
};

} // namespace ows::test::open_world
