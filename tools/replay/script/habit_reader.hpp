#pragma once

#include "replay/script/notes.hpp"
#include "replay/script/script.hpp"

namespace ows::tools {

// Learns a game's habits from the notes on its chunks.
class HabitReader {
public:
    HabitReader(Script &script, const Naming &naming) : script_(script), naming_(naming) {}

    // False for a note of another kind.
    bool take(const Note &note);
    // An update begins, at this time.
    void begin_frame(double clock_s);
    void end();

    // The recording's pools, by their numbers in the script.
    std::map<uint64_t, uint32_t> pools;

private:
    // A chunk that the game has.
    struct Held {
        uint64_t frame = 0; // Of its load, or of the last reaction.
        double since_s = 0;
        bool is_uploaded = false;
    };
    // A reaction between two updates is timed by the second.
    struct Untimed {
        ows_key key;
        std::optional<Reaction> reaction; // Nothing for the success of one that was refused.
    };

    void take_load(const ows_key &key, const Note &note);
    void take_reaction(const ows_key &key, const Note &note);
    void add(const ows_key &key, const std::optional<Reaction> &reaction);
    void end_stay(const ows_key &key);

    Script &script_;
    const Naming &naming_;
    KeyMap<Held> held_;
    KeySet refused_; // A pool has had no room for their costs.
    std::vector<Untimed> untimed_;
    // A callback's calls are noted ahead of its event.
    std::vector<Untimed> in_callback_;
    uint64_t frame_ = 0, reactions_ = 0;
    double now_s_ = 0;
};

} // namespace ows::tools
