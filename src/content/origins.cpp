#include "content/origins.hpp"

#include "exec/flow.hpp"

namespace ows::content {
namespace {

using SavedChunk = save::SavedCell::Chunk;

std::uint32_t chunk_size(std::uint64_t bytes) noexcept {
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(bytes, OWS_MAX_CHUNK_BYTES));
}

} // namespace

void Origins::find(const interest::Brick &brick, const Mask &cells, const Locations &locations,
                   std::span<const save::SavedBricks::Cell> saved, residency::Findings &findings) const {
    const LayerOrigin &origin = layers_[brick.key.layer];
    const Mask packed = Mask::all().where([&](std::uint32_t slot) {
        findings.sizes[slot] = locations[slot].raw_bytes;
        findings.transfers[slot] =
            locations[slot].stored_bytes + locations[slot].base_bytes + exec::Flow::chunk_overhead_bytes;
        return locations[slot].stored_bytes > 0;
    });
    findings.sourced = (origin.fills_gaps() ? Mask::all() - packed : Mask{}).where([&](std::uint32_t slot) {
        return !locations[slot].deleted;
    });
    findings.exists = packed | findings.sourced;
    findings.saved = findings.awaited = {};
    if (origin.has_rows) findings.exists |= mask_of(rows_->covered_cells(brick.key), brick.key, brick.shape);
    if (origin.has_rows && journal_.has_overrides()) {
        packed.for_each([&](std::uint32_t slot) {
            std::uint32_t &size = findings.sizes[slot];
            size = chunk_size(StoredCell::padded(size) + StoredCell::overrides_bytes(size));
        });
    }
    find_all_changed(brick, cells, locations, saved, findings);
    const std::map<Key, std::uint32_t> &found_sizes = journal_.saved_bricks().found_sizes();
    if (!origin.has_rows || found_sizes.empty()) return;
    (packed & cells).for_each([&](std::uint32_t slot) {
        const auto found = found_sizes.find(brick.cell_at(slot));
        if (found != found_sizes.end()) findings.sizes[slot] = std::max(findings.sizes[slot], found->second);
    });
}

// A cell of rows loads with nothing stored, so that the feed's rows can be shown in it.
void Origins::find_fed(const interest::Brick &brick, residency::Findings &findings) const noexcept {
    const Feed::Known known = layers_[brick.key.layer].feed->known(brick.key);
    findings = {.exists = has_rows(brick.key) ? Mask::all() : Mask::all() - known.absent,
                .sourced = known.present,
                .saved = {},
                .awaited = Mask::all() - known.present - known.absent,
                .sizes = {},
                .transfers = {},
                .costs = {}};
}

void Origins::find_all_changed(const interest::Brick &brick, const Mask &cells, const Locations &locations,
                               std::span<const save::SavedBricks::Cell> saved, residency::Findings &findings) const {
    const bool has_unsaved = journal_.has_unsaved_in(brick.key);
    if (saved.empty() && !has_unsaved) return;
    auto next = saved.begin();
    cells.for_each([&](std::uint32_t slot) {
        while (next != saved.end() && next->slot < slot) ++next;
        const bool is_saved = next != saved.end() && next->slot == slot;
        if (!is_saved && !has_unsaved) return;
        find_changed(brick.cell_at(slot),
                     is_saved ? *next : save::SavedBricks::Cell{.slot = static_cast<std::uint8_t>(slot)},
                     locations[slot], findings);
    });
}

void Origins::find_changed(const Key &key, save::SavedBricks::Cell saved, const pack::Location &where,
                           residency::Findings &findings) const {
    if (const save::Journal::Unsaved *unsaved = journal_.find(key)) {
        saved.size = unsaved->payload != nullptr ? unsaved->payload->size : 0;
        saved.chunk = unsaved->payload != nullptr ? SavedChunk::present : SavedChunk::deleted;
        if (unsaved->action == save::Action::remove) saved.chunk = SavedChunk::none;
    }
    const std::uint32_t slot = saved.slot;
    if (saved.chunk != SavedChunk::none) findings.sourced.remove(slot);
    std::uint64_t bytes = saved.size;
    if (has_rows(key)) {
        // The chunk that the save keeps for a cell of rows is a generated one.
        const bool is_kept = saved.chunk == SavedChunk::present && where.stored_bytes == 0 && !where.deleted;
        if (!is_kept && saved.entity_count == 0) return;
        bytes =
            StoredCell::padded(findings.sizes[slot]) + StoredCell::entity_bytes(saved.entity_count, saved.entity_bytes);
        if (is_kept) bytes += StoredCell::row_bytes(saved.size);
        if (is_kept && journal_.has_overrides()) bytes += StoredCell::overrides_bytes(saved.size);
    } else if (saved.chunk == SavedChunk::none) {
        return;
    }
    findings.exists.set(slot, has_rows(key) || saved.chunk == SavedChunk::present);
    findings.saved.add(slot);
    findings.sizes[slot] = chunk_size(bytes);
    findings.transfers[slot] =
        std::min(findings.sizes[slot] + exec::Flow::chunk_overhead_bytes, residency::request_transfer);
}

} // namespace ows::content
