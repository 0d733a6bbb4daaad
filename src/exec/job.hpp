#pragma once

#include "interest/urgency.hpp"

#include <owstream/owstream.h>

#include <string>
#include <utility>

namespace ows::exec {

class Executor;

// The kinds of work, each with its own limit on how much of it runs at once.
enum class Lane : std::uint16_t {
    local,      // Reads and decodes that nothing can hold up.
    prepare,    // Runs the host's code.
    save,       // Reads the save, two at a time.
    leases,     // Keeps a server's place among the others, one at a time, and ahead of all others.
    commit,     // Writes the save, one at a time, and ahead of all the rest.
    snapshot,   // Copies it or tidies it, one at a time, and behind all others.
    generators, // Gives way to all but that.
    requests,   // Asks the host's file reader, or a server.
    sources     // Asks a layer's source. The lanes of the other layers follow.
};
constexpr Lane source_lane(std::uint32_t layer) noexcept {
    return static_cast<Lane>(static_cast<std::uint32_t>(Lane::sources) + layer);
}

// Work for another thread. The update thread makes it and finishes it. In between, it belongs to whoever runs it.
class Job {
public:
    Job() = default;
    Job(const Job &) = delete;
    Job &operator=(const Job &) = delete;
    virtual ~Job() = default;

    // Gives false if it has passed itself on, by Executor::ask or Executor::requeue, and may be gone. What it throws
    // becomes its status. Without `may_block`, this thread must stay out of the host's code.
    virtual bool run(Executor &executor, bool may_block) = 0;
    // Keeps the answer to its request. It is then run again.
    virtual void take_answer(ows_status /*result*/, const void * /*data*/, std::uint64_t /*size*/) noexcept {}
    // On the update thread, whether or not it has run.
    virtual void finish() = 0;

    const void *owner = nullptr; // Tells a maker's jobs from the others.
    Lane lane = Lane::local;
    Urgency urgency = 0;
    ows_status status = OWS_OK;
    std::string failure;
    double started_s = 0, finished_s = 0;

private:
    friend class Executor;
    friend class JobList;
    friend class JobQueue;

    std::uint64_t sequence_ = 0;
    Job *next_ = nullptr;
    Job *older_ = nullptr, *newer_ = nullptr; // Among all that exist.
    std::uint32_t block_bytes_ = 0;
    bool has_request_place_ = false;
};

// Jobs, first in first out, linked through themselves.
class JobList {
public:
    [[nodiscard]] bool empty() const noexcept { return first_ == nullptr; }
    [[nodiscard]] Job *front() const noexcept { return first_; }

    void push(Job *job) noexcept {
        job->next_ = nullptr;
        (first_ != nullptr ? last_->next_ : first_) = job;
        last_ = job;
    }

    // Null when it is empty.
    Job *pop() noexcept { return first_ != nullptr ? std::exchange(first_, first_->next_) : nullptr; }

private:
    Job *first_ = nullptr;
    Job *last_ = nullptr;
};

} // namespace ows::exec
