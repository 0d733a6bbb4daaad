#pragma once

#include <atomic>
#include <thread>

namespace ows {

// For a few instructions' work that the update thread shares with workers. A mutex would put it to sleep.
class SpinLock {
public:
    void lock() noexcept {
        while (held_.exchange(true, std::memory_order_acquire)) {
            for (int spins = 0; held_.load(std::memory_order_relaxed); ++spins) {
                if (spins >= most_spins) std::this_thread::yield();
            }
        }
    }
    void unlock() noexcept { held_.store(false, std::memory_order_release); }

private:
    static constexpr int most_spins = 4000;

    std::atomic<bool> held_ = false;
};

} // namespace ows
