#pragma once

#include "runtime/save_tasks.hpp"

namespace ows::runtime {

// Answers the core's locate commands from the catalog, reading the blocks of the index that it lacks.
class Locator {
public:
    Locator(Parts &parts, const SaveEdits &edits) noexcept : parts_(parts), edits_(edits) {}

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
        pack::IndexBlock block;
        core::Urgency urgency;
        const Job *job; // Null until it has one.
    };
    struct Failed {
        pack::IndexBlock block;
        Error error;
    };

    [[nodiscard]] bool try_locate(Waiting waiting);
    void report_found(core::BrickId brick, const BrickSlots &slots);
    [[nodiscard]] core::Finding with_changes(const Key &key, const pack::Location &where, core::Finding packed) const;
    void report_failure(core::BrickId brick, const Error &error);

    Parts &parts_;
    const SaveEdits &edits_;
    std::vector<Waiting> waiting_;
    std::vector<Asked> asked_;
    std::vector<Failed> failed_;
    std::vector<pack::IndexBlock> missing_;
    bool has_news_ = false;
};

} // namespace ows::runtime
