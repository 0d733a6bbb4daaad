#pragma once

#include "features/entities/appearances.hpp"

namespace ows::entities {

// Makes records of the entities that stored cells still own, as those cells come, change and go.
class Cells {
public:
    Cells(const pack::Schema &schema, const Map &map, Table &table, Records &records, CellNeeds &needs,
          Appearances &appearances, world::Chunks &chunks, save::Journal &journal, world::Notices &notices) noexcept
        : schema_(schema), map_(map), table_(table), records_(records), needs_(needs), appearances_(appearances),
          chunks_(chunks), journal_(journal), notices_(notices) {}

    void show(ChunkId id, const Key &cell, io::Payload &payload);
    // A mount, or another server, has given a shown cell another payload.
    void change(ChunkId id, const Key &cell, io::Payload &payload);
    void hide(const Key &cell);

    // ---- Reverted entities.
    // Once it has disappeared, a resident cell that has it brings it back.
    void await_revival(Slot slot) {
        reverted_.push_back(slot);
        ++table_[slot].waits;
    }
    [[nodiscard]] bool is_reviving() const noexcept { return !reverted_.empty() || !reviving_.empty(); }
    bool revive_some();
    // Adds the assets that these entities would need in a resident cell, if they were reverted.
    void list_assets_to_revert(const std::set<std::uint64_t> &ids, std::set<std::uint32_t> &assets);

    // ---- What a stored cell holds.
    [[nodiscard]] content::StoredCell shown_cell(const Key &cell) const noexcept {
        const Home &home = *table_.home(cell);
        return {*chunks_.slots().shown(home.shown).payload, home.where};
    }
    // An entity of a stored cell, with the slot of its record if it has been reverted.
    using VisitOwned = std::function<void(const View &, Slot reverted, bool is_row)>;
    // Visits the entities that it still owns. True if it has others too.
    bool for_each_owned(const Key &cell, const content::StoredCell &stored, const VisitOwned &visit);
    // Visits the sound entities that the packs and the save have there, whatever records there are.
    using VisitStored = std::function<void(const View &, bool is_row)>;
    void for_each_stored(const Key &cell, const content::StoredCell &stored, const VisitStored &visit);
    // Those that are damaged, and that no record has taken the place of.
    [[nodiscard]] std::vector<save::Damage> damage_in(const Key &cell, const content::StoredCell &stored) const;
    // As in RowKeeper.
    void list_needs(const Key &cell, const content::StoredCell &stored, std::vector<std::uint32_t> &assets);
    // The view lasts until the next one is made.
    [[nodiscard]] View view_of_row(std::uint64_t id, format::ByteView row);

    [[nodiscard]] std::size_t bytes() const noexcept { return bytes_of(reverted_) + bytes_of(reviving_); }

private:
    // An entity of the cell's chunk, with the bytes that play has saved for it alone.
    using VisitPacked = std::function<void(const View &, std::optional<format::ByteView>, bool is_overridden)>;
    void for_each_packed(const Key &cell, const content::StoredCell &stored, const VisitPacked &visit);
    void activate(const Key &cell, io::Payload &payload, const View &view, Slot reverted, bool is_row);
    [[nodiscard]] bool is_left_behind(const Record &record, const Key &cell) const noexcept;
    void supersede(Slot slot);

    const pack::Schema &schema_;
    const Map &map_;
    Table &table_;
    Records &records_;
    CellNeeds &needs_;
    Appearances &appearances_;
    world::Chunks &chunks_;
    save::Journal &journal_;
    world::Notices &notices_;
    std::vector<Slot> reverted_, reviving_; // Those that are yet to disappear, and those that are being looked for.
    std::vector<Key> cells_to_search_;
    std::vector<Slot> slots_;
    std::vector<std::string_view> names_;
};

} // namespace ows::entities
