#pragma once

#include "cli/replay_setup.hpp"
#include "replay/tuning/advice.hpp"

namespace ows::tools {

// A finished replay, and what is needed to explain it.
struct Verdict {
    const ReplaySetup &setup;
    const Replayer &replayer;
    const Scene &scene;
    const Replayed &replayed;
    std::vector<Advice> advice;

    [[nodiscard]] std::string headline() const;
    // Why the replay says little about the world, with the remedy; or empty.
    [[nodiscard]] std::string doubt() const;

    void print_text(Console &console) const;
    void print_json(Console &console) const;
    void print_advice(Console &console) const;
    [[nodiscard]] std::string advice_json() const;
};

} // namespace ows::tools
