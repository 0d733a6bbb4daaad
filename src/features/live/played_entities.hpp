#pragma once

#include "content/origins.hpp"
#include "pack/read/next_stack.hpp"
#include "world/feature.hpp"

namespace ows::live {

// Finds the entities that play has saved or destroyed, and that a mount changes in the packs. Play goes on meanwhile,
// so beside the save it looks at what has not been committed, and at what is committed while the mount runs.
class PlayedEntities {
public:
    PlayedEntities(save::Journal &journal, const content::Origins &origins) noexcept
        : journal_(journal), origins_(origins) {}

    // ---- On the update thread.
    // Before each `read_save`.
    void begin();
    // Takes in the changes so far. Only those in cells whose former version the host `still_has` lie over that.
    void gather(const std::function<bool(const Key &)> &still_has);
    [[nodiscard]] bool has_more_to_compare() const noexcept { return !uncompared_.empty(); }
    // Tells the host and the journal what it has found.
    void tell(world::Notices &notices);
    void end() noexcept { journal_.stale_entities().set_watch(nullptr); }

    // ---- These block, and are for any thread. A cell of the packs that cannot be read says nothing.
    void read_save(save::Reader &reader, const save::Numbering &numbering, pack::NextStack &next);
    void compare_more(pack::NextStack &next) noexcept;

private:
    struct Versions {
        save::CellBases former, next;
    };
    struct Saved {
        Key origin;
        std::uint32_t base;
    };

    // Null for a cell that the mount leaves alone.
    [[nodiscard]] const Versions *compare(const Key &cell, pack::NextStack &next);

    save::Journal &journal_;
    const content::Origins &origins_;
    save::Takeovers committed_; // Since the last gathering. The journal adds to it even while a worker has the rest.
    save::Takeovers takeovers_;
    std::map<std::uint64_t, Saved> saved_;
    std::map<Key, Mask> moved_; // By brick.
    std::map<Key, Versions> cells_;
    std::set<Key> asked_;
    std::vector<Key> uncompared_;
};

} // namespace ows::live
