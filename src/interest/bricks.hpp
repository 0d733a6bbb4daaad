#pragma once

#include "base/flat_map.hpp"
#include "base/lru_list.hpp"
#include "base/recycler.hpp"
#include "interest/claims.hpp"

namespace ows {

using BrickId = std::uint32_t;
// A brick's id times brick_cells, plus a slot. It means one key until that brick is forgotten.
using ChunkId = std::uint32_t;

constexpr BrickId brick_of(ChunkId id) noexcept { return id / brick_cells; }
constexpr std::uint32_t slot_of(ChunkId id) noexcept { return id % brick_cells; }
constexpr ChunkId chunk_id(BrickId brick, std::uint32_t slot) noexcept { return (brick * brick_cells) + slot; }

namespace interest {

// Who asks for the cells of one brick.
struct alignas(64) Brick {
    Key key{};
    BrickShape shape;
    std::uint32_t holders = 0;
    StableList<Claim> claims;
    // The unions of the claims, the outlooks and the demand.
    Mask required, wanted, kept, foreseen, early;
    StableList<Outlook> outlooks;
    std::unique_ptr<Demand> demand;

    // The cells that the host should have.
    [[nodiscard]] Mask due() const noexcept { return wanted | early; }
    [[nodiscard]] Mask firm() const noexcept { return demand != nullptr ? demand->firm : Mask{}; }
    [[nodiscard]] Key cell_at(std::uint32_t slot) const noexcept { return shape.cell_at(key, slot); }
};

// A cell that comes into the parts of a claim from `first` to `last`, or leaves them.
struct CellChange {
    std::uint32_t *index;
    const std::shared_ptr<Anchor> *anchor;
    ChunkId id;
    Part first, last;
    bool has;
};

// The bricks that anything is near. One that nothing holds waits in an idle list until it is forgotten.
class Bricks {
public:
    // Finds or makes the brick, and holds it.
    BrickId acquire(const Key &brick_key, const BrickShape &shape);
    void hold(BrickId id);
    void release(BrickId id);
    // The brick must be idle.
    void forget(BrickId id);

    // These replace a claim or an outlook of a held brick. `index` names it: no_id at first, and again once it is
    // empty.
    void set_claim(BrickId id, std::uint32_t &index, const std::shared_ptr<Anchor> &anchor, const Mask &required,
                   const Mask &wanted, const Mask &kept);
    // The same for single cells, in order. It empties the list.
    void set_cells(std::vector<CellChange> &changes);
    void set_outlook(BrickId id, std::uint32_t &index, const Outlook &outlook);
    // least_urgent withdraws it.
    void set_demand(ChunkId id, Urgency urgency, bool is_firm);
    // True if any cell is demanded, and not firmly.
    [[nodiscard]] bool has_optional_demands() const noexcept { return optional_demands_ > 0; }
    // The anchor of one of its claims has moved.
    void note_reranked(BrickId id) {
        if (std::exchange(is_reranked_[id], 1) == 0) reranked_.push_back(id);
    }

    // Calls visit(id) for each brick that has been taken up, or asked for differently, since the last call.
    // A little before, it calls also_expect(id), which may ask for the visitor's memory.
    template <class Expect, class Visit>
    void take_changed(Expect &&also_expect, Visit &&visit) {
        for (std::size_t place = 0; place < changed_.size(); ++place) {
            if (place + 3 < changed_.size()) {
                expect(changed_[place + 3]);
                also_expect(changed_[place + 3]);
            }
            is_changed_[changed_[place]] = 0;
            visit(changed_[place]);
        }
        changed_.clear();
    }
    // The same for those whose cells may have changed only in urgency.
    template <class Visit>
    void take_reranked(Visit &&visit) {
        for (const BrickId id : reranked_) {
            is_reranked_[id] = 0;
            visit(id);
        }
        reranked_.clear();
    }
    [[nodiscard]] bool has_changes() const noexcept { return !changed_.empty() || !reranked_.empty(); }

    [[nodiscard]] BrickId find(const Key &brick_key) const noexcept {
        const BrickId *id = ids_.find(brick_key);
        return id != nullptr ? *id : no_id;
    }
    [[nodiscard]] const Brick &operator[](BrickId id) const noexcept { return *bricks_[id]; }
    [[nodiscard]] Key key_of(ChunkId id) const noexcept { return bricks_[brick_of(id)]->cell_at(slot_of(id)); }
    [[nodiscard]] bool exists(BrickId id) const noexcept { return bricks_[id] != nullptr; }
    [[nodiscard]] BrickId id_limit() const noexcept { return static_cast<BrickId>(bricks_.size()); }
    [[nodiscard]] std::size_t count() const noexcept { return ids_.size(); }
    [[nodiscard]] const LruList &idle() const noexcept { return idle_; }
    [[nodiscard]] std::size_t bytes() const noexcept;

    // A hint that it is about to be changed.
    void expect(BrickId id) const noexcept;
    // Gets memory ready for the bricks to come, a little at each call.
    void stock() { recycler_.stock(); }

private:
    void set_cell(const CellChange &change);
    void note_changed(BrickId id);

    std::vector<std::unique_ptr<Brick>> bricks_;
    std::vector<BrickId> free_ids_, changed_, reranked_;
    std::vector<std::uint8_t> is_changed_, is_reranked_;
    Recycler<Brick> recycler_;
    FlatMap<Key, BrickId, KeyHash> ids_;
    LruList idle_;
    std::size_t list_bytes_ = 0; // Of the claims, outlooks and demands.
    std::size_t optional_demands_ = 0;
};

} // namespace interest
} // namespace ows
