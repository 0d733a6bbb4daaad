#pragma once

#include "features/entities/appearances.hpp"

namespace ows::entities {

// Tells the host of the active entities that another machine has moved or edited.
class RemoteChanges {
public:
    RemoteChanges(Table &table, Records &records, Appearances &appearances) noexcept
        : table_(table), records_(records), appearances_(appearances) {}

    void note_edit(Slot slot) {
        records_.note_edit(slot);
        if (table_[slot].told && !std::exchange(table_[slot].has_untold_edit, true)) edited_.push(slot);
    }
    void note_move(Slot slot) {
        records_.note_move(slot);
        if (table_[slot].told && !std::exchange(table_[slot].has_untold_move, true)) moved_.push(slot);
    }

    [[nodiscard]] bool has_event() const noexcept { return !edited_.empty() || !moved_.empty(); }
    bool next_event(ows_event &event) {
        return next_event(event, OWS_EVENT_ENTITIES_EDIT, edited_, &Record::has_untold_edit) ||
               next_event(event, OWS_EVENT_ENTITIES_MOVE, moved_, &Record::has_untold_move);
    }

    [[nodiscard]] std::size_t bytes() const noexcept { return edited_.bytes() + moved_.bytes(); }

private:
    bool next_event(ows_event &event, std::uint32_t kind, Ring<Slot> &slots, bool Record::*is_untold) {
        const auto fill = [&](std::vector<ows_entity> &batch, std::size_t most) {
            while (!slots.empty() && batch.size() < most) {
                Record &record = table_[slots.pop()];
                if (record.id != 0 && std::exchange(record.*is_untold, false) && record.told && !record.destroyed)
                    batch.push_back(records_.to_host(record));
            }
        };
        return !slots.empty() && appearances_.make_event(event, kind, fill);
    }

    Table &table_;
    Records &records_;
    Appearances &appearances_;
    Ring<Slot> edited_, moved_; // May be stale.
};

} // namespace ows::entities
