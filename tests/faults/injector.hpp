#pragma once

// Fails the Nth allocation, read or system call that the library makes, and counts what it has not given back.

#include <cstdint>
#include <string>

namespace ows::faults {

enum class Kind : std::uint8_t {
    allocator, // The host's ows_allocator.
    heap,      // operator new.
    malloc,    // Of SQLite, and of zstd where no sanitizer owns malloc.
    reader,    // The host's file reader and chunk source.
    disk,      // The system's file calls, SQLite's too.
    thread
};
enum class Mode : std::uint8_t {
    once,   // Only the Nth fails.
    spell,  // It and all after it fail, until the story lets up.
    forever // They fail until the story is over, so a world may have to be abandoned.
};
struct Plan {
    Kind kind = Kind::heap;
    Mode mode = Mode::once;
    std::uint64_t nth = 0; // From 1. With 0 nothing fails.
};

// Once, before the library is used.
void install();
void arm(const Plan &plan);
[[nodiscard]] const Plan &plan();
// Ends a spell.
void let_up();
// Returns how many calls of the plan's kind were made.
std::uint64_t disarm();

// Counts a call, and tells whether it is to fail.
[[nodiscard]] bool fails(Kind kind);
[[nodiscard]] bool has_failed();
// True from the first failure until the plan is disarmed.
[[nodiscard]] bool is_excused();
// True if nothing will fail from here on, as far as can be known.
[[nodiscard]] bool is_calm();

// Says whose code this thread runs, until the end of the scope. Nothing fails in the test's own.
class Running {
public:
    enum Whose : bool { test, library };
    explicit Running(Whose whose) noexcept;
    Running(const Running &) = delete;
    Running &operator=(const Running &) = delete;
    ~Running();

private:
    Whose before_;
};

// Of operator new and of SQLite.
[[nodiscard]] std::int64_t live_blocks();

// Reports a broken promise, and goes on. For any thread.
void complain(const std::string &text);

} // namespace ows::faults
