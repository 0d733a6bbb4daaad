#pragma once

#include "replay/frame.hpp"
#include "replay/presence.hpp"
#include "replay/script/reactions.hpp"
#include "replay/script/stand_ins.hpp"

#include <chrono>

namespace ows::tools {

// The budget of a pool that has no limit.
constexpr uint64_t endless_bytes = uint64_t{1} << 56;

// A world that streams from a device, set up as the game's was, with the events of its current frame.
class Stage {
public:
    // `catalogue` has the layers and spaces that the script knows.
    Stage(const World &catalogue, Presence &presence, const Script &script, const ReplayOptions &options,
          ReplayResult &result);
    ~Stage();
    Stage(const Stage &) = delete;
    Stage &operator=(const Stage &) = delete;

    [[nodiscard]] const World &world() const { return world_; }
    [[nodiscard]] Device &device() { return *device_; }
    [[nodiscard]] const StandIns &stand_ins() const { return stand_ins_; }
    [[nodiscard]] std::vector<ows_event> &events() { return events_; }

    void play(const step::Budget &step);
    void play(const step::Pool &step);
    void play(const step::Portal &step);
    void play(const step::Request &step);
    void play(const step::Release &step);
    void play(const step::Switch &step);
    void play(const step::Outdated &step);
    void play(const step::Invalidate &step);
    void play(const step::Writes &step);

    // Returns the real time that it took.
    std::chrono::nanoseconds update(double time_s);

    // Makes the save durable. Nothing streams after this.
    void flush();

private:
    ows_world_desc world_desc();
    // Returns the world's number for each of the script's pools.
    std::vector<uint32_t> add_pools();
    void set_rules();
    void set_states(const World &catalogue);
    uint32_t set_pool(const std::string &name, uint64_t bytes);
    void populate(const ows_key &cell);
    void on_event(const ows_event &event);
    void poll();
    void note_save_failure(const char *text);

    Presence &presence_;
    const Script &script_;
    const ReplayOptions &options_;
    ReplayResult &result_;
    std::vector<ows_event> events_;
    std::map<uint64_t, uint64_t> handles_; // By the recording's.
    KeySet populated_;
    bool closing_ = false;
    ows_error error_{};
    std::unique_ptr<Device> device_;
    Reactions reactions_;
    StandIns stand_ins_;
    World world_; // Last, because closing it calls back into the rest.
};

} // namespace ows::tools
