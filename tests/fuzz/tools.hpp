#pragma once

// For the targets that run the command's readers.

#include "common/failure.hpp"
#include "common/feedback.hpp"
#include "fuzz/harness.hpp"

namespace ows::fuzz {

// Stops long work as a user would: a few bytes may rightly stand for millions of tiles or frames.
class Impatience final : public tools::Feedback {
public:
    void warn(const std::string &message) override { touch(message.c_str()); }

    void progress(std::string_view, std::uint64_t done, std::uint64_t) override {
        if (done > 2000) tools::refuse("That is enough.");
    }
};

// A refusal is fine. Any other exception would reach the user without a file's name, and so ends the program.
template <class Work>
void unless_refused(const Work &work) {
    try {
        work();
    } catch (const tools::Failure &failure) {
        if (is_ours(failure.cause()) || *failure.what() == '\0') fault(failure.what());
    }
}

} // namespace ows::fuzz
