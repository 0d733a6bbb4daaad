#pragma once

#include "base/error.hpp"
#include "platform/clock.hpp"

#include <atomic>
#include <mutex>
#include <optional>

namespace ows::io::http {

// Whether a pack's server is giving answers. For any thread.
//
// Reads that wait for a server that is down would fill the flow, and hold up those that the cache can serve. So then
// one at a time goes out, a second after the last, and the others fail at once.
class Health {
public:
    [[nodiscard]] bool is_down() const noexcept { return down_; }
    [[nodiscard]] std::uint64_t successes() const noexcept { return successes_; }

    // The failure to give a read in place of trying it. A try takes `timeout_s` at most.
    [[nodiscard]] std::optional<Error> refusal(double timeout_s) {
        const std::scoped_lock lock(mutex_);
        if (!down_) return std::nullopt;
        if (!next_try_.passed()) return failure_;
        next_try_ = platform::Deadline(timeout_s);
        return std::nullopt;
    }

    void note_success() noexcept {
        ++successes_;
        down_ = false;
    }

    // If others have succeeded since the read began, the fault is its own.
    void note_failure(const Error &failure, std::uint64_t successes_before, double pause_s) {
        const std::scoped_lock lock(mutex_);
        if (successes_ != successes_before) return;
        down_ = true;
        failure_ = failure;
        next_try_ = platform::Deadline(pause_s);
    }

private:
    std::atomic<bool> down_ = false;
    std::atomic<std::uint64_t> successes_ = 0;
    std::mutex mutex_;
    std::optional<Error> failure_;
    platform::Deadline next_try_{0};
};

} // namespace ows::io::http
