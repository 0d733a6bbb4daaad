#pragma once

#include "replay/frame.hpp"
#include "replay/script/notes.hpp"

#include <set>

namespace ows::tools {

// Tells listeners the frames of a trace, as a replay tells its own. Nothing is streamed, so it needs no world.
class Playback {
public:
    // Refuses a file that ows_world_set_trace has not written.
    Playback(const std::string &file, Feedback &feedback);

    [[nodiscard]] const Scene &scene() const { return scene_; }
    ReplayResult play(std::span<ReplayListener *const> listeners, Feedback &feedback) const;

private:
    class Frames;

    void survey(const Note &note, const std::map<std::string, size_t> &tracks);

    std::string file_, text_;
    World world_{WorldFiles{}}; // It has the game's layers and spaces, and no content.
    std::vector<std::string> assets_;
    Naming naming_{world_, &assets_};
    PlacedTracks placed_;
    double first_time_s_ = 0;
    std::set<std::pair<double, size_t>> curtains_; // When an observer's loading screen went up after a teleport.
    std::vector<bool> is_generated_;               // By layer.
    struct Role {
        uint32_t observer;
        size_t track;
    };
    std::map<uint64_t, Role> cast_; // By the number in the trace.
    Scene scene_;
    bool is_trace_ = false;
    double first_clock_s_ = 0, last_clock_s_ = 0;
};

} // namespace ows::tools
