#pragma once

#include "exec/executor.hpp"
#include "features/recording/tape.hpp"
#include "platform/file.hpp"
#include "world/feature.hpp"

namespace ows::recording {

// Has a worker append tapes to a file, in order. It only ever appends, so a crash costs at most the last lines.
class TapeFile {
public:
    TapeFile(exec::Executor &executor, world::Notices &notices) noexcept : executor_(executor), notices_(notices) {}

    struct Output {
        platform::File file;
        std::uint64_t bytes = 0;
    };
    // Blocks while it replaces the file.
    [[nodiscard]] static std::shared_ptr<Output> create(const std::string &path, std::string_view header);
    // What the tape has so far goes to the file before. Null ends the writing.
    void switch_to(std::shared_ptr<Output> output);

    // False too once a write has failed.
    [[nodiscard]] bool is_open() const noexcept { return output_ != nullptr; }
    [[nodiscard]] Tape &tape() noexcept { return tape_; }
    // Has the tape written, and begins another.
    void seal();
    [[nodiscard]] bool is_writing() const noexcept { return is_writing_; }
    // True if a sealed tape lacks a job, for want of memory.
    [[nodiscard]] bool is_stuck() const noexcept { return !sealed_.empty() && !is_writing_; }
    // True if the tape should be sealed before its time, since its memory counts against the total limit.
    [[nodiscard]] bool is_full() const noexcept { return !is_writing_ && tape_.used_bytes() >= full_bytes; }
    [[nodiscard]] std::size_t bytes() const noexcept { return tape_.bytes() + spare_.bytes() + sealed_bytes_; }

private:
    static constexpr std::size_t full_bytes = 64 << 10;

    class Append;
    struct Sealed {
        std::shared_ptr<Output> output;
        Tape tape;
    };

    void write_next();
    void collect(Append &job);

    exec::Executor &executor_;
    world::Notices &notices_;
    std::shared_ptr<Output> output_;
    Tape tape_, spare_;
    std::vector<Sealed> sealed_; // Still without a job.
    std::size_t sealed_bytes_ = 0;
    bool is_writing_ = false;
};

} // namespace ows::recording
