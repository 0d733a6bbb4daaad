#pragma once

#include "base/flat_map.hpp"
#include "content/generator.hpp"
#include "format/packet_bodies.hpp"
#include "pack/schema.hpp"

#include <mutex>

namespace ows::replica {

// The cells that a server has sent and not taken back, with their chunks as they came. It is to a client's world what
// a pack is to any other.
class Inbox final : public content::Feed {
public:
    using Body = std::shared_ptr<const format::Bytes>; // Of a message of a chunk, which has been parsed once.

    explicit Inbox(const pack::Schema &schema) noexcept : schema_(schema) {}

    // ---- For the update thread.
    // A null body makes the cell absent.
    void put(const Key &cell, Body body);
    void remove(const Key &cell);
    void clear();
    [[nodiscard]] Known known(const Key &brick_key) const noexcept override;
    [[nodiscard]] std::size_t bytes() const noexcept { return bricks_.bytes() + bodies_.bytes() + body_bytes_; }

    // ---- For any thread.
    // Null unless it has a chunk.
    [[nodiscard]] Body find(const Key &cell) const;
    [[nodiscard]] std::shared_ptr<const content::LooseChunk> make(const Key &key, const content::Commission &) override;
    // The chunk of a body, with the assets that this world has. Throws Malformed.
    [[nodiscard]] content::LooseChunk decode(const Key &cell, format::ByteView body, format::Decoder &decoder) const;

private:
    void set_body(const Key &cell, Body body);

    const pack::Schema &schema_;
    FlatMap<Key, Known, KeyHash> bricks_;
    mutable std::mutex bodies_mutex_;
    FlatMap<Key, Body, KeyHash> bodies_;
    std::size_t body_bytes_ = 0;
};

} // namespace ows::replica
