#pragma once

#include "replay/judge.hpp"

#include <bitset>

namespace ows::tools {

// A late frame, in brief.
struct LateFrame {
    uint32_t number;
    uint32_t missing;
    Cause cause;

    bool operator==(const LateFrame &) const = default;
};

// What a replay knows beyond what a trace does.
struct Replayed {
    struct Pool {
        std::string name;
        uint64_t budget_bytes; // 0 for no limit.
        uint64_t peak_bytes;
    };

    ReplayResult result;
    std::vector<LateFrame> late;
    // By layer and level: the frames that lacked a cell of that level or a finer one. Assets are OWS_ASSET_LAYER's, and
    // those that a chunk waits for count for the chunk's layer.
    std::map<uint8_t, std::array<uint64_t, OWS_MAX_LODS>> late_by_layer;
    std::array<uint64_t, OWS_MAX_LODS> late_by_level{};
    std::bitset<256> loaded_layers;
    std::vector<Pool> pools;
};

// Plays a game again, as often as it is asked to, each time on a world of its own.
class Replayer {
public:
    // `catalogue` is the world, opened plainly, with the layers and spaces that the play needs.
    Replayer(const World &catalogue, const Play &play, const ReplayOptions &options)
        : catalogue_(catalogue), play_(play), presence_(catalogue, options.files, options.save) {}

    [[nodiscard]] const Play &play() const { return play_; }
    [[nodiscard]] Scene scene(const ReplayOptions &options) const;
    // The largest of any observer.
    [[nodiscard]] std::pair<double, double> radius_and_required(const ReplayOptions &options) const;

    // `causes`, if there are any, are those of the same replay's late frames, to be told in place of its guesses.
    Replayed replay(const ReplayOptions &options, Feedback &feedback, std::span<ReplayListener *const> listeners = {},
                    std::span<const LateFrame> causes = {});

private:
    const World &catalogue_;
    const Play &play_;
    Presence presence_;
};

} // namespace ows::tools
