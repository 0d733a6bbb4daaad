#pragma once

#include "grid/key.hpp"
#include "platform/clock.hpp"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace ows::world {

// Lets other threads into a world between the host's calls, once it is shared.
//
// Whoever is inside counts as the update thread. It steps outside for callbacks and for waits, which are the moments at
// which the host itself may edit the world, so an edit from another thread needs no rules of its own.
class WorldLock {
public:
    // Outside any callback, and before another thread comes.
    void share() noexcept { shared_ = true; }

    class Inside {
    public:
        explicit Inside(WorldLock &world_lock)
            : world_lock_(world_lock.shared_ && !world_lock.is_inside() ? &world_lock : nullptr) {
            if (world_lock_ != nullptr) world_lock_->enter();
            world_lock.was_entered_.store(true, std::memory_order_relaxed);
        }
        Inside(const Inside &) = delete;
        Inside &operator=(const Inside &) = delete;
        ~Inside() {
            if (world_lock_ != nullptr) world_lock_->leave();
        }

    private:
        WorldLock *world_lock_;
    };

    // For the world's own thread, while it runs the host's code or sleeps.
    class Outside {
    public:
        explicit Outside(WorldLock &world_lock)
            : world_lock_(world_lock.shared_ && world_lock.is_inside() ? &world_lock : nullptr) {
            if (world_lock_ == nullptr) return;
            world_lock_->returning_ = std::this_thread::get_id();
            world_lock_->leave();
        }
        Outside(const Outside &) = delete;
        Outside &operator=(const Outside &) = delete;
        ~Outside() {
            if (world_lock_ == nullptr) return;
            world_lock_->enter();
            world_lock_->returning_ = {};
        }

    private:
        WorldLock *world_lock_;
    };

    // ---- For whoever is inside.
    // True if this thread has come from one of the world's callbacks.
    [[nodiscard]] bool is_called_back() const noexcept { return returning_ == std::this_thread::get_id(); }
    // True if any call has come into the world since this was last asked.
    [[nodiscard]] bool take_entered() noexcept {
        const bool was_entered = was_entered_.load(std::memory_order_relaxed);
        was_entered_.store(false, std::memory_order_relaxed);
        return was_entered;
    }

    // Waits outside until it is woken or the time is up.
    void sleep(platform::Deadline::TimePoint until) {
        inside_.store({}, std::memory_order_relaxed);
        std::unique_lock lock(mutex_, std::adopt_lock);
        woken_.wait_until(lock, until);
        static_cast<void>(lock.release());
        inside_.store(std::this_thread::get_id(), std::memory_order_relaxed);
    }
    void wake_all() noexcept { woken_.notify_all(); }

private:
    [[nodiscard]] bool is_inside() const noexcept {
        return inside_.load(std::memory_order_relaxed) == std::this_thread::get_id();
    }
    void enter() {
        mutex_.lock();
        inside_.store(std::this_thread::get_id(), std::memory_order_relaxed);
    }
    void leave() noexcept {
        inside_.store({}, std::memory_order_relaxed);
        mutex_.unlock();
    }

    bool shared_ = false;
    std::atomic<bool> was_entered_ = false;
    std::mutex mutex_;
    std::condition_variable woken_;
    std::atomic<std::thread::id> inside_;
    std::thread::id returning_;
};

// Holds parts of a world for other threads.
class EditGuard {
public:
    EditGuard() = default;
    EditGuard(const EditGuard &) = delete;
    EditGuard &operator=(const EditGuard &) = delete;
    virtual ~EditGuard() = default;

    [[nodiscard]] virtual bool holds_anything() const noexcept = 0;
    [[nodiscard]] virtual bool may_hold(const Key &cell) const noexcept = 0;
    [[nodiscard]] virtual bool holds(const Key &cell) const noexcept = 0;
};

} // namespace ows::world
