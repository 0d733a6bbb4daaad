#pragma once

#include "common/failure.hpp"
#include "common/feedback.hpp"

#include <exception>

namespace ows::tools {

// The `user` of the library's callbacks. No exception may pass through the library, so this holds the first one,
// cancels the work at its next report of progress, and throws it once the call has returned.
class Relay {
public:
    Relay(Feedback &feedback, std::string stage) : feedback_(feedback), stage_(std::move(stage)) {}

    template <class Action>
    void guard(const Action &action) noexcept {
        try {
            if (!thrown_) action();
        } catch (...) {
            thrown_ = std::current_exception();
        }
    }

    // An ows_progress_fn, for a `user` that is a Relay.
    static int32_t on_progress(void *user, uint64_t done, uint64_t total) noexcept {
        return static_cast<Relay *>(user)->progress(done, total);
    }

    int32_t progress(uint64_t done, uint64_t total) noexcept {
        guard([&] { feedback_.progress(stage_, done, total); });
        return thrown_ ? 1 : 0;
    }

    void rethrow() const {
        if (thrown_) std::rethrow_exception(thrown_);
    }

private:
    Feedback &feedback_;
    std::string stage_;
    std::exception_ptr thrown_;
};

} // namespace ows::tools
