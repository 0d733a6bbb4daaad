#pragma once

// The entries of a save's index, as docs/save-format.md describes them. Each decoder throws format::Malformed.

#include "save/name_entries.hpp"

namespace ows::save::entry {

// The first byte of a key.
enum class Kind : char {
    brick = 'b',
    homes = 'e',
    group = 'g',
    head = 'h',
    layer = 'l',
    record = 'r',
    space = 's',
    over_changed = 'u',
    entity_over_changed = 'v'
};

// Numbers are big-endian, so that keys sort as they do.
[[nodiscard]] format::Bytes key(Kind kind);
[[nodiscard]] format::Bytes key(Kind kind, std::uint64_t number);
[[nodiscard]] format::Bytes key(Kind kind, const Key &cell);
[[nodiscard]] format::Bytes key(Kind kind, std::string_view name);
[[nodiscard]] inline format::Bytes head_key() { return key(Kind::head, std::uint64_t{0}); }
[[nodiscard]] std::uint64_t number_in(format::ByteView key);
[[nodiscard]] Key cell_in(format::ByteView key);
[[nodiscard]] std::string_view name_in(format::ByteView key);

struct Head {
    Summary summary{};
    std::uint64_t identity = 0;    // Random, and new in each copy of the save that the library makes.
    std::uint64_t next_number = 1; // For a brick, a group or a record.
    std::uint64_t layers = 0, spaces = 0;
    std::uint64_t known_damage = 0; // The things that were damaged already when the file was made.
};
[[nodiscard]] format::Bytes encode(const Head &head);
[[nodiscard]] Head decode_head(format::ByteView value);

[[nodiscard]] format::Bytes encode(const SavedBrick &brick);
[[nodiscard]] SavedBrick decode_brick(const Key &brick_key, format::ByteView value);

// The saved entities of 16 neighbouring slots of a brick. Their positions are one row, in the same order.
struct Group {
    static constexpr std::uint32_t slots = 16;
    static constexpr std::size_t most_members = 6000000;
    struct Member {
        std::uint8_t slot; // In the brick.
        std::uint64_t id;

        auto operator<=>(const Member &) const = default;
    };

    // A group is named by its first cell.
    [[nodiscard]] static Key key_of(const Key &cell, const BrickShape &shape) noexcept {
        return shape.cell_at(shape.brick_of(cell), shape.slot_of(cell) / slots * slots);
    }

    std::uint64_t number = 0;
    std::vector<Member> members; // Sorted.
};
[[nodiscard]] format::Bytes encode(const Group &group);
[[nodiscard]] Group decode_group(format::ByteView value);

// The homes of the ids that differ only in their lowest seven bits, sorted.
using Homes = std::vector<EntityHome>;
constexpr std::uint64_t bucket_of(std::uint64_t id) noexcept { return id >> 7U; }
[[nodiscard]] format::Bytes encode(const Homes &homes);
[[nodiscard]] Homes decode_homes(std::uint64_t bucket, format::ByteView value);

struct Record {
    static constexpr std::size_t most_inline_bytes = 64;

    std::uint64_t number = 0; // 0 for one whose bytes are here.
    std::uint32_t size = 0;
    format::Bytes bytes{};
};
[[nodiscard]] format::Bytes encode(const Record &record);
[[nodiscard]] Record decode_record(format::ByteView value);

} // namespace ows::save::entry
