#include "content/brick_read.hpp"

#include "format/entity_body.hpp"

namespace ows::content {

using save::SavedCell;

const char *check_stored(const StoredCell &stored) noexcept {
    return stored.chunk().empty() ? nullptr : entities::check_cell(stored.chunk());
}

void BrickRead::read_chunks(const pack::Schema &schema, std::span<Chunk> chunks) {
    std::ranges::sort(chunks, {}, &Chunk::slot);
    std::vector<save::Reader::ChunkRead> reads;
    reads.reserve(chunks.size());
    for (Chunk &chunk : chunks) {
        const SavedCell *cell = brick_.find(chunk.slot);
        chunk.has_changed = cell == nullptr || cell->chunk != SavedCell::Chunk::present ||
                            cell->size + (4U * cell->asset_count) != chunk.payload->size;
        if (!chunk.has_changed) chunk.payload->asset_count = cell->asset_count;
        reads.push_back({chunk.slot, chunk.payload->host_bytes()});
    }
    reader_->read_chunks(brick_, reads);
    for (std::size_t at = 0; at < chunks.size(); ++at) {
        chunks[at].damage = reads[at].damage;
        chunks[at].assets = std::move(reads[at].assets);
        io::Payload &payload = *chunks[at].payload;
        for (std::size_t i = 0; i < payload.asset_count && reads[at].damage == nullptr; ++i) {
            // A patch may have removed the asset, which is no reason to withhold what the player made.
            format::put(&payload.bytes()[payload.host_size() + (4 * i)],
                        schema.find_asset(chunks[at].assets[i]).value_or(no_id));
        }
    }
}

void BrickRead::add_overrides(format::ByteView chunk, format::Bytes &rows) {
    if (chunk.empty()) return;
    if (!has_overrides_) has_overrides_ = reader_->outline().has_overrides;
    // A malformed chunk fails later.
    if (!*has_overrides_ || entities::check_cell(chunk) != nullptr) return;
    std::vector<std::pair<std::uint64_t, std::size_t>> ids;
    std::vector<std::string_view> names;
    entities::decode_cell(chunk, {}, names, [&](const entities::View &view) { ids.emplace_back(view.id, ids.size()); });
    std::ranges::sort(ids);
    std::vector<std::uint64_t> expected(ids.size());
    std::ranges::transform(ids, expected.begin(), [](const auto &entry) { return entry.first; });
    reader_->expect_homes(expected);
    std::span<std::byte> bits;
    const auto mark = [&](std::size_t index) {
        if (bits.empty()) bits = StoredCell::add_row(rows, StoredCell::overrides_id, (ids.size() + 7) / 8);
        bits[index / 8] |= std::byte{1} << (index % 8);
    };
    std::map<std::size_t, std::uint64_t> data_only; // Ids, by their place in the chunk.
    for (const auto &[id, index] : ids) {
        const std::optional<save::EntityHome> home = reader_->home_of(id);
        if (home && home->is_data_only()) data_only.emplace(index, id);
        if (home && !home->is_data_only()) mark(index);
    }
    format::Bytes own_data, damaged;
    for (const auto &entry : data_only) {
        reader_->read_body(entry.second, [&](const save::Reader::Entity &entity) {
            if (entity.damage != nullptr) {
                mark(entry.first);
                StoredCell::add_row(damaged, entity.id, 0);
                return;
            }
            const format::ByteView data = entities::decode_body(entity.body, names).data;
            std::ranges::copy(data, StoredCell::add_row(own_data, entity.id, data.size()).begin());
        });
    }
    if (!own_data.empty())
        std::ranges::copy(own_data, StoredCell::add_row(rows, StoredCell::own_data_id, own_data.size()).begin());
    rows.insert(rows.end(), damaged.begin(), damaged.end());
}

// An entity that has only its data saved comes with whichever chunk has it, and not with its row.
void BrickRead::add_saved_rows(const SavedCell &cell, format::Bytes &rows) {
    reader_->read_entities(brick_.key_of(cell), brick_.shape, [&](const save::Reader::Entity &entity) {
        if (entity.damage != nullptr) {
            const std::optional<save::EntityHome> home = reader_->home_of(entity.id);
            if (!home || !home->is_data_only()) StoredCell::add_row(rows, entity.id, 0);
            return;
        }
        if (entities::is_data_only(entity.body)) return;
        const std::span<std::byte> row = StoredCell::add_row(rows, entity.id, sizeof(Vec3) + entity.body.size());
        format::put(row.data(), entity.position);
        std::ranges::copy(entity.body, &row[sizeof(Vec3)]);
    });
}

const char *BrickRead::lay_over(std::uint32_t slot, const pack::Location &where, io::Payload *&payload,
                                const io::Payloads &payloads) {
    const SavedCell *cell = brick_.find(slot);
    format::Bytes kept, rows;
    format::ByteView chunk = payload != nullptr ? StoredCell(*payload, where).chunk() : format::ByteView();
    if (payload == nullptr && !where.deleted && cell != nullptr && cell->chunk == SavedCell::Chunk::present) {
        save::Reader::ChunkRead read{cell->slot, StoredCell::add_row(kept, StoredCell::generated_id, cell->size)};
        reader_->read_chunks(brick_, {&read, 1});
        if (read.damage != nullptr) return read.damage;
        chunk = read.into;
    }
    add_overrides(chunk, rows);
    if (cell != nullptr && cell->entity_count > 0) add_saved_rows(*cell, rows);
    if (payload != nullptr && rows.empty()) return nullptr;

    const format::ByteView front = payload != nullptr ? format::ByteView(payload->bytes()) : kept;
    const std::uint64_t size = StoredCell::padded(front.size()) + rows.size();
    if (size > OWS_MAX_CHUNK_BYTES) return "its entities take more than 1 GiB";
    io::Payload *whole = payloads.make_reserved(static_cast<std::uint32_t>(size));
    if (whole == nullptr) throw Error(OWS_ERROR_NO_MEMORY, "The allocator has no memory for that cell.");
    std::ranges::copy(front, whole->bytes().begin());
    std::ranges::copy(rows, whole->bytes().last(rows.size()).begin());
    if (payload != nullptr) {
        whole->read_bytes = payload->read_bytes;
        payloads.pool().deallocate(payload, sizeof(io::Payload) + payload->size);
    }
    payload = whole;
    return nullptr;
}

} // namespace ows::content
