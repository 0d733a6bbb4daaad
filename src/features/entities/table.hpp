#pragma once

#include "base/flat_map.hpp"
#include "features/entities/looks.hpp"
#include "features/entities/record_pages.hpp"
#include "interest/bricks.hpp"
#include "io/payload.hpp"

namespace ows::entities {

struct Change;

// The cell of an entity that is known only by its id.
constexpr Key nowhere{0, 0, 0, 0, asset_layer, 0};

// An entity in memory: one that is active, on its way in or out, or changed and not yet saved.
struct Record {
    std::uint64_t id = 0; // 0 in a free slot.
    Key cell{};
    Vec3 position{};
    Change *change = nullptr;  // Its newest, until that is durable.
    Key stored_cell = nowhere; // Where its chunk or the save has it, once all its changes are durable.
    std::uint32_t waits = 0;   // For cells that may have an older version to be looked through, or for a server.
    bool has_row = false;      // The save has its body, or a change does.
    bool has_changed = false;  // Since it was loaded.
    bool is_adrift = false;    // It has moved, in a layer that saves positions seldom, and no change says so yet.
    bool is_listed_adrift = false;
    bool is_reverted = false; // While it is also destroyed, a chunk that has it brings it back.
    bool told = false;        // The host has seen it appear, and not disappear.
    bool destroyed = false;
    bool queued = false;     // To be looked at for an event.
    bool leaving = false;    // In a disappearance that is not over.
    bool is_foreign = false; // In a world that has zones: this server may not change it.
    bool owns_payload = false;
    bool counts_as_unsaved = false; // Its own payload was made for a change that is not saved yet.
    bool is_from_chunk = false;     // All of it, but perhaps its bytes, is as the chunk of `stored_cell` had it.
    // Play has changed only its bytes. If it is also reverted, the chunk that brings it back leaves it those.
    bool is_data_only = false;
    std::uint16_t mounts = 0; // The table's count when it was added.
    std::uint32_t size = 0;
    const std::byte *data = nullptr;
    io::Payload *payload = nullptr; // A reference to what holds `data`: its cell's, or one of its own.
    Look *look = nullptr;
    std::array<float, 6> bounds{};
    float distance = 0;
    Slot previous = no_slot, next = no_slot;               // In its cell.
    bool is_kept = false;                                  // In the list of those to be let go of.
    bool is_missing = false;                               // It is foreign, and its cell no longer has it.
    bool has_untold_edit = false, has_untold_move = false; // By a server.

    [[nodiscard]] bool is_unsaved() const noexcept { return change != nullptr || is_adrift; }
    // True if whichever chunk has it is to bring it back.
    [[nodiscard]] bool awaits_chunk() const noexcept { return destroyed && is_reverted; }
    // True if it follows its chunk, in all or in all but its bytes.
    [[nodiscard]] bool is_pristine() const noexcept { return !destroyed && !has_row && !is_adrift; }
    // Its bytes, if it is data-only.
    [[nodiscard]] std::optional<std::span<const std::byte>> own_data() const noexcept {
        return is_data_only ? std::optional(std::span(data, size)) : std::nullopt;
    }
    [[nodiscard]] bool is_same_as(const View &view) const noexcept {
        return position == view.position && bounds == view.bounds && distance == view.distance &&
               look->type == view.type && std::ranges::equal(look->given, view.assets) &&
               std::ranges::equal(std::span(data, size), view.data);
    }
    // From its appearance until its disappearance is over.
    [[nodiscard]] bool is_with_host() const noexcept { return told || leaving; }
    // True while the host has it, or is still to hear of it.
    [[nodiscard]] bool is_in_events() const noexcept { return is_with_host() || queued; }
};

// A cell that is resident or has records.
struct Home {
    Slot first = no_slot;
    ChunkId shown = no_id;
    pack::Location where{}; // Of the chunk in the payload that is shown.
    bool is_told = false;   // The host has had its load.
    bool needs_are_stale = false;
    bool is_touched = false; // It is shown, and its payload has an entity that is not shown from there.
};

// The records, by id and by cell.
class Table {
public:
    [[nodiscard]] Slot find(std::uint64_t id) const noexcept {
        return slots_.find(id, [&](Slot slot) { return records_[slot].id == id; });
    }
    [[nodiscard]] Record &operator[](Slot slot) noexcept { return records_[slot]; }
    [[nodiscard]] const Record &operator[](Slot slot) const noexcept { return records_[slot]; }
    [[nodiscard]] Slot slot_limit() const noexcept { return records_.slot_limit(); }

    Slot add(std::uint64_t id, const Key &cell) {
        const Slot slot = records_.take();
        slots_.insert(id, slot);
        records_[slot].id = id;
        records_[slot].mounts = mounts_;
        link(slot, cell);
        return slot;
    }

    void note_mount() noexcept {
        if (++mounts_ != 0) return;
        for (Slot slot = 0; slot < slot_limit(); ++slot) records_[slot].mounts = 0;
        mounts_ = 1;
    }
    // If so, the packs may have it in another cell by now.
    [[nodiscard]] bool predates_mount(const Record &record) const noexcept { return record.mounts != mounts_; }

    // It must hold no payload and no look.
    void remove(Slot slot) {
        unlink(slot);
        slots_.erase(records_[slot].id, slot);
        records_.give(slot);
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
        return found != nullptr && found->shown != no_id;
    }
    void set_shown(const Key &cell, ChunkId id, const pack::Location &where = {}) {
        Home &found = homes_[cell];
        found.shown = id;
        found.where = where;
        found.is_touched = false;
        drop_if_bare(cell);
    }
    void touch(const Key &cell) noexcept {
        if (Home *found = home(cell); found != nullptr && found->shown != no_id) found->is_touched = true;
    }
    [[nodiscard]] std::vector<Key> touched_cells() const {
        return cells_where([this](const Key &cell) { return home(cell)->is_touched; });
    }
    // Of those that are resident or have records, in order.
    template <class Holds>
    [[nodiscard]] std::vector<Key> cells_where(Holds &&holds) const {
        std::vector<Key> cells;
        homes_.for_each([&](const Key &cell, const Home &) {
            if (holds(cell)) cells.push_back(cell);
        });
        std::sort(cells.begin(), cells.end());
        return cells;
    }

    // Calls visit(slot), which must not add, move or remove a record.
    template <class Visit>
    void for_each_in(const Key &cell, Visit &&visit) const {
        const Home *found = home(cell);
        for (Slot slot = found != nullptr ? found->first : no_slot; slot != no_slot; slot = records_[slot].next)
            visit(slot);
    }

    [[nodiscard]] std::size_t bytes() const noexcept { return records_.bytes() + slots_.bytes() + homes_.bytes(); }
    [[nodiscard]] std::size_t free_bytes() const noexcept { return records_.free_bytes(); }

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
        if (found.first == no_slot && found.shown == no_id) homes_.erase(cell);
    }

    RecordPages<Record> records_;
    IdIndex slots_;
    FlatMap<Key, Home, KeyHash> homes_;
    std::uint16_t mounts_ = 0;
};

} // namespace ows::entities
