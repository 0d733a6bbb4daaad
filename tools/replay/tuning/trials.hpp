#pragma once

#include "replay/replay.hpp"

namespace ows::tools {

// Whether a replay with these options repeats exactly, and changes nothing, so that it can be tried again.
bool can_be_tried(const ReplayOptions &options);

// Gives each late frame a cause that holds: the frame is on time, or else lacks the least, when the game is replayed
// without that one limit. A frame that no single limit explains keeps its guess.
std::vector<LateFrame> try_causes(Replayer &replayer, const ReplayOptions &options, const Replayed &given,
                                  Feedback &feedback);

// Shows the progress of many replays as numbered ones.
class NumberedFeedback final : public Feedback {
public:
    NumberedFeedback(Feedback &feedback, std::string noun) : feedback_(feedback), noun_(std::move(noun)) {}

    // For the next replay.
    Feedback &next() {
        stage_ = fmt::format("{} {}", noun_, ++count_);
        return *this;
    }
    [[nodiscard]] uint64_t count() const { return count_; }

    void warn(const std::string &message) override { feedback_.warn(message); }
    void progress(std::string_view, uint64_t done, uint64_t total) override { feedback_.progress(stage_, done, total); }

private:
    Feedback &feedback_;
    std::string noun_, stage_;
    uint64_t count_ = 0;
};

} // namespace ows::tools
