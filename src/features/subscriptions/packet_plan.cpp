#include "features/subscriptions/packet_plan.hpp"

namespace ows::subscriptions {
namespace {

using Result = CellSender::Result;

constexpr std::uint32_t whole_share = brick_cells;
// So many of the nearest chunks are compressed ahead of a client, which bounds what a poll costs while it joins.
constexpr std::size_t most_waiting_chunks = 256;

// To the box of cells from `first` to `last`.
double squared_distance(const Vec3 &position, const Key &first, const Key &last, const Vec3 &cell_size) noexcept {
    const Vec3 low{1.0 * first.x, 1.0 * first.y, 1.0 * first.z}, high{last.x + 1.0, last.y + 1.0, last.z + 1.0};
    double sum = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double side = cell_size[axis] * (1U << first.lod);
        const double gap = std::max({(low[axis] * side) - position[axis], position[axis] - (high[axis] * side), 0.0});
        if (side > 0) sum += gap * gap;
    }
    return sum;
}

} // namespace

void PacketPlan::fill(Subscriber &subscriber, const Vec3 &position, std::size_t most_bytes) {
    // Something large has waited for a packet to itself.
    const bool is_starved = std::exchange(subscriber.is_starved, false);
    Walk first{subscriber, position, most_bytes, is_starved ? 0 : most_bytes / 2};
    if (!is_starved) {
        outbox_.set_limit(first.nearest_bytes);
        sender_.send_leaves(subscriber);
        sender_.send_all_moves(subscriber, first.nearest_bytes - std::min(first.nearest_bytes, outbox_.size()));
    }
    if (!walk(first)) {
        subscriber.is_starved = !first.has_advanced;
        return;
    }
    outbox_.set_limit(most_bytes);
    sender_.send_leaves(subscriber);
    Walk second{subscriber, position, most_bytes, 0};
    if (first.has_skipped) walk(second);
}

void PacketPlan::push(const Walk &walk, std::uint32_t share, std::uint32_t slot) {
    const Topic &topic = *walk.subscriber.pending[share]->topic;
    const Key first = topic.cell_at(slot != whole_share ? slot : 0);
    const Key last = slot != whole_share ? first : topic.cell_at(brick_cells - 1);
    queue_.push_back(
        {squared_distance(walk.position, first, last, schema_.layers[first.layer].cell_size), share, slot});
    std::ranges::push_heap(queue_, std::greater{});
}

bool PacketPlan::walk(Walk &walk) {
    const std::vector<Share *> &pending = walk.subscriber.pending;
    queue_.clear();
    for (std::uint32_t place = 0; place < pending.size(); ++place) {
        if (pending[place]->owed().any()) push(walk, place, whole_share);
    }
    while (!queue_.empty()) {
        std::ranges::pop_heap(queue_, std::greater{});
        const Item item = queue_.back();
        queue_.pop_back();
        Share &share = *pending[item.share];
        if (item.slot != whole_share) {
            if (!visit(walk, share, item.slot)) return false;
            continue;
        }
        if (std::exchange(share.round, walk.subscriber.round) != walk.subscriber.round) share.served = {};
        const Mask awaited = share.owed() & share.whole & share.topic->awaited;
        Mask cells = share.owed() - awaited;
        if (walk.waiting_chunks >= most_waiting_chunks && !share.topic->has_entities)
            cells -= share.topic->resident - share.topic->with_body - share.stale;
        walk.waiting_chunks += awaited.count();
        cells.for_each([&](std::uint32_t slot) {
            sender_.expect(share, slot);
            push(walk, item.share, slot);
        });
    }
    ++walk.subscriber.round;
    return true;
}

// False if the packet is full.
bool PacketPlan::visit(Walk &walk, Share &share, std::uint32_t slot) {
    const bool has_had_turn = share.served.has(slot);
    if (has_had_turn && outbox_.size() >= walk.nearest_bytes) {
        walk.has_skipped = true;
        return true;
    }
    outbox_.set_limit(has_had_turn ? walk.nearest_bytes : walk.most_bytes);
    const Result result = sender_.send(share, slot);
    const bool has_sent = result == Result::done || result == Result::partly;
    const bool is_full = result == Result::partly || result == Result::blocked;
    if (has_sent) share.served.add(slot);
    walk.waiting_chunks += result == Result::waiting ? 1 : 0;
    walk.has_advanced = walk.has_advanced || (has_sent && !has_had_turn);
    walk.has_skipped = walk.has_skipped || is_full;
    return has_had_turn || !is_full;
}

} // namespace ows::subscriptions
