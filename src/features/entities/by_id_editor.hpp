#pragma once

#include "features/entities/editor.hpp"

namespace ows::entities {

// The host's changes by id. Only a put reads all of the entity.
struct ById {
    std::span<const std::uint32_t> kinds;
    std::span<const Given> entities;
};

// Changes to entities that may not be loaded. Nothing is read: a record is made, which hides whatever is stored.
class ByIdEditor {
public:
    ByIdEditor(const Map &map, Table &table, Records &records, CellNeeds &needs, Appearances &appearances, Cells &cells,
               Editor &editor, world::Edits &edits, save::Journal &journal, world::OutOfMemoryLatch &latch) noexcept
        : map_(map), table_(table), records_(records), needs_(needs), appearances_(appearances), cells_(cells),
          editor_(editor), edits_(edits), journal_(journal), latch_(latch) {}

    // Each throws before it changes anything, or stops the world.
    void apply(const ById &writes);
    // `read` gives the cell with its generated chunk, and is called unless it is resident and sound. `find_saved` gives
    // the cell to which the save's entity belongs, and is called only in a world that has zones.
    using FindSaved = std::function<std::optional<Key>(std::uint64_t id)>;
    void revert_cell(const Key &cell, const std::function<content::StoredCell()> &read, const FindSaved &find_saved);
    // For changes that the host has not made itself. It hears of each in this update, as a disappearance of what it had
    // and an appearance. What would change nothing is passed over.
    void replace(const ById &writes);

private:
    using What = Records::What;
    // A record with the bytes and the position that were given, and not yet in `cell`.
    struct Taken {
        Slot slot;
        Key cell;
        bool was_known;
    };

    [[nodiscard]] bool may_revert(std::uint64_t id, const FindSaved &find_saved) const;
    void apply_owned(const ById &writes);
    void apply_copied(const ById &writes, std::span<io::Payload *const> copies);
    Taken take(const Given &entity, const std::optional<Key> &last_cell, io::Payload *copy);
    void put(const Given &entity, io::Payload *copy);
    void put_data(const View &view, io::Payload *copy);
    void put_data_unseen(const Given &entity, io::Payload *copy);

    const Map &map_;
    Table &table_;
    Records &records_;
    CellNeeds &needs_;
    Appearances &appearances_;
    Cells &cells_;
    Editor &editor_;
    world::Edits &edits_;
    save::Journal &journal_;
    world::OutOfMemoryLatch &latch_;
    std::vector<std::string_view> names_;
};

} // namespace ows::entities
