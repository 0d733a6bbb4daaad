#pragma once

#include "base/change_list.hpp"
#include "features/entities/map.hpp"
#include "features/entities/unsaved_entities.hpp"
#include "world/feature.hpp"

namespace ows::entities {

// The entities that are in memory: the bytes that each record holds, and when it may be let go of.
class Records {
public:
    using What = UnsavedEntities::What;

    Records(const pack::Schema &schema, const content::Origins &origins, const Map &map, Table &table,
            world::Chunks &chunks, save::Journal &journal, io::Payloads &payloads, residency::Budget &budget)
        : map_(map), table_(table), chunks_(chunks), payloads_(payloads), budget_(budget), looks_(schema),
          stale_(origins, chunks, table), unsaved_(table, stale_, journal, payloads) {}

    [[nodiscard]] Looks &looks() noexcept { return looks_; }
    [[nodiscard]] UnsavedEntities &unsaved() noexcept { return unsaved_; }
    [[nodiscard]] const UnsavedEntities &unsaved() const noexcept { return unsaved_; }
    // Each list has one reader. The first has all that the other two have.
    [[nodiscard]] ChangeList &changes() noexcept { return changes_; }
    [[nodiscard]] ChangeList &moves() noexcept { return moves_; }
    [[nodiscard]] ChangeList &edits() noexcept { return edits_; }
    void note_move(Slot slot) {
        changes_.note(slot);
        moves_.note(slot);
    }
    // More than its position has changed, or it has appeared or disappeared.
    void note_edit(Slot slot) {
        changes_.note(slot);
        edits_.note(slot);
    }
    // The same, for an edit that is to be saved.
    void note_change(Slot slot, What what);

    [[nodiscard]] ows_entity to_host(const Record &record) const noexcept;
    [[nodiscard]] ows_entity to_host(const Key &cell, const View &view);

    // ---- Their bytes.
    void describe(Record &record, const View &view, io::Payload *payload, const std::byte *data);
    // Makes it what the payload of its cell has. It keeps its own bytes if `keeps_data`.
    void take_stored(Record &record, io::Payload &payload, const View &view, bool is_row, bool keeps_data = false);
    // These two take over a copy of the host's bytes, which is null if there are none.
    void take_copy(Record &record, const View &view, io::Payload *copy);
    void take_data(Record &record, const View &view, io::Payload *copy);
    void part_from_cell(Record &record);
    // A cell that has records already is being shown.
    void note_own_bytes() noexcept { weights_are_stale_ = true; }
    // What the host may be pointing at until `release_retired`.
    [[nodiscard]] std::vector<io::Payload *> &retired() noexcept { return retired_; }
    void release_retired() noexcept;

    // ---- Letting go.
    void release_if_done(Slot slot);
    // The next update looks at it again.
    void keep_for_now(Slot slot);
    void begin_update();
    // False if this update has none left to look at.
    bool release_some();

    // ---- As in RowKeeper.
    [[nodiscard]] std::unique_ptr<save::SealedEntities> seal();
    bool tidy();
    [[nodiscard]] residency::Weight held_until_saved() const noexcept;

    [[nodiscard]] std::size_t bytes() const noexcept {
        return looks_.bytes() + unsaved_.bytes() + stale_.bytes() + kept_.bytes() + bytes_of(retired_);
    }

private:
    void count_as_unsaved(Record &record, bool counts) noexcept;
    void retire(Record &record);
    void weigh_cells();

    const Map &map_;
    Table &table_;
    world::Chunks &chunks_;
    io::Payloads &payloads_;
    residency::Budget &budget_;
    Looks looks_;
    StaleCells stale_;
    UnsavedEntities unsaved_;
    ChangeList changes_, moves_, edits_;
    std::vector<io::Payload *> retired_;
    Ring<Slot> kept_;          // Saved and inactive, and not let go of yet, as when a load under way has left them out.
    std::size_t kept_due_ = 0; // Those at its front, which this update is to look at.
    bool weights_are_stale_ = false;
    bool pins_a_cell_ = false; // An unsaved record has had no room for a copy of its bytes.
};

// What a change to one entity takes beside its bytes, until it is saved.
constexpr std::uint64_t changed_entity_bytes =
    sizeof(Record) + sizeof(Change) + sizeof(Change::Detail) + sizeof(save::Changes::Entity);

} // namespace ows::entities
