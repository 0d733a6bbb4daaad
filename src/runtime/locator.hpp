#pragma once

#include "runtime/parts.hpp"

namespace ows::runtime {

// Answers the core's locate commands from the catalog, reading the blocks of the index that it lacks.
class Locator {
public:
    explicit Locator(Parts &parts) noexcept : parts_(parts) {}

    void locate(core::BrickId brick, core::Urgency urgency);
    // Takes in a finished index job.
    void collect(const Job &job);
    // Answers what the blocks collected since the last call allow.
    void resume();
    // Adds a job for each run of blocks that is needed and not yet asked for.
    void make_jobs(JobList &jobs);

private:
    struct Waiting {
        core::BrickId brick;
        core::Urgency urgency;
    };
    struct Asked {
        store::IndexBlock block;
        core::Urgency urgency;
        const Job *job; // Null until it has one.
    };
    struct Failed {
        store::IndexBlock block;
        Error error;
    };

    [[nodiscard]] bool try_locate(Waiting waiting);
    void report_found(core::BrickId brick, const BrickSlots &slots);
    void report_failure(core::BrickId brick, const Error &error);

    Parts &parts_;
    std::vector<Waiting> waiting_;
    std::vector<Asked> asked_;
    std::vector<Failed> failed_;
    std::vector<store::IndexBlock> missing_;
    bool has_news_ = false;
};

} // namespace ows::runtime
