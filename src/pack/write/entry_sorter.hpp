#pragma once

#include "format/index.hpp"
#include "pack/location.hpp"
#include "pack/write/spool.hpp"

namespace ows::pack {

// A chunk on its way through the writer. Its extent lies in whichever spool or file holds it at that stage.
struct PackEntry {
    SliceId slice;
    Order order;
    format::Extent extent;
    format::Costs costs{};
};

// Sorts any number of entries by slice and then in storage order, in bounded memory.
class EntrySorter {
public:
    explicit EntrySorter(ScratchPlace place, std::size_t run_length = std::size_t{1} << 18U)
        : spool_(std::move(place)), run_length_(run_length) {}

    // If it throws, the entry was not added.
    void add(const PackEntry &entry);

    // Takes the least entry that is left. Nothing may be added after the first call.
    std::optional<PackEntry> next();

private:
    struct Head {
        PackEntry entry;
        std::size_t run;
    };

    void spill();
    void start_merge();
    void refill(std::size_t run);

    Spool spool_; // Sorted runs, all but the last of the full length.
    std::size_t run_length_;
    std::vector<PackEntry> unsorted_;
    bool merging_ = false;
    std::vector<SpoolCursor<PackEntry>> runs_;
    std::vector<Head> heap_;
};

} // namespace ows::pack
