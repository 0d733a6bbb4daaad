#include "content/origins.hpp"

#include "exec/flow.hpp"

namespace ows::content {
namespace {

using Found = save::Journal::Found;

std::uint64_t laid_out_bytes(const pack::Location &where, const std::optional<Found> &kept,
                             std::span<const save::RowRef> rows) noexcept {
    std::uint64_t bytes = rows.empty() ? where.raw_bytes : StoredCell::first_row_at(where.raw_bytes);
    for (const save::RowRef &row : rows) bytes += StoredCell::row_bytes(row.size);
    return bytes + (kept ? StoredCell::row_bytes(kept->size) : 0);
}

} // namespace

void Origins::find(const interest::Brick &brick, const Mask &cells, const Locations &locations,
                   residency::Findings &findings) const {
    const LayerOrigin &origin = layers_[brick.key.layer];
    const Mask packed = Mask::all().where([&](std::uint32_t slot) {
        findings.sizes[slot] = locations[slot].raw_bytes;
        findings.transfers[slot] = locations[slot].stored_bytes + exec::Flow::chunk_overhead_bytes;
        return locations[slot].stored_bytes > 0;
    });
    findings.sourced = (origin.fills_gaps() ? Mask::all() - packed : Mask{}).where([&](std::uint32_t slot) {
        return !locations[slot].deleted;
    });
    findings.exists = packed | findings.sourced;
    findings.saved = {};
    if (origin.has_rows && brick.key.lod == 0)
        findings.exists |= mask_of(rows_->covered_cells(brick.key), brick.key, brick.shape);
    if (brick.key.layer == asset_layer || !journal_.touches(brick.key)) return;
    cells.for_each([&](std::uint32_t slot) { find_changed(brick.cell_at(slot), slot, locations[slot], findings); });
}

void Origins::find_changed(const Key &key, std::uint32_t slot, const pack::Location &where,
                           residency::Findings &findings) const {
    const std::optional<Found> found = journal_.find(key);
    if (found) findings.sourced.remove(slot);
    const std::uint32_t size = has_rows(key) ? stored_cell_bytes(key, where) : found.value_or(Found{}).size;
    if (has_rows(key) ? size == where.raw_bytes : !found) return;
    findings.exists.set(slot, has_rows(key) || !found->deleted);
    findings.saved.add(slot);
    findings.sizes[slot] = size;
    findings.transfers[slot] = residency::request_transfer;
}

// The generated chunk that the save keeps for a cell of rows.
std::optional<Found> Origins::kept_chunk(const Key &cell, const pack::Location &where) const noexcept {
    const std::optional<Found> found = journal_.find(cell);
    return found && !found->deleted && where.stored_bytes == 0 && !where.deleted ? found : std::nullopt;
}

std::uint32_t Origins::stored_cell_bytes(const Key &cell, const pack::Location &where) const noexcept {
    const std::uint64_t bytes = laid_out_bytes(where, kept_chunk(cell, where), journal_.index().rows_of(cell));
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(bytes, OWS_MAX_CHUNK_BYTES));
}

io::Payload *Origins::make_stored_cell(const Key &cell, const pack::Location &where) const {
    std::vector<save::RowRef> rows;
    std::ranges::copy_if(journal_.index().rows_of(cell), std::back_inserter(rows),
                         [this](const save::RowRef &row) { return !rows_->keeps(row.id); });
    const std::optional<Found> kept = kept_chunk(cell, where);
    const std::uint64_t bytes = laid_out_bytes(where, kept, rows);
    io::Payload *payload =
        bytes <= OWS_MAX_CHUNK_BYTES ? payloads_.make_reserved(static_cast<std::uint32_t>(bytes)) : nullptr;
    if (payload == nullptr) return nullptr;

    std::span<std::byte> rest = payload->bytes().subspan(std::min(bytes, StoredCell::first_row_at(where.raw_bytes)));
    if (kept && kept->payload != nullptr) {
        std::ranges::copy(kept->payload->bytes(),
                          StoredCell::lay_row(rest, StoredCell::generated_id, kept->size).begin());
    } else if (kept) {
        StoredCell::lay_row(rest, StoredCell::saved_generated_id, kept->size);
    }
    for (const save::RowRef &row : rows) StoredCell::lay_row(rest, row.id, row.size);
    return payload;
}

void read_saved_rows(save::Backend &backend, const Key &saved_key, const StoredCell &stored) {
    stored.for_each_part([&](std::uint64_t id, std::span<std::byte> bytes) {
        if (id == StoredCell::saved_generated_id) {
            static_cast<void>(backend.file().read_chunk(saved_key, bytes));
        } else if (id != StoredCell::generated_id) {
            backend.file().read_row(id, bytes);
        }
    });
}

} // namespace ows::content
