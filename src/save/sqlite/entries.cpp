#include "save/sqlite/entries.hpp"

#include "format/fields.hpp"
#include "format/manifest.hpp"

namespace ows::save::entry {
namespace {

using format::Bytes;
using format::ByteView;
using format::expect;
using format::FieldReader;
using format::FieldWriter;

constexpr std::uint32_t sign_bit = 0x80000000;
constexpr std::uint64_t most_number = std::uint64_t{1} << 45U;
constexpr const char *too_large = "a chunk, an entity or a record has more than 256 MiB";

enum HomeFlags : std::uint8_t { destroyed = 1, has_cell = 2, has_origin = 4 };

void append_big_endian(Bytes &bytes, std::uint64_t value, std::size_t width) {
    while (width-- > 0) bytes.push_back(static_cast<std::byte>(value >> (8 * width)));
}

std::uint64_t big_endian(ByteView bytes) noexcept {
    std::uint64_t value = 0;
    for (const std::byte byte : bytes) value = (value << 8U) | std::to_integer<std::uint64_t>(byte);
    return value;
}

void write_cell(FieldWriter &fields, const Key &cell) {
    for (const std::int32_t coordinate : {cell.x, cell.y, cell.z}) fields.signed_number(coordinate);
    fields.number((std::uint64_t{cell.lod} << 24U) | (std::uint64_t{cell.space} << 8U) | cell.layer);
}

Key read_cell(FieldReader &fields) {
    Key cell{};
    for (std::int32_t *coordinate : {&cell.x, &cell.y, &cell.z})
        *coordinate = static_cast<std::int32_t>(fields.signed_number());
    const std::uint64_t grid = fields.number();
    expect(grid >> 24U < OWS_MAX_LODS, "a cell's level is wrong");
    cell.lod = static_cast<std::uint8_t>(grid >> 24U);
    cell.space = static_cast<std::uint16_t>(grid >> 8U);
    cell.layer = static_cast<std::uint8_t>(grid);
    return cell;
}

} // namespace

Bytes key(Kind kind) { return {static_cast<std::byte>(kind)}; }

Bytes key(Kind kind, std::uint64_t number) {
    Bytes bytes = key(kind);
    append_big_endian(bytes, number, 8);
    return bytes;
}

Bytes key(Kind kind, const Key &cell) {
    Bytes bytes = key(kind);
    append_big_endian(bytes, (std::uint32_t{cell.space} << 16U) | (std::uint32_t{cell.layer} << 8U) | cell.lod, 4);
    for (const std::int32_t coordinate : {cell.z, cell.y, cell.x})
        append_big_endian(bytes, static_cast<std::uint32_t>(coordinate) ^ sign_bit, 4);
    return bytes;
}

Bytes key(Kind kind, std::string_view name) {
    Bytes bytes = key(kind);
    for (const char letter : name) bytes.push_back(static_cast<std::byte>(letter));
    return bytes;
}

std::uint64_t number_in(ByteView key) {
    expect(key.size() == 9, "its key is wrong");
    return big_endian(key.subspan(1));
}

Key cell_in(ByteView key) {
    expect(key.size() == 17 && big_endian(key.subspan(4, 1)) < OWS_MAX_LODS, "its key is wrong");
    const auto coordinate = [&](std::size_t at) {
        return static_cast<std::int32_t>(big_endian(key.subspan(at, 4)) ^ sign_bit);
    };
    return {coordinate(13),
            coordinate(9),
            coordinate(5),
            static_cast<std::uint16_t>(big_endian(key.subspan(1, 2))),
            std::to_integer<std::uint8_t>(key[3]),
            std::to_integer<std::uint8_t>(key[4])};
}

std::string_view name_in(ByteView key) { return {reinterpret_cast<const char *>(key.data()) + 1, key.size() - 1}; }

Bytes encode(const Head &head) {
    const Summary &all = head.summary;
    FieldWriter fields;
    fields.text(all.world_name);
    for (const std::uint64_t number :
         {head.identity, all.frame, static_cast<std::uint64_t>(all.written_s), all.next_id, head.next_number,
          head.layers, head.spaces, all.chunks, all.entities, all.overrides, all.records, all.stack, head.known_damage})
        fields.number(number);
    for (std::size_t layer = 0; layer < head.layers; ++layer) fields.number(all.used_layers[layer] ? 1 : 0);
    fields.number(all.destroyed_stamp);
    return fields.take();
}

Head decode_head(ByteView value) {
    FieldReader fields(value);
    Head head;
    Summary &all = head.summary;
    all.world_name = checked_name(fields.text());
    head.identity = fields.number();
    all.frame = fields.number();
    all.written_s = static_cast<std::int64_t>(fields.number());
    all.next_id = fields.number();
    head.next_number = fields.up_to<std::uint64_t>(most_number);
    head.layers = fields.up_to<std::uint64_t>(OWS_MAX_LAYERS, "it has more than 255 layers");
    head.spaces = fields.up_to<std::uint64_t>(OWS_MAX_SPACES, "it has more than 65,535 spaces");
    for (std::uint64_t *number :
         {&all.chunks, &all.entities, &all.overrides, &all.records, &all.stack, &head.known_damage})
        *number = fields.number();
    for (std::size_t layer = 0; layer < head.layers; ++layer) all.used_layers[layer] = fields.number() != 0;
    if (!fields.rest().empty()) all.destroyed_stamp = fields.number();
    return head;
}

// Slots and times are differences from the cell before, so that a regular brick compresses to almost nothing.
Bytes encode(const SavedBrick &brick) {
    FieldWriter fields;
    fields.number(brick.number);
    fields.number((brick.shape.bits(0) > 0 ? 1 : 0) | (brick.shape.bits(1) > 0 ? 2 : 0) |
                  (brick.shape.bits(2) > 0 ? 4 : 0));
    fields.number(brick.cells.size());
    std::uint32_t next_slot = 0;
    std::uint64_t time_s = 0;
    for (const SavedCell &cell : brick.cells) {
        fields.number(cell.slot - std::exchange(next_slot, cell.slot + 1U));
        const auto written_s = static_cast<std::uint64_t>(cell.written_s);
        fields.signed_number(static_cast<std::int64_t>(written_s - std::exchange(time_s, written_s)));
        fields.number((std::uint64_t{cell.entity_count} << 2U) | static_cast<std::uint8_t>(cell.chunk));
        if (cell.entity_count > 0) fields.number(cell.entity_bytes);
        if (cell.chunk == SavedCell::Chunk::none) continue;
        for (const std::uint32_t number : {cell.size, std::uint32_t{cell.asset_count}, cell.generator_version})
            fields.number(number);
        fields.number(cell.base);
    }
    fields.number(brick.stamp);
    return fields.take();
}

SavedBrick decode_brick(const Key &brick_key, ByteView value) {
    FieldReader fields(value);
    SavedBrick brick{brick_key, {}};
    brick.number = fields.up_to<std::uint64_t>(most_number);
    const auto axes = fields.up_to<unsigned>(7);
    brick.shape = BrickShape(Vec3{(axes & 1U) * 1.0, (axes & 2U) * 1.0, (axes & 4U) * 1.0});
    brick.cells.resize(fields.up_to<std::size_t>(brick_cells));
    std::uint32_t next_slot = 0;
    std::uint64_t time_s = 0;
    for (SavedCell &cell : brick.cells) {
        next_slot += fields.up_to<std::uint8_t>();
        expect(next_slot < (axes != 0 ? brick_cells : 1), "a cell lies outside its brick");
        cell.slot = static_cast<std::uint8_t>(next_slot++);
        time_s += static_cast<std::uint64_t>(fields.signed_number());
        cell.written_s = static_cast<std::int64_t>(time_s);
        const auto state = fields.up_to<std::uint32_t>();
        expect((state & 3U) != 3, "a cell's state is wrong");
        cell.chunk = static_cast<SavedCell::Chunk>(state & 3U);
        cell.entity_count = state >> 2U;
        if (cell.entity_count > 0) cell.entity_bytes = fields.number();
        if (cell.chunk == SavedCell::Chunk::none) continue;
        cell.size = fields.up_to<std::uint32_t>(OWS_MAX_SAVED_BYTES, too_large);
        cell.asset_count =
            fields.up_to<std::uint16_t>(format::max_chunk_assets, "a chunk needs more than 65,535 assets");
        cell.generator_version = fields.up_to<std::uint32_t>();
        cell.base = fields.number();
    }
    if (!fields.rest().empty()) brick.stamp = fields.number();
    return brick;
}

Bytes encode(const Group &group) {
    FieldWriter fields;
    fields.number(group.number);
    fields.number(group.members.size());
    Group::Member last{0, 0};
    for (const Group::Member &member : group.members) {
        fields.number(member.slot - last.slot);
        fields.signed_number(static_cast<std::int64_t>(member.id - last.id));
        last = member;
    }
    return fields.take();
}

Group decode_group(ByteView value) {
    FieldReader fields(value);
    Group group;
    group.number = fields.up_to<std::uint64_t>(most_number);
    group.members.resize(fields.up_to<std::size_t>(std::min(value.size() / 2, Group::most_members),
                                                   "16 cells have more than 6 million entities"));
    Group::Member last{0, 0};
    for (Group::Member &member : group.members) {
        member.slot = static_cast<std::uint8_t>(last.slot + fields.up_to<std::uint8_t>());
        member.id = last.id + static_cast<std::uint64_t>(fields.signed_number());
        expect(last < member && member.id != 0 && member.id >> 62U < 3, "an entity's id is wrong");
        last = member;
    }
    return group;
}

Bytes encode(const Homes &homes) {
    FieldWriter fields;
    fields.number(homes.size());
    std::uint64_t next = 0;
    for (const EntityHome &home : homes) {
        const std::uint64_t gap = (home.id & 127U) - std::exchange(next, (home.id & 127U) + 1);
        fields.number((gap << 3U) | (home.is_destroyed ? destroyed : 0) | (home.cell ? has_cell : 0) |
                      (home.origin ? has_origin : 0));
        fields.number(home.is_destroyed ? static_cast<std::uint64_t>(home.destroyed_s) : home.body_bytes);
        if (home.cell) write_cell(fields, *home.cell);
        if (home.origin) write_cell(fields, *home.origin);
    }
    for (const EntityHome &home : homes) {
        if (home.origin) fields.number(home.base);
    }
    return fields.take();
}

Homes decode_homes(std::uint64_t bucket, ByteView value) {
    FieldReader fields(value);
    Homes homes(fields.up_to<std::size_t>(128));
    std::uint64_t next = 0;
    for (EntityHome &home : homes) {
        const auto flags = fields.up_to<std::uint16_t>();
        next += flags >> 3U;
        expect(next < 128 && (flags & (destroyed | has_cell)) != 0, "an entity's home is wrong");
        home.id = (bucket << 7U) | next++;
        home.is_destroyed = (flags & destroyed) != 0;
        if (home.is_destroyed) home.destroyed_s = static_cast<std::int64_t>(fields.number());
        if (!home.is_destroyed) home.body_bytes = fields.up_to<std::uint32_t>(OWS_MAX_SAVED_BYTES, too_large);
        if ((flags & has_cell) != 0) home.cell = read_cell(fields);
        if ((flags & has_origin) != 0) home.origin = read_cell(fields);
    }
    if (fields.rest().empty()) return homes;
    for (EntityHome &home : homes) {
        if (home.origin) home.base = fields.up_to<std::uint32_t>();
    }
    return homes;
}

Bytes encode(const Record &record) {
    FieldWriter fields;
    fields.number(record.number);
    record.number != 0 ? fields.number(record.size) : fields.bytes(record.bytes);
    return fields.take();
}

Record decode_record(ByteView value) {
    FieldReader fields(value);
    const auto number = fields.up_to<std::uint64_t>(most_number);
    if (number != 0) return {number, fields.up_to<std::uint32_t>(OWS_MAX_SAVED_BYTES, too_large)};
    const ByteView bytes = fields.bytes();
    return {0, static_cast<std::uint32_t>(bytes.size()), {bytes.begin(), bytes.end()}};
}

} // namespace ows::save::entry
