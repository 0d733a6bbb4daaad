#pragma once

#include "features/subscriptions/topic.hpp"
#include "format/packet_bodies.hpp"
#include "pack/schema.hpp"

namespace ows::subscriptions {

// One packet as it is being made: its bytes, and the list that tells the server's host what they say.
class Outbox {
public:
    explicit Outbox(const pack::Schema &schema) noexcept : schema_(schema) {}

    void begin(Subscriber &subscriber);
    [[nodiscard]] std::size_t size() const noexcept { return writer_.size(); }
    // What is added from now on must keep the packet within this, unless it is the first thing in it.
    void set_limit(std::size_t bytes) noexcept { limit_ = bytes; }

    void add_layers();
    // These give false, and add nothing of their own, if it does not fit.
    bool add(const packet::Message &message, std::uint32_t change_kind, std::uint32_t flags = 0);
    bool add(std::span<const ows_move> moves);
    // An entity that the client has is in another cell now.
    bool add_crossing(const Key &cell, const ows_move &move);

    [[nodiscard]] ows_packet finish();
    [[nodiscard]] std::size_t bytes() const noexcept { return writer_.bytes() + bytes_of(changes_); }

private:
    bool write(const packet::Message &message, std::size_t spare_bytes = 0);
    bool name_space(std::uint16_t space);

    const pack::Schema &schema_;
    Subscriber *subscriber_ = nullptr;
    packet::Writer writer_;
    std::vector<ows_change> changes_;
    std::size_t limit_ = 0;
};

} // namespace ows::subscriptions
