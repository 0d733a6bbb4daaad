#include "content/slots.hpp"

namespace ows::content {

// The pool frees the bytes.
Slots::~Slots() {
    for (const std::unique_ptr<BrickSlots> &brick : slots_) {
        for (std::uint32_t slot = 0; brick != nullptr && slot < brick_cells; ++slot) {
            const Key key = brick->shape.cell_at(brick->key, slot);
            trash_.dispose(key, brick->current[slot].prepared);
            if (brick->next != nullptr) trash_.dispose(key, (*brick->next)[slot].prepared);
        }
    }
}

BrickSlots &Slots::open(BrickId id) {
    if (id >= slots_.size()) slots_.resize(std::size_t{id} + 1);
    if (slots_[id] == nullptr) {
        slots_[id] = recycler_.take();
        slots_[id]->key = bricks_[id].key;
        slots_[id]->shape = bricks_[id].shape;
        ++open_count_;
    }
    return *slots_[id];
}

void Slots::swap_bases(BrickId id, pack::DeltaBases &bases) noexcept {
    bases_bytes_ = bases_bytes_ + bases.bytes() - slots_[id]->bases.bytes();
    std::swap(slots_[id]->bases, bases);
}

void Slots::forget(BrickId id) {
    keep_failures(id, {});
    index_failures_.erase(id);
    if (find(id) == nullptr) return;
    next_count_ -= std::exchange(slots_[id]->next, nullptr) != nullptr ? 1 : 0;
    bases_bytes_ -= std::exchange(slots_[id]->bases, {}).bytes();
    --open_count_;
    recycler_.give(std::move(slots_[id]));
}

void Slots::outdate(BrickId id, const Mask &cells) {
    if (find(id) != nullptr) slots_[id]->stale |= cells & slots_[id]->told;
}

void Slots::discard(BrickId id, const Mask &cells) {
    BrickSlots &brick = *slots_[id];
    (cells - brick.told).for_each([&](std::uint32_t slot) {
        trash_.add(brick.shape.cell_at(brick.key, slot), brick.current[slot]);
    });
    ((cells & brick.told) - brick.stale).for_each([&](std::uint32_t slot) { drop_shown(chunk_id(id, slot)); });
    if (brick.next == nullptr) return;
    (cells & brick.stale).for_each([&](std::uint32_t slot) {
        trash_.add(brick.shape.cell_at(brick.key, slot), (*brick.next)[slot]);
    });
}

void Slots::put(ChunkId id, const Version &version) {
    BrickSlots &brick = *slots_[brick_of(id)];
    if (brick.next == nullptr && brick.stale.has(slot_of(id))) {
        brick.next = std::make_unique<BrickSlots::Versions>();
        ++next_count_;
    }
    (brick.stale.has(slot_of(id)) ? *brick.next : brick.current)[slot_of(id)] = version;
}

void Slots::drop_shown(ChunkId id) {
    io::Payload *&payload = slots_[brick_of(id)]->current[slot_of(id)].payload;
    if (payload == nullptr) return;
    count_resident(*slots_[brick_of(id)], -std::int64_t{payload->size});
    trash_.destroy({}, {std::exchange(payload, nullptr), nullptr});
}

void Slots::expect(BrickId id, const Mask &cells) const noexcept {
    if (const BrickSlots *brick = find(id))
        cells.for_each([brick](std::uint32_t slot) { prefetch(brick->current[slot].payload); });
}

void Slots::keep_failures(BrickId id, const Mask &cells) {
    for (auto entry = failures_.lower_bound(chunk_id(id, 0)); entry != failures_.end() && brick_of(entry->first) == id;)
        entry = cells.has(slot_of(entry->first)) ? std::next(entry) : failures_.erase(entry);
}

const std::string &Slots::failure(ChunkId id) const noexcept {
    static const std::string none;
    if (const auto own = failures_.find(id); own != failures_.end()) return own->second;
    const auto of_index = index_failures_.find(brick_of(id));
    return of_index != index_failures_.end() ? of_index->second : none;
}

std::size_t Slots::bytes() const noexcept {
    constexpr std::size_t failure_bytes = 256;
    return recycler_.bytes() + (next_count_ * sizeof(BrickSlots::Versions)) + bytes_of(slots_) + bases_bytes_ +
           ((failures_.size() + index_failures_.size()) * failure_bytes);
}

} // namespace ows::content
