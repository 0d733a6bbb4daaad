#include "features/subscriptions/entity_news.hpp"

namespace ows::subscriptions {

using entities::Record;
using entities::Slot;

// The edits go first, so that an entity that has moved is known to be active, or not.
void EntityNews::catch_up() {
    stamp_ = topics_.next_stamp();
    followed_.grow_to(table_.slot_limit());
    records_.edits().drain(table_.slot_limit(), [this](Slot slot) { take_edit(slot); });
    std::span<const Slot> coming = records_.moves().waiting();
    records_.moves().drain(0, [&](Slot slot) {
        expect_moves(coming);
        coming = coming.subspan(1);
        take_move(slot);
    });
    for (Topic *topic : touched_) pass_on(*topic);
    touched_.clear();
}

inline void EntityNews::expect_moves(std::span<const Slot> coming) const noexcept {
    constexpr std::size_t lead = 16;
    if (coming.size() <= 2 * lead) return;
    prefetch(&table_[coming[2 * lead]].cell);
    prefetch(&table_[coming[2 * lead]].position[2]);
    prefetch(&followed_[coming[2 * lead]]);
    const Followed &followed = followed_[coming[lead]];
    if (followed.logged_in != nullptr) followed.logged_in->moves.expect(followed.log_place);
}

void EntityNews::take_edit(Slot slot) {
    const Record &record = table_[slot];
    Followed &followed = followed_[slot];
    const bool is_same = followed.id == record.id;
    if (followed.id != 0 && !(is_same && is_active(record) && followed.cell == record.cell))
        depart(slot, is_same && record.destroyed && !record.is_reverted);
    followed.id = is_active(record) ? record.id : 0;
    if (followed.id == 0) return;
    // A client that lacks an entity has revision 0 of it.
    revisions_ = std::max(revisions_ + 1, 1U);
    followed.revision = revisions_;
    arrive(slot);
    // The log must not go on to give an older position.
    if (followed.logged_in != nullptr) take_move(slot);
}

void EntityNews::take_move(Slot slot) {
    const Record &record = table_[slot];
    Followed &followed = followed_[slot];
    if (followed.id == 0) return;
    if (followed.cell != record.cell) return cross(slot);
    if (followed.logged_in == nullptr || !followed.logged_in->moves.has(followed.log_place, slot)) {
        Topic *topic = followed.logged_in = topics_.topic_of(record.cell);
        if (topic == nullptr) return;
        followed.log_place = topic->moves.add(slot, record.id, topic->shape.slot_of(record.cell));
    }
    followed.logged_in->moves.note(followed.log_place, record.position, stamp_);
    touch(*followed.logged_in);
}

void EntityNews::depart(Slot slot, bool is_destroyed) {
    Followed &followed = followed_[slot];
    followed.logged_in = nullptr;
    Topic *topic = topics_.topic_of(followed.cell);
    if (topic == nullptr) return;
    if (topic->moves.has(followed.log_place, slot)) {
        touch(*topic);
        if (const Slot other = topic->moves.remove(followed.log_place); other != no_id)
            followed_[other].log_place = followed.log_place;
    }
    for (const Share *share : topic->shares) {
        if (share->seen.has(topic->shape.slot_of(followed.cell)))
            share->subscriber->note_departure(followed.id, is_destroyed);
    }
}

void EntityNews::arrive(Slot slot) {
    const Key &cell = followed_[slot].cell = table_[slot].cell;
    if (Topic *topic = topics_.topic_of(cell)) {
        touch(*topic);
        topic->arrivals.add(topic->shape.slot_of(cell));
    }
}

// A client that has all of the cell that it has left has it too, and need not look through the new one.
void EntityNews::cross(Slot slot) {
    const Key left = followed_[slot].cell, &cell = table_[slot].cell;
    depart(slot, false);
    Topic *topic = topics_.topic_of(cell);
    if (topic == nullptr || topic != topics_.topic_of(left) || topic->arrivals.has(topic->shape.slot_of(left)))
        return arrive(slot);
    followed_[slot].cell = cell;
    const std::uint32_t from = topic->shape.slot_of(left), to = topic->shape.slot_of(cell);
    for (Share *share : topic->shares) {
        if (!share->seen.has(to) || (share->seen.has(from) && !share->whole.has(from))) continue;
        share->whole.add(to);
        share->subscriber->list_if_pending(*share);
    }
}

inline void EntityNews::touch(Topic &topic) {
    if (topic.is_touched) return;
    touched_.push_back(&topic);
    topic.is_touched = true;
}

void EntityNews::pass_on(Topic &topic) {
    const auto is_behind = [](const Share *share) { return share->stale.any(); };
    if (topic.moves.is_mostly_old() && std::ranges::none_of(topic.shares, is_behind))
        topic.moves.forget_before(stamp_,
                                  [this](Slot slot, std::uint32_t place) { followed_[slot].log_place = place; });
    const Mask moved = topic.moves.end_changes(), arrivals = std::exchange(topic.arrivals, {});
    for (Share *share : topic.shares) {
        share->add_stale(moved & share->seen, stamp_ - 1);
        share->whole |= arrivals & share->seen;
        share->subscriber->list_if_pending(*share);
    }
    topic.is_touched = false;
    topics_.recount(topic);
}

void EntityNews::note_unseen(const Share &share, const Mask &cells) const {
    if (share.subscriber->entities.size() == 0) return;
    cells.for_each([&](std::uint32_t slot) {
        for_each_in(share.topic->cell_at(slot),
                    [&](const Record &record, std::uint32_t) { share.subscriber->note_departure(record.id, false); });
    });
}

const Record *EntityNews::find(std::uint64_t id) const noexcept {
    const Slot slot = table_.find(id);
    return slot != entities::no_slot && is_active(table_[slot]) ? &table_[slot] : nullptr;
}

} // namespace ows::subscriptions
