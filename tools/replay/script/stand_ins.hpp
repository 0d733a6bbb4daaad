#pragma once

#include "replay/options.hpp"
#include "replay/script/script.hpp"

#include <owstream/generators.h>

#include <mutex>

namespace ows::tools {

// Takes the place of a game's sources, generators and `prepare`: each chunk is as large as it was, and takes as long.
class StandIns {
public:
    StandIns(const Script &script, const ReplayOptions &options, Device &device);

    // Gives `world` the layers of `catalogue` that it lacks, and fills those that the game filled.
    void add_layers(ows_world *world, const World &catalogue);
    // Whether the layer's chunks come from a stand-in.
    [[nodiscard]] bool fills(uint8_t layer) const;
    void prepare(uint8_t layer);

private:
    [[nodiscard]] uint32_t most_bytes(uint8_t layer) const;
    [[nodiscard]] Making next_making(const ows_key &key);
    ows_status generate(ows_scope *scope, const ows_key &key);
    void answer(const ows_request &request);

    const Script &script_;
    const ReplayOptions &options_;
    Device &device_;
    // A game without workers ran its jobs between its frames, so their time passed for all.
    const bool runs_inline_;
    std::vector<char> zeros_;
    std::mutex mutex_; // On the real device, workers ask.
    KeyMap<uint32_t> asked_;
    std::vector<double> workers_free_s_;
};

} // namespace ows::tools
