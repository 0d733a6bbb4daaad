#pragma once

#include "base/flat_map.hpp"
#include "base/recycler.hpp"
#include "core/cell.hpp"
#include "grid/spans.hpp"

#include <memory>
#include <vector>

namespace ows::core {

// What the core knows of a layer.
struct Layer {
    Vec3 cell_size{};
    std::uint32_t source_bytes = 0; // The largest chunk that its source gives.
    std::uint32_t lod_count = 1;
    bool generated = false; // Its source is a generator.
    bool shows_levels = false;
    bool never_changes = false; // A delivered chunk that is outdated is evicted, and loads again.
};

struct BrickState {
    Key key{};
    BrickShape shape;
    std::uint32_t holders = 0;            // Windows near it, cells in use, and a locate in flight.
    BrickId older = no_id, newer = no_id; // In the idle list.
    Urgency urgency = least_urgent;       // Of locating it.
    bool needs_locating = false;
    bool waiting = false; // In the queue for that.
    bool locating = false;
    bool urgently = false; // Of that: something waits for it.
    bool marked = false;   // As in Cell.
    bool stirred = false;  // Some cell needs a start that may be in no observer's queue.
    std::uint8_t failures = 0;
    double retry_at_s = 0; // 0: no retry is due.

    [[nodiscard]] CellBox box() const noexcept {
        return {{key.x, key.y, key.z}, {key.x | shape.mask(0), key.y | shape.mask(1), key.z | shape.mask(2)}};
    }
};

struct Brick : BrickState {
    std::array<Cell, brick_cells> cells;
};

// The state of every cell near an observer, in dense bricks: a row of a window is a few arrays, and an absent
// cell needs no record of its own. Bricks that nothing holds wait in an idle list, with their cached chunks.
class Bricks {
public:
    // Finds or makes the brick, and holds it.
    BrickId acquire(const Key &brick_key, const BrickShape &shape);
    void hold(BrickId id) noexcept {
        if (bricks_[id]->holders++ == 0) leave_idle(id);
    }
    void release(BrickId id) noexcept {
        if (--bricks_[id]->holders == 0) become_idle(id);
    }
    // Gets memory ready for the bricks to come, a little at each call.
    void stock() { recycler_.stock(); }

    [[nodiscard]] BrickId find(const Key &brick_key) const noexcept {
        const BrickId *id = ids_.find(brick_key);
        return id != nullptr ? *id : no_id;
    }
    [[nodiscard]] bool exists(BrickId id) const noexcept { return bricks_[id] != nullptr; }
    // For any id, even no_id.
    [[nodiscard]] bool has_cell(ChunkId id) const noexcept { return brick_of(id) < id_limit() && exists(brick_of(id)); }
    [[nodiscard]] BrickId id_limit() const noexcept { return static_cast<BrickId>(bricks_.size()); }
    [[nodiscard]] Brick &operator[](BrickId id) const noexcept { return *bricks_[id]; }
    [[nodiscard]] Cell &cell(ChunkId id) const noexcept { return bricks_[brick_of(id)]->cells[slot_of(id)]; }
    [[nodiscard]] Key key(ChunkId id) const noexcept {
        const Brick &brick = *bricks_[brick_of(id)];
        return brick.shape.cell_at(brick.key, slot_of(id));
    }

    [[nodiscard]] std::size_t count() const noexcept { return ids_.size(); }
    [[nodiscard]] std::size_t idle_count() const noexcept { return idle_count_; }
    [[nodiscard]] BrickId oldest_idle() const noexcept { return oldest_idle_; }
    // The brick must be idle, with none of its cells on a shelf.
    void erase(BrickId id);

private:
    void become_idle(BrickId id) noexcept;
    void leave_idle(BrickId id) noexcept;

    std::vector<std::unique_ptr<Brick>> bricks_;
    std::vector<BrickId> free_ids_;
    Recycler<Brick> recycler_;
    FlatMap<Key, BrickId, KeyHash> ids_;
    BrickId oldest_idle_ = no_id, newest_idle_ = no_id;
    std::size_t idle_count_ = 0;
};

} // namespace ows::core
