#pragma once

#include "base/error.hpp"
#include "platform/clock.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <optional>

namespace ows::io::http {

// Whether a pack's server is giving answers. For any thread.
//
// Reads that wait for a server that is down would fill the flow, and hold up those that the cache can serve. So then
// one at a time goes out, a second after the last, and the others fail. They first wait briefly for its answer, since
// a read that has failed is not tried again for up to 10 s, however soon the server is back.
class Health {
public:
    [[nodiscard]] bool is_down() const noexcept { return down_; }
    [[nodiscard]] std::uint64_t successes() const noexcept { return successes_; }

    // Whether a read that was refused should ask again shortly: a try has just gone out, or has succeeded.
    [[nodiscard]] bool expects_news() {
        const std::scoped_lock lock(mutex_);
        return !down_ || !news_due_.passed();
    }

    // The failure to give a read in place of trying it. A try takes `timeout_s` at most.
    [[nodiscard]] std::optional<Error> refusal(double timeout_s) {
        const std::scoped_lock lock(mutex_);
        if (!down_) return std::nullopt;
        if (!next_try_.passed()) return failure_;
        next_try_ = platform::Deadline(timeout_s);
        news_due_ = platform::Deadline(std::min(timeout_s / 2, longest_wait_s));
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
        news_due_ = platform::Deadline(0);
    }

private:
    static constexpr double longest_wait_s = 1;

    std::atomic<bool> down_ = false;
    std::atomic<std::uint64_t> successes_ = 0;
    std::mutex mutex_;
    std::optional<Error> failure_;
    platform::Deadline next_try_{0};
    platform::Deadline news_due_{0};
};

} // namespace ows::io::http
