#pragma once

// The bytes that a server sends a client, as docs/packet-format.md describes them: a header, moves, and messages.

#include "format/fields.hpp"
#include "grid/key.hpp"

#include <owstream/clients.h>

namespace ows::packet {

using format::Bytes;
using format::ByteView;

constexpr std::size_t header_bytes = 16;

enum class Kind : std::uint8_t {
    layers,      // It begins a subscription.
    space,       // `number` is the space, and the body its name.
    absent,      // These four have a cell.
    chunk,       // With a body, and so is the next.
    tiles,       //
    leave,       //
    entity,      // These four have the entity's id as `number`. The first two have a cell, and the first a body.
    entity_cell, // The entity is in this cell now.
    entity_leave,
    entity_destroyed
};

struct Message {
    Kind kind = Kind::layers;
    Key cell{};
    std::uint64_t number = 0;
    ByteView body{};
};

// Makes one packet after another in the same memory.
class Writer {
public:
    void begin();
    [[nodiscard]] bool empty() const noexcept { return size() == header_bytes; }
    [[nodiscard]] std::size_t size() const noexcept {
        return header_bytes + (move_count_ * sizeof(ows_move)) + messages_.view().size();
    }

    // Adds it if the packet then has no more than `most_bytes`.
    bool add(const Message &message, std::size_t most_bytes);
    void add(std::span<const ows_move> moves);

    [[nodiscard]] std::span<const ows_move> moves() const noexcept;
    // Valid until the next `begin`.
    [[nodiscard]] ByteView finish(std::uint32_t sequence);
    [[nodiscard]] std::size_t bytes() const noexcept { return packet_.capacity() + messages_.capacity(); }

private:
    void make_room(std::size_t bytes);

    Bytes packet_; // It never shrinks, since growing would fill it with zeros again.
    std::size_t move_count_ = 0;
    format::FieldWriter messages_;
    Key last_cell_{};
};

// Each member throws Malformed for bytes that break the format.
class Reader {
public:
    explicit Reader(ByteView packet);

    [[nodiscard]] std::uint32_t sequence() const noexcept { return sequence_; }
    [[nodiscard]] std::size_t move_count() const noexcept { return moves_.size() / sizeof(ows_move); }
    [[nodiscard]] ows_move move(std::size_t index) const;
    // False at the end.
    bool next(Message &message);

private:
    void read_cell(bool has_grid);

    std::uint32_t sequence_ = 0;
    ByteView moves_;
    format::FieldReader messages_{{}};
    Key last_cell_{};
};

// A subscription's first packet is number 0, and no later one is.
[[nodiscard]] constexpr std::uint32_t sequence_after(std::uint32_t sequence) noexcept {
    return sequence == UINT32_MAX ? 1 : sequence + 1;
}

} // namespace ows::packet
