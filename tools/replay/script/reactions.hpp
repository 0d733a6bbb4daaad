#pragma once

#include "replay/options.hpp"
#include "replay/script/script.hpp"

namespace ows::tools {

// Does with each chunk what the game did: spends time on its events, declares its costs, and finishes its upload.
class Reactions {
public:
    Reactions(const Script &script, const ReplayOptions &options, Device &device)
        : script_(script), options_(options), device_(device) {}

    // `pools` are the world's numbers for those of the script.
    void attach(ows_world *world, std::vector<uint32_t> pools);
    // Carries out what has come due. For just before an update.
    void catch_up();
    void on_event(const ows_event &event);

private:
    struct Held {
        const Stay *stay = nullptr;
        size_t next = 0;    // Of its reactions.
        double since_s = 0; // Of its load, or of the last reaction.
        uint64_t update = 0;
    };

    [[nodiscard]] ows_key recorded_key(ows_key key) const;
    [[nodiscard]] double delay_of(const Reaction &reaction) const;
    // False if a pool has no room yet.
    bool react(const ows_key &key, const Reaction &reaction);
    // Goes on until a reaction has to wait. True if none is left.
    bool go_on(const ows_key &key, Held &held);

    const Script &script_;
    const ReplayOptions &options_;
    Device &device_;
    ows_world *world_ = nullptr;
    std::vector<uint32_t> pools_;
    KeyMap<uint32_t> loads_;
    KeyMap<std::map<uint32_t, uint32_t>> other_events_;
    KeyMap<Held> unfinished_;
    uint64_t update_ = 0;
    double now_s_ = 0; // As the update began.
};

} // namespace ows::tools
