#include "core/bricks.hpp"

#include "base/inlining.hpp"

#include <cstring>

namespace ows::core {

BrickId Bricks::acquire(const Key &brick_key, const BrickShape &shape) {
    if (const BrickId known = find(brick_key); known != no_id) {
        hold(known);
        return known;
    }
    if (free_ids_.empty()) {
        bricks_.emplace_back();
        free_ids_.push_back(static_cast<BrickId>(bricks_.size() - 1));
    }
    const BrickId id = free_ids_.back();
    bricks_[id] = recycler_.take();
    ids_[brick_key] = id;
    free_ids_.pop_back();

    Brick &brick = *bricks_[id];
    static_cast<BrickState &>(brick) = {.key = brick_key, .shape = shape, .holders = 1, .needs_locating = true};
    // A fresh Cell is all zero bits, and filling by the field takes several times as long.
    std::memset(static_cast<void *>(brick.cells.data()), 0, sizeof(brick.cells));
    return id;
}

OWS_APART void Bricks::become_idle(BrickId id) noexcept {
    Brick &brick = *bricks_[id];
    brick.older = newest_idle_;
    brick.newer = no_id;
    (newest_idle_ != no_id ? bricks_[newest_idle_]->newer : oldest_idle_) = id;
    newest_idle_ = id;
    ++idle_count_;
}

OWS_APART void Bricks::leave_idle(BrickId id) noexcept {
    const Brick &brick = *bricks_[id];
    (brick.older != no_id ? bricks_[brick.older]->newer : oldest_idle_) = brick.newer;
    (brick.newer != no_id ? bricks_[brick.newer]->older : newest_idle_) = brick.older;
    --idle_count_;
}

void Bricks::erase(BrickId id) {
    leave_idle(id);
    ids_.erase(bricks_[id]->key);
    recycler_.give(std::move(bricks_[id]));
    free_ids_.push_back(id);
}

} // namespace ows::core
