#pragma once

#include "replay/replay.hpp"

namespace ows::tools {

// Something that has made fewer frames late when it was tried.
struct Advice {
    std::string text;
    std::vector<std::string> options;    // The words that try it. Empty for what cannot be tried.
    std::optional<uint64_t> late_frames; // With those. Nothing if it was not tried.

    // With the options and their result.
    [[nodiscard]] std::string sentence() const;
};

// What to try against the causes of a late replay, the best first. With `tries`, each is replayed, and one that does
// not help is left out.
std::vector<Advice> advise(Replayer &replayer, const ReplayOptions &options, const Replayed &given, bool tries,
                           Feedback &feedback);

// As the option takes it: "59KiB".
std::string size_option(uint64_t bytes);

} // namespace ows::tools
