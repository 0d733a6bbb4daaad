#pragma once

#include "base/flat_map.hpp"
#include "core/cell.hpp"
#include "features/entities/looks.hpp"
#include "runtime/payload.hpp"

namespace ows::entities {

using Slot = std::uint32_t;
constexpr Slot no_slot = 0xFFFFFFFF;

// An entity in memory: one that is active, on its way in or out, or changed and not yet saved.
struct Record {
    std::uint64_t id = 0; // 0 in a free slot.
    Key cell{};
    Vec3 position{};
    std::uint64_t revision = 0; // Of its last change; 0 once that is saved.
    bool told = false;          // The host has seen it appear, and not disappear.
    bool destroyed = false;
    bool queued = false;  // To be looked at for an event.
    bool leaving = false; // In a disappearance that is not over.
    bool owns_payload = false;
    bool counts_as_unsaved = false; // Its own payload was made for a change that is not saved yet.
    std::uint32_t size = 0;
    const std::byte *data = nullptr;
    runtime::Payload *payload = nullptr; // A reference to what holds `data`: its cell's, or one of its own.
    Look *look = nullptr;
    std::array<float, 6> bounds{};
    Slot previous = no_slot, next = no_slot; // In its cell.
};

// A cell that is resident or has records.
struct Home {
    Slot first = no_slot;
    core::ChunkId shown = core::no_id;
    bool needs_are_stale = false;
};

// The records, by id and by cell.
class Table {
public:
    [[nodiscard]] Slot find(std::uint64_t id) const noexcept {
        const Slot *slot = slots_.find(id);
        return slot != nullptr ? *slot : no_slot;
    }
    // Adding a record moves the others.
    [[nodiscard]] Record &operator[](Slot slot) noexcept { return records_[slot]; }
    [[nodiscard]] const Record &operator[](Slot slot) const noexcept { return records_[slot]; }
    [[nodiscard]] Slot slot_limit() const noexcept { return static_cast<Slot>(records_.size()); }

    Slot add(std::uint64_t id, const Key &cell) {
        if (free_.empty()) {
            records_.emplace_back();
            free_.push_back(slot_limit() - 1);
        }
        const Slot slot = free_.back();
        slots_[id] = slot;
        free_.pop_back();
        records_[slot].id = id;
        link(slot, cell);
        return slot;
    }

    // It must hold no payload and no look.
    void remove(Slot slot) {
        unlink(slot);
        slots_.erase(records_[slot].id);
        records_[slot] = {};
        free_.push_back(slot);
    }

    void move(Slot slot, const Key &cell) {
        unlink(slot);
        link(slot, cell);
    }

    // Null for none. Any change to the table moves the homes.
    [[nodiscard]] Home *home(const Key &cell) noexcept { return homes_.find(cell); }
    [[nodiscard]] const Home *home(const Key &cell) const noexcept { return homes_.find(cell); }
    [[nodiscard]] bool is_shown(const Key &cell) const noexcept {
        const Home *found = home(cell);
        return found != nullptr && found->shown != core::no_id;
    }
    void set_shown(const Key &cell, core::ChunkId id) {
        homes_[cell].shown = id;
        drop_if_bare(cell);
    }

    // Calls visit(slot), which must not add, move or remove a record.
    template <class Visit>
    void for_each_in(const Key &cell, Visit &&visit) const {
        const Home *found = home(cell);
        for (Slot slot = found != nullptr ? found->first : no_slot; slot != no_slot; slot = records_[slot].next)
            visit(slot);
    }

private:
    void link(Slot slot, const Key &cell) {
        Record &record = records_[slot];
        record.cell = cell;
        record.previous = no_slot;
        record.next = std::exchange(homes_[cell].first, slot);
        if (record.next != no_slot) records_[record.next].previous = slot;
    }
    void unlink(Slot slot) {
        const Record &record = records_[slot];
        if (record.next != no_slot) records_[record.next].previous = record.previous;
        if (record.previous != no_slot) {
            records_[record.previous].next = record.next;
            return;
        }
        homes_.find(record.cell)->first = record.next;
        drop_if_bare(record.cell);
    }
    void drop_if_bare(const Key &cell) noexcept {
        const Home &found = *homes_.find(cell);
        if (found.first == no_slot && found.shown == core::no_id) homes_.erase(cell);
    }

    std::vector<Record> records_;
    std::vector<Slot> free_;
    FlatMap<std::uint64_t, Slot, NumberHash> slots_;
    FlatMap<Key, Home, KeyHash> homes_;
};

} // namespace ows::entities
