#pragma once

#include "content/devices.hpp"
#include "content/pack_io.hpp"
#include "content/save_locator.hpp"
#include "content/slots.hpp"
#include "residency/locating.hpp"

namespace ows::content {

// Finds out which of a brick's chunks exist, and where, reading the blocks of the packs' index that the catalog
// lacks, and the save's directory.
class Locator {
public:
    Locator(pack::Catalog &catalog, SaveLocator &saved, const Origins &origins, Slots &slots,
            residency::Residency &residency, residency::Locating &locating, PackIo &io, Devices &devices,
            exec::Executor &executor, std::uint64_t cache_bytes) noexcept
        : catalog_(catalog), saved_(saved), origins_(origins), slots_(slots), residency_(residency),
          locating_(locating), io_(io), devices_(devices), executor_(executor), cache_bytes_(cache_bytes) {}

    // Answers at once, or when the index has come.
    void locate(const residency::BrickHeap::Entry &brick);
    // Tries again one of the bricks that waited when blocks last came. False if none is left.
    bool resume_next();
    // Makes a job for each run of blocks that is needed and not yet asked for.
    void make_jobs();
    [[nodiscard]] bool can_resume() const noexcept { return has_news_ || saved_.has_news() || to_resume_ > 0; }

private:
    class IndexJob;
    using Waiting = residency::BrickHeap::Entry;
    struct Asked {
        pack::IndexBlock block;
        Urgency urgency;
        const IndexJob *job; // Null until it has one.
    };
    struct Failed {
        pack::IndexBlock block;
        Error error;
    };

    [[nodiscard]] bool try_locate(const Waiting &waiting);
    void report_found(BrickId id);
    void report_failure(BrickId id, const Error &error);
    void collect(const IndexJob &job);

    pack::Catalog &catalog_;
    SaveLocator &saved_;
    const Origins &origins_;
    Slots &slots_;
    residency::Residency &residency_;
    residency::Locating &locating_;
    PackIo &io_;
    Devices &devices_;
    exec::Executor &executor_;
    const std::uint64_t cache_bytes_;

    Ring<Waiting> waiting_;
    std::size_t to_resume_ = 0; // At the front of those.
    bool has_news_ = false;
    std::vector<Asked> asked_;
    std::vector<Failed> failed_;
    std::vector<pack::IndexBlock> missing_;
    pack::DeltaBases bases_;
    residency::Findings findings_{};
};

} // namespace ows::content
