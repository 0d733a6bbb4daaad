#include "save/sqlite/table_reader.hpp"

#include "format/checksum.hpp"

#include <algorithm>

namespace ows::save {
namespace {

using entry::Kind;

constexpr const char *not_read_yet = "it is missing";

// Stepping over a row reads all its bytes, which for a few small ones is quicker than a new search.
bool are_close(const SavedBrick &brick, std::uint32_t slot, std::uint32_t next_slot) noexcept {
    const SavedCell *first = brick.find(slot);
    if (first == nullptr || first->size > Blob::part_bytes) return false;
    std::uint64_t between_bytes = 0;
    for (const SavedCell &cell : std::span(first + 1, brick.cells.data() + brick.cells.size())) {
        if (cell.slot >= next_slot) break;
        between_bytes += cell.size + 256;
    }
    return between_bytes <= 2048;
}

} // namespace

Damage index_damage(Kind kind, bool is_lost) {
    const char *things = "chunks";
    if (kind == Kind::homes || kind == Kind::group || kind == Kind::entity_over_changed) things = "entities";
    if (kind == Kind::record) things = "records";
    if (kind == Kind::head || kind == Kind::layer || kind == Kind::space) things = "names";
    return {.cause = is_lost ? std::string("a part of its index of ") + things + " is lost, with what that listed"
                             : std::string("one copy of its index of ") + things + " is wrong",
            .is_harmless = !is_lost};
}

// One pass over the rows, for the chunks of one part that lie close together.
void TableReader::read_in_range(const SavedBrick &brick, std::span<ChunkRead> reads) {
    const auto row_of = [&](const ChunkRead &read) { return Blob(brick.number, read.slot, {}, 0).row_of(1); };
    Query rows(tables_->database, "SELECT id, value FROM parts WHERE id BETWEEN ? AND ?", row_of(reads.front()),
               row_of(reads.back()));
    for (auto read = reads.begin(); read != reads.end() && rows.next();) {
        const std::uint64_t row = rows.number(0);
        while (read != reads.end() && row_of(*read) < row) ++read;
        if (read == reads.end() || row_of(*read) != row) continue;
        if (!read->into.empty() && read->into.size() <= Blob::part_bytes)
            read->damage = tables_->codec.decode(brick.shape.cell_at(brick.key, read->slot), rows.bytes(1), read->into);
        ++read;
    }
}

void TableReader::read_chunks(const SavedBrick &brick, std::span<ChunkRead> reads) {
    for (ChunkRead &read : reads) read.damage = not_read_yet;
    for (auto first = reads.begin(); first != reads.end();) {
        auto last = first + 1;
        while (last != reads.end() && are_close(brick, last[-1].slot, last->slot)) ++last;
        if (last - first > 1) static_cast<void>(damage_in([&] { read_in_range(brick, {first, last}); }));
        first = last;
    }
    for (ChunkRead &read : reads) {
        const SavedCell *cell = brick.find(read.slot);
        if (cell == nullptr || cell->chunk != SavedCell::Chunk::present || cell->size != read.into.size()) {
            read.damage = "it is not as the index has it";
            continue;
        }
        if (read.damage == nullptr && cell->asset_count == 0) continue;
        // A damaged neighbour may have cut the range short.
        const Blob blob(brick.number, read.slot, brick.key_of(*cell), cell->size);
        if (read.damage != nullptr) read.damage = tables_->read_blob(blob, read.into);
        if (read.damage == nullptr && cell->asset_count > 0) read.damage = read_assets(blob, *cell, read.assets);
    }
}

const char *TableReader::read_assets(const Blob &blob, const SavedCell &cell, std::vector<std::string> &assets) {
    return tables_->read(Tables::Bulk::parts, blob.row_of(0), [&](format::ByteView row) -> const char * {
        if (!RowCodec::is_sound(blob.seed_of(0), row)) return "its list of assets is wrong";
        assets = asset_names_in(row.subspan(format::checksum_bytes));
        return assets.size() == cell.asset_count ? nullptr : "its list of assets is wrong";
    });
}

void TableReader::enter_group(const Key &cell, const BrickShape &shape) {
    const Key key = entry::Group::key_of(cell, shape);
    if (group_key_ == key) return;
    group_key_.reset();
    group_ = tables_->group(key);
    positions_ = tables_->positions(group_);
    group_key_ = key;
}

void TableReader::read_member(std::size_t index, const VisitEntity &visit) {
    const std::uint64_t id = group_.members[index].id;
    const std::optional<Vec3> position = load_position(id, positions_[index]);
    if (!position) return visit({.id = id, .damage = "its position is wrong"});
    read_body_at(id, *position, visit);
}

void TableReader::read_body_at(std::uint64_t id, const Vec3 &position, const VisitEntity &visit) {
    const char *damage = tables_->read(Tables::Bulk::entities, id, [&](format::ByteView row) -> const char * {
        const format::ByteView body = body_in(id, row);
        if (body.empty()) return "its checksum is wrong";
        visit({id, position, body});
        return nullptr;
    });
    if (damage != nullptr) visit({.id = id, .damage = damage});
}

void TableReader::read_entities(const Key &cell, const BrickShape &shape, const VisitEntity &visit) {
    enter_group(cell, shape);
    const auto members = std::ranges::equal_range(group_.members, shape.slot_of(cell), {}, &entry::Group::Member::slot);
    for (auto member = members.begin(); member != members.end(); ++member)
        read_member(static_cast<std::size_t>(member - group_.members.begin()), visit);
}

void TableReader::read_entity(const EntityHome &home, const BrickShape &shape, const VisitEntity &visit) {
    const Key cell = home.cell.value_or(Key{});
    if (damage_in([&] { enter_group(cell, shape); })) return visit({.id = home.id, .damage = "its position is lost"});
    const entry::Group::Member wanted{static_cast<std::uint8_t>(shape.slot_of(cell)), home.id};
    const auto member = std::ranges::lower_bound(group_.members, wanted);
    if (member == group_.members.end() || *member != wanted)
        return visit({.id = home.id, .damage = "its position is lost"});
    read_member(static_cast<std::size_t>(member - group_.members.begin()), visit);
}

std::optional<EntityHome> TableReader::home_of(std::uint64_t id) {
    if (bucket_ != entry::bucket_of(id)) {
        homes_ = tables_->homes(entry::bucket_of(id));
        bucket_ = entry::bucket_of(id);
    }
    const auto found = std::ranges::lower_bound(homes_, id, {}, &EntityHome::id);
    return found != homes_.end() && found->id == id ? std::optional(*found) : std::nullopt;
}

void TableReader::scan(Kind kind, const std::function<void(format::ByteView, format::ByteView)> &visit,
                       const OnDamage &on_damage) {
    const auto report = [&](const Damage &damage) {
        if (on_damage) return on_damage(damage);
        if (!damage.is_harmless) throw tables_->database.damage(damage.cause);
    };
    const auto each = [&](format::ByteView key, format::ByteView value) {
        try {
            visit(key, value);
        } catch (const format::Malformed &fault) {
            report({.cause = fault.what()});
        }
        return true;
    };
    tables_->index.scan(entry::key(kind), each, [&](bool is_lost) { report(index_damage(kind, is_lost)); });
}

void TableReader::for_each_brick(const std::function<void(const SavedBrick &)> &visit, const OnDamage &on_damage) {
    const SavedNames known = names();
    const auto each = [&](format::ByteView key, format::ByteView value) {
        const SavedBrick brick = entry::decode_brick(entry::cell_in(key), value);
        format::expect(known.has(brick.key) && known.shape_of(brick.key) == brick.shape, "a brick fits no layer");
        visit(brick);
    };
    scan(Kind::brick, each, on_damage);
}

void TableReader::for_each_home(const std::function<void(const EntityHome &)> &visit, const OnDamage &on_damage) {
    const SavedNames known = names();
    const auto each = [&](format::ByteView key, format::ByteView value) {
        for (const EntityHome &home : entry::decode_homes(entry::number_in(key), value)) {
            format::expect((!home.cell || known.has(*home.cell)) && (!home.origin || known.has(*home.origin)),
                           "an entity lies in no layer");
            visit(home);
        }
    };
    scan(Kind::homes, each, on_damage);
}

void TableReader::for_each_record(const std::function<void(std::string_view, format::Bytes)> &visit,
                                  const OnDamage &on_damage) {
    std::uint64_t total_bytes = 0, count = 0;
    const auto each = [&](format::ByteView key, format::ByteView value) {
        const std::string name = entry::checked_record_name(entry::name_in(key));
        entry::Record record = entry::decode_record(value);
        ++count;
        record.bytes.resize(record.size);
        const char *damage = record.number != 0 ? tables_->read_blob({record, name}, record.bytes) : nullptr;
        // A world does not count damaged records against its limit, and the library's own may pass that a little.
        total_bytes += damage == nullptr ? record.size : 0;
        if (total_bytes > OWS_MAX_SAVED_BYTES + (1U << 20U))
            throw tables_->database.damage("its records have more than 256 MiB");
        if (damage == nullptr) return visit(name, std::move(record.bytes));
        on_damage({.kind = OWS_DAMAGED_RECORD, .cause = damage, .record = name});
    };
    bool has_loss = false;
    scan(Kind::record, each, [&](const Damage &damage) {
        has_loss = has_loss || !damage.is_harmless;
        on_damage(damage);
    });
    if (const std::uint64_t expected = summary().records; !has_loss && count != expected)
        on_damage({.cause = "it has " + std::to_string(count) + " of its " + std::to_string(expected) + " records"});
}

std::vector<Key> TableReader::cells_of(Kind kind) {
    std::vector<Key> cells;
    scan(kind, [&](format::ByteView key, format::ByteView) { cells.push_back(entry::cell_in(key)); }, nullptr);
    return cells;
}

OverChanged TableReader::over_changed() {
    OverChanged found{cells_of(Kind::over_changed), {}};
    const auto add = [&](format::ByteView key, format::ByteView value) {
        found.entities.emplace(entry::number_in(key), entry::cell_in(value));
    };
    scan(Kind::entity_over_changed, add, nullptr);
    return found;
}

} // namespace ows::save
