#pragma once

#include <exception>
#include <new>

namespace ows::world {

// What a stopped world throws. It is no Error, since making one takes memory.
class Stopped final : public std::exception {
public:
    [[nodiscard]] const char *what() const noexcept override {
        return "The world ran out of memory in the middle of a change, and has stopped. Close it, and open it again.";
    }
};

// Stops a world for good when memory runs out in the middle of its bookkeeping, which is cheaper and surer than making
// each step undo itself. Nothing reads a stopped world's engine. What closing it needs stays true at every throw:
//  - The slots know what the host has been told.
//  - Each result of prepare is in exactly one place.
//  - A pointer to a payload is never without its reference. A reference that is lost does no harm.
//  - A change opens the frame before it touches anything.
// For whoever is inside the world lock.
class OutOfMemoryLatch {
public:
    [[nodiscard]] bool is_set() const noexcept { return set_; }
    void set() noexcept { set_ = true; }

    // Due on coming inside, and so after each callback and each sleep.
    void check() const {
        if (set_) [[unlikely]]
            throw Stopped();
    }

    // Runs a change that cannot be undone.
    template <class Change>
    void guard(Change &&change) {
        check();
        try {
            change();
        } catch (const std::bad_alloc &) {
            set();
            throw Stopped();
        }
    }

private:
    bool set_ = false;
};

} // namespace ows::world
