#include "content/whole_reader.hpp"

#include "base/messages.hpp"
#include "format/entity_cell.hpp"

namespace ows::content {

using save::SavedCell;

std::uint32_t WholeReader::list(std::optional<Key> after, std::span<ows_chunk_entry> entries) {
    std::vector<pack::Listed> packed;
    std::size_t next = 0;
    bool has_ended = false;
    std::optional<Key> last = after;
    const auto peek = [&]() -> const pack::Listed * {
        if (next == packed.size() && !has_ended) {
            if (!packed.empty()) last = packed.back().key;
            scanner_.list(last, entries.size(), packed);
            next = 0;
            has_ended = packed.empty();
        }
        return has_ended ? nullptr : &packed[next];
    };

    std::uint32_t count = 0;
    const auto add_packed = [&](const pack::Listed &listed) {
        const pack::Location &where = listed.location;
        entries[count++] = {listed.key, where.raw_bytes - (4U * where.asset_count), where.stored_bytes, 0};
    };
    const auto add_packed_before = [&](const Order &place) {
        for (; count < entries.size() && peek() != nullptr && changed_.place_of(peek()->key) < place; ++next)
            add_packed(*peek());
    };
    changed_.for_each(after, [&](const Key &key, const SavedCell &cell) {
        add_packed_before(changed_.place_of(key));
        if (count == entries.size()) return false;
        const bool is_packed = peek() != nullptr && peek()->key == key;
        if (origins_.has_rows(key) && is_packed) {
            add_packed(*peek());
        } else if (origins_.has_rows(key) || cell.chunk == SavedCell::Chunk::present) {
            entries[count++] = {key, origins_.has_rows(key) ? 0 : cell.size, 0, 0};
        }
        next += is_packed ? 1 : 0;
        return count < entries.size();
    });
    add_packed_before(end_order);
    return count;
}

Mask WholeReader::gaps(const Key &brick_key, const Mask &cells) {
    const save::SavedBrick saved = changed_.directory(brick_key);
    return cells.where([&](std::uint32_t slot) {
        if (saved.find(slot) != nullptr && saved.find(slot)->chunk != SavedCell::Chunk::none) return false;
        const pack::Location where = scanner_.locate(saved.shape.cell_at(brick_key, slot));
        return where.stored_bytes == 0 && !where.deleted;
    });
}

// A tool's copy holds nothing of the budget.
void WholeReader::release_held() noexcept {
    if (held_ != nullptr) held_->is_budgeted = false;
    payloads_.release(std::exchange(held_, nullptr));
}

io::Payload &WholeReader::hold(io::Payload *payload) {
    release_held();
    if (payload == nullptr) throw Error(OWS_ERROR_NO_MEMORY, "The allocator has no memory for that chunk.");
    return *(held_ = payload);
}

std::optional<BrickRead> WholeReader::read_brick_of(const Key &key) {
    std::unique_ptr<save::Reader> reader = key.layer != asset_layer ? backend_.read() : nullptr;
    if (reader == nullptr) return std::nullopt;
    return BrickRead(std::move(reader), shape_of(key).brick_of(journal_.numbering().to_save(key)), shape_of(key));
}

void WholeReader::refuse_damaged(const Key &key, const char *cause) const {
    throw Error(OWS_ERROR_CORRUPT, journal_.damage_text({OWS_DAMAGED_CHUNK, cause, journal_.numbering().to_save(key)}));
}

void WholeReader::add_asset(std::uint32_t number) {
    assets_.push_back(catalog_.schema().assets.at(number).name.c_str());
}

std::optional<std::span<const std::byte>> WholeReader::read_fed(Feed &feed, const Key &key) {
    const Feed::Known known = feed.known(shape_of(key).brick_of(key));
    if (!(known.present | known.absent).has(shape_of(key).slot_of(key)))
        throw Error(OWS_ERROR_NOT_LOADED, "The server has not sent the " + catalog_.schema().describe(key) + ".");
    const std::atomic<bool> is_cancelled = false;
    const auto made = feed.make(key, {catalog_.schema().spaces[key.space].name, is_cancelled});
    if (made->absent) return std::nullopt;
    io::Payload &copy = hold(made->to_payload(payloads_));
    for (std::size_t i = 0; i < copy.asset_count; ++i) add_asset(copy.asset_at(i));
    return copy.host_bytes();
}

std::optional<std::span<const std::byte>> WholeReader::read(const Key &key) {
    assets_.clear();
    if (Feed *feed = key.layer != asset_layer ? origins_.layer(key.layer).feed : nullptr) return read_fed(*feed, key);
    const save::Journal::Unsaved *unsaved = journal_.find(key);
    if (unsaved != nullptr && unsaved->action != save::Action::remove) {
        if (unsaved->payload == nullptr) return std::nullopt;
        io::Payload &copy = hold(payloads_.make_reserved(unsaved->payload->host_size()));
        std::ranges::copy(unsaved->payload->host_bytes(), copy.bytes().begin());
        for (std::size_t i = 0; i < unsaved->payload->asset_count; ++i) add_asset(unsaved->payload->asset_at(i));
        return copy.bytes();
    }
    std::optional<BrickRead> saved =
        unsaved == nullptr && journal_.may_hold(key.layer) ? read_brick_of(key) : std::nullopt;
    const SavedCell *cell = saved ? saved->brick().find(shape_of(key).slot_of(key)) : nullptr;
    if (!saved || cell == nullptr || cell->chunk == SavedCell::Chunk::none) {
        const auto content = scanner_.read(key);
        if (!content) return std::nullopt;
        for (const std::uint32_t asset : content->assets) add_asset(asset);
        return content->bytes;
    }
    if (cell->chunk == SavedCell::Chunk::deleted) return std::nullopt;
    BrickRead::Chunk chunk{cell->slot, &hold(payloads_.make_reserved(cell->size + (4U * cell->asset_count)))};
    saved->read_chunks(catalog_.schema(), {&chunk, 1});
    if (chunk.damage != nullptr) refuse_damaged(key, chunk.damage);
    saved_assets_ = std::move(chunk.assets);
    for (const std::string &name : saved_assets_) assets_.push_back(name.c_str());
    return chunk.payload->host_bytes();
}

StoredCell WholeReader::read_stored_cell(const Key &cell, bool generates) {
    if (origins_.layer(cell.layer).feed != nullptr) return {hold(payloads_.make_reserved(0)), {}};
    const std::uint32_t slot = shape_of(cell).slot_of(cell);
    const save::Journal::Unsaved *kept = journal_.find(cell);
    pack::Location where{.deleted = scanner_.locate(cell).deleted};
    release_held();
    if (const auto content = scanner_.read(cell)) {
        where.raw_bytes = static_cast<std::uint32_t>(content->bytes.size());
        std::ranges::copy(content->bytes, hold(payloads_.make_reserved(where.raw_bytes)).bytes().begin());
    } else if (kept != nullptr && kept->payload != nullptr && !where.deleted) {
        hold(StoredCell::of_generated(payloads_, kept->payload->bytes()));
    } else if (generates && origins_.layer(cell.layer).is_generated &&
               gaps(shape_of(cell).brick_of(cell), Mask::of(slot)).any()) {
        const std::atomic<bool> is_cancelled = false;
        const auto made = origins_.generator()->make(cell, {catalog_.schema().spaces[cell.space].name, is_cancelled});
        hold(StoredCell::of_generated(payloads_, made->bytes));
    }
    if (std::optional<BrickRead> saved = read_brick_of(cell)) {
        if (const char *damage = saved->lay_over(slot, where, held_, payloads_)) refuse_damaged(cell, damage);
    }
    const StoredCell stored(held_ != nullptr ? *held_ : hold(payloads_.make_reserved(0)), where);
    if (const char *damage = check_stored(stored))
        throw Error(OWS_ERROR_CORRUPT, "The " + catalog_.schema().describe(cell) + " is corrupt: " + damage + ".");
    return stored;
}

std::optional<Key> WholeReader::ruling_cell_of(std::uint64_t id) {
    const std::unique_ptr<save::Reader> reader = backend_.read();
    const std::optional<save::EntityHome> home = reader != nullptr ? reader->home_of(id) : std::nullopt;
    const std::optional<Key> cell = home ? home->ruling_cell() : std::nullopt;
    return cell ? journal_.numbering().to_world(*cell) : std::nullopt;
}

std::optional<std::pair<Key, format::ByteView>> WholeReader::read_entity(std::uint64_t id) {
    const std::unique_ptr<save::Reader> reader = backend_.read();
    const std::optional<save::EntityHome> home = reader != nullptr ? reader->home_of(id) : std::nullopt;
    if (!home || home->is_destroyed || !home->cell) return std::nullopt;
    const std::optional<Key> cell = journal_.numbering().to_world(*home->cell);
    if (!cell || !origins_.has_rows(*cell)) return std::nullopt;
    reader->read_entity(*home, shape_of(*cell), [&](const save::Reader::Entity &entity) {
        if (entity.damage != nullptr)
            throw Error(OWS_ERROR_CORRUPT, journal_.damage_text({OWS_DAMAGED_ENTITY, entity.damage, home->cell, id}));
        const std::span<std::byte> row =
            hold(payloads_.make_reserved(static_cast<std::uint32_t>(sizeof(Vec3) + entity.body.size()))).bytes();
        format::put(row.data(), entity.position);
        std::ranges::copy(entity.body, &row[sizeof(Vec3)]);
    });
    return std::pair(*cell, format::ByteView(held_->bytes()));
}

const char *WholeReader::find_fault(const Key &key, std::span<const std::byte> chunk) const {
    if (!origins_.has_rows(key)) return catalog_.schema().find_fault(key, chunk);
    // Copied to align it.
    return chunk.empty() ? nullptr : entities::check_cell(format::Bytes(chunk.begin(), chunk.end()));
}

std::uint64_t WholeReader::decode_changed_cells(const Damage &on_damage) {
    const pack::Schema &schema = catalog_.schema();
    std::uint64_t damaged = 0;
    changed_.for_each(std::nullopt, [&](const Key &key, const SavedCell &cell) {
        if (cell.chunk != SavedCell::Chunk::present) return true;
        try {
            if (origins_.has_rows(key)) {
                read_stored_cell(key);
            } else if (const auto chunk = schema.layers[key.layer].check != nullptr ? read(key) : std::nullopt) {
                schema.check_chunk(key, *chunk, in_quotes(journal_.path()));
            }
        } catch (const Error &failure) {
            if (failure.status() != OWS_ERROR_CORRUPT) throw;
            ++damaged;
            on_damage(&key, failure.what());
        }
        return true;
    });
    return damaged;
}

std::uint64_t WholeReader::verify(const Damage &on_damage, const save::OnProgress &on_progress) {
    std::uint64_t damaged = scanner_.verify(on_damage, on_progress, std::bind_front(&WholeReader::find_fault, this));
    if (backend_.read() == nullptr) return damaged;
    const auto of_save = [&](const save::Damage &damage) {
        const std::optional<Key> key = damage.cell ? journal_.numbering().to_world(*damage.cell) : std::nullopt;
        ++damaged;
        on_damage(key ? &*key : nullptr, journal_.damage_text(damage));
    };
    // Progress has come to its end once the packs are read.
    backend_.store().verify(of_save, catalog_.pack_count() == 0 ? on_progress : nullptr);
    // Reading the cells would meet that damage, and count it again.
    if (damaged > 0) return damaged;
    // With a reader of its own, so that what the host last read stays valid.
    return WholeReader(catalog_, files_, origins_, journal_, backend_, payloads_).decode_changed_cells(on_damage);
}

} // namespace ows::content
