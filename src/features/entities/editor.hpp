#pragma once

#include "features/entities/foreign_entities.hpp"
#include "world/edits.hpp"

namespace ows::entities {

// What the host gives for a spawn or an edit.
struct Given {
    View view;
    std::uint16_t space = 0;
    std::uint8_t layer = 0;
    std::optional<Key> last_cell{}; // The one that it stays with if it is off the map. Default: the nearest.
};

// The host's changes to active entities. Each throws before it changes anything, or stops the world.
class Editor {
public:
    Editor(const Map &map, Table &table, Records &records, CellNeeds &needs, Appearances &appearances, Cells &cells,
           ForeignEntities &foreign, world::Edits &edits, save::Journal &journal, io::Payloads &payloads,
           world::OutOfMemoryLatch &latch) noexcept
        : map_(map), table_(table), records_(records), needs_(needs), appearances_(appearances), cells_(cells),
          foreign_(foreign), edits_(edits), journal_(journal), payloads_(payloads), latch_(latch) {}

    void spawn(std::span<const Given> entities, std::uint64_t *ids);
    void edit(std::span<const Given> entities);
    void move(std::span<const std::uint64_t> ids, const double *positions);
    void destroy(std::span<const std::uint64_t> ids);

    // All of these at once. `with` makes other changes that take `other_bytes`, or throws, which stops these too.
    struct Batch {
        std::span<const Given> entities; // Those to edit, and then those to spawn.
        std::size_t edit_count = 0;
        std::span<const std::uint64_t> destroyed;
    };
    void apply(const Batch &batch, std::uint64_t other_bytes, const std::function<void()> &with);

    // ---- The steps that changes by id share. The first two may throw.
    [[nodiscard]] Slot slot_to_change(std::uint64_t id, Slot guess = no_slot) const;
    // Gives each entity's bytes, or null for one with none. The list lasts until the next call.
    std::span<io::Payload *const> copy_data(std::span<const Given> entities, std::uint64_t other_bytes = 0);
    void move_to(Slot slot, const Key &cell);
    void erase(std::uint64_t id, bool reverts);

    [[nodiscard]] std::size_t bytes() const noexcept { return bytes_of(moved_); }

private:
    using What = Records::What;

    void drop_copies() noexcept;
    // These cannot be refused. `copies` are those of the entities, and `ids` may be null.
    void spawn_copied(std::span<const Given> entities, std::span<io::Payload *const> copies, std::uint64_t *ids);
    void edit_copied(std::span<const Given> entities);
    void expect_moved(std::size_t place) const noexcept;
    void move_checked(const double *positions);
    void destroy_checked(std::span<const std::uint64_t> ids);
    void place(Slot slot, std::uint16_t space, const Vec3 &position);

    const Map &map_;
    Table &table_;
    Records &records_;
    CellNeeds &needs_;
    Appearances &appearances_;
    Cells &cells_;
    ForeignEntities &foreign_;
    world::Edits &edits_;
    save::Journal &journal_;
    io::Payloads &payloads_;
    world::OutOfMemoryLatch &latch_;
    std::vector<Slot> moved_; // By the last move. The next one mostly names the same, which saves looking them up.
    std::vector<Slot> slots_;
    std::vector<io::Payload *> copies_;
    std::vector<std::string_view> names_;
};

} // namespace ows::entities
