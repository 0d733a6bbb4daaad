#pragma once

#include "pack/write/entity_spool.hpp"
#include "pack/write/pack_draft.hpp"

namespace ows::pack {

// Turns the host's entities into a draft's chunks.
//
// A cell of level 0 becomes a chunk at once. In a layer that streams by bounds, a coarser cell gathers the large
// entities of many of those, so it waits for `finish`.
class EntityWriter {
public:
    EntityWriter(PackDraft &draft, const ScratchPlace &place) : draft_(draft), coarse_(place) {}

    // If it throws, nothing was added. The caller keeps ids from repeating.
    void add(const Key &cell, std::span<const entities::View> given);

    // Adds the coarse cells to the draft. Call it once.
    void finish();

private:
    void check(const Key &cell, std::span<const entities::View> given) const;
    void add_by_bounds(const Key &cell, std::span<const entities::View> given);
    void add_chunk(const Key &cell, std::span<const entities::View> all);

    PackDraft &draft_;
    EntitySpool coarse_;
};

} // namespace ows::pack
