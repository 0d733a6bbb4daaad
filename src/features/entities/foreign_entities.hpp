#pragma once

#include "features/entities/cells.hpp"
#include "features/entities/remote_changes.hpp"

namespace ows::entities {

// In a world that has zones: the entities that this server may not change, and their changes of hands.
//
// The record of its own entity is the truth, but that of a foreign one only follows the save. So an entity becomes this
// server's in one way alone: a cell that it owns is read, and has the entity. A cell that was read before the entity
// was given away is never shown afterwards, for the reason that StaleCells gives.
class ForeignEntities {
public:
    ForeignEntities(Table &table, Records &records, CellNeeds &needs, Appearances &appearances, Cells &cells,
                    RemoteChanges &changes, const world::Chunks &chunks, const save::Journal &journal) noexcept
        : table_(table), records_(records), needs_(needs), appearances_(appearances), cells_(cells), changes_(changes),
          chunks_(chunks), journal_(journal) {}

    // Before a cell is shown with this payload: brings the foreign records into line with it.
    void follow(ChunkId id, const Key &cell, io::Payload &payload);
    // Lets go of those that have left their cells, and have not turned up in others since.
    void drop_missing();

    // One of this server's own has been put in another cell, or spawned. It may be another's now.
    void note_arrival(Slot slot);
    // This server is about to give up the zones of the cells for which this is true.
    void disown(const std::function<bool(const Key &)> &is_given_up);

    [[nodiscard]] std::size_t bytes() const noexcept { return bytes_of(missing_); }

private:
    void take(Slot slot, const Key &cell, io::Payload &payload, const View &view, bool is_row);
    void move(Slot slot, const Key &cell);
    void set_foreign(Slot slot, bool is_foreign);

    Table &table_;
    Records &records_;
    CellNeeds &needs_;
    Appearances &appearances_;
    Cells &cells_;
    RemoteChanges &changes_;
    const world::Chunks &chunks_;
    const save::Journal &journal_;
    std::vector<Slot> missing_; // May be stale.
};

} // namespace ows::entities
