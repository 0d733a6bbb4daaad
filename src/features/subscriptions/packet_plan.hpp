#pragma once

#include "features/subscriptions/cell_sender.hpp"

namespace ows::subscriptions {

// Decides what goes into a packet that may not hold all the news.
//
// The first half goes to what has gone, and to the nearest cells. The second goes round: the nearest cells that have
// not had their turn. So a busy neighbourhood stays fresh, and still never keeps a far chunk from coming.
class PacketPlan {
public:
    PacketPlan(const pack::Schema &schema, CellSender &sender, Outbox &outbox) noexcept
        : schema_(schema), sender_(sender), outbox_(outbox) {}

    // `position` is that of the subscriber's observer.
    void fill(Subscriber &subscriber, const Vec3 &position, std::size_t most_bytes);
    [[nodiscard]] std::size_t bytes() const noexcept { return bytes_of(queue_); }

private:
    // A cell, or a whole share whose cells have not been looked at yet.
    struct Item {
        double squared_distance;
        std::uint32_t share; // Its place among the pending.
        std::uint32_t slot;

        friend auto operator<=>(const Item &, const Item &) = default;
    };
    struct Walk {
        Subscriber &subscriber;
        const Vec3 &position;
        std::size_t most_bytes, nearest_bytes;
        std::size_t waiting_chunks = 0;
        bool has_skipped = false;
        bool has_advanced = false; // A cell whose turn it was has got something.
    };

    // False if the packet was full before the round ended.
    bool walk(Walk &walk);
    bool visit(Walk &walk, Share &share, std::uint32_t slot);
    void push(const Walk &walk, std::uint32_t share, std::uint32_t slot);

    const pack::Schema &schema_;
    CellSender &sender_;
    Outbox &outbox_;
    std::vector<Item> queue_; // A heap.
};

} // namespace ows::subscriptions
