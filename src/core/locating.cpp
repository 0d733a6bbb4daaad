#include "core/locating.hpp"

namespace ows::core {
namespace {

constexpr double first_retry_s = 0.1;
constexpr double longest_retry_s = 10;

bool between(const Key &key, const Key &min, const Key &max) noexcept {
    return key.x >= min.x && key.x <= max.x && key.y >= min.y && key.y <= max.y && key.z >= min.z && key.z <= max.z &&
           key.space >= min.space && key.space <= max.space && key.layer >= min.layer && key.layer <= max.layer &&
           key.lod >= min.lod && key.lod <= max.lod;
}

} // namespace

BrickId Locating::acquire(const Key &brick_key, const BrickShape &shape, Urgency urgency) {
    const BrickId id = bricks_.acquire(brick_key, shape);
    Brick &brick = bricks_[id];
    if (brick.needs_locating) {
        brick.urgency = std::min(brick.urgency, urgency);
        if (!std::exchange(brick.waiting, true)) waiting_.push_back(id);
    }
    return id;
}

void Locating::ask_again(BrickId id) {
    Brick &brick = bricks_[id];
    brick.needs_locating = true;
    if (!std::exchange(brick.waiting, true)) waiting_.push_back(id);
}

void Locating::update(double time_s) {
    now_s_ = time_s;
    retry_due();
    start_waiting();
    while (bricks_.idle_count() > policy_.idle_bricks) {
        const BrickId id = bricks_.oldest_idle();
        if (bricks_[id].retry_at_s > 0) std::erase(retrying_, id);
        if (bricks_[id].stirred) std::erase(chunks_.stirred(), id);
        if (bricks_[id].waiting) std::erase(waiting_, id);
        chunks_.empty_brick(id);
        commands_.forget(id);
        bricks_.erase(id);
    }
}

void Locating::retry_due() {
    std::erase_if(retrying_, [this](BrickId id) {
        Brick &brick = bricks_[id];
        if (brick.retry_at_s > now_s_) return false;
        brick.retry_at_s = 0;
        for (std::uint32_t slot = 0; slot < brick_cells; ++slot) {
            if (brick.cells[slot].content == Content::unavailable) chunks_.invalidate(chunk_id(id, slot));
        }
        ask_again(id);
        return true;
    });
}

void Locating::start_waiting() {
    if (waiting_.empty()) return;
    order_.clear();
    for (const BrickId id : waiting_) {
        Brick &brick = bricks_[id];
        // An idle brick waits again when it is next acquired, and one in flight when that has finished.
        brick.waiting = brick.holders > 0 && !brick.locating;
        if (brick.waiting) order_.push_back({brick.urgency, id});
    }
    waiting_.clear();
    radix_sort(order_, scratch_, [](const Ranked &entry) { return entry.urgency; });
    std::size_t started = 0;
    for (const auto [urgency, id] : order_) {
        if (in_flight_ == most_in_flight || started == most_per_update) {
            waiting_.push_back(id);
            continue;
        }
        Brick &brick = bricks_[id];
        brick.waiting = brick.needs_locating = false;
        brick.locating = true;
        brick.urgently = need_of(urgency) != Need::foreseen;
        urgent_in_flight_ += brick.urgently ? 1 : 0;
        bricks_.hold(id);
        ++in_flight_;
        ++started;
        commands_.locate(id, urgency);
    }
}

void Locating::finish(BrickId id) {
    Brick &brick = bricks_[id];
    brick.locating = false;
    --in_flight_;
    urgent_in_flight_ -= brick.urgently ? 1 : 0;
    if (brick.needs_locating) ask_again(id);
    bricks_.release(id);
}

void Locating::located(BrickId id, std::span<const Finding, brick_cells> findings) {
    Brick &brick = bricks_[id];
    // After an invalidation in mid-flight the findings may be stale, so they wait for the next locate.
    if (brick.needs_locating) return finish(id);
    const bool of_assets = brick.key.layer == asset_layer;
    unsigned awaited = 0;
    for (std::uint32_t slot = 0; slot < brick_cells; ++slot) {
        Cell &cell = brick.cells[slot];
        if (cell.content != Content::unlocated) continue;
        const Finding found = findings[slot];
        const unsigned wanted = cell.wanted | cell.foreseen;
        if (cell.holds_brick || ((of_assets || found.content != Content::missing) && wanted != 0)) {
            chunks_.located(chunk_id(id, slot), cell, found.content, found.size, found.from_source);
        } else {
            cell.content = found.content;
            cell.size = found.size;
            cell.from_source = found.from_source;
            awaited |= wanted;
        }
    }
    if (awaited != 0) {
        chunks_.stir(id);
        chunks_.touch();
    }
    finish(id);
}

void Locating::not_located(BrickId id, Content content) {
    Brick &brick = bricks_[id];
    for (std::uint32_t slot = 0; slot < brick_cells; ++slot) {
        Cell &cell = brick.cells[slot];
        if (cell.content == Content::unlocated) chunks_.located(chunk_id(id, slot), cell, content, 0, false);
    }
    if (content == Content::unavailable) retry_later(id);
    finish(id);
}

void Locating::retry_later(BrickId id) {
    Brick &brick = bricks_[id];
    if (brick.retry_at_s > 0) return;
    brick.retry_at_s = now_s_ + std::min(std::ldexp(first_retry_s, brick.failures), longest_retry_s);
    if (brick.failures < 16) ++brick.failures;
    retrying_.push_back(id);
}

void Locating::invalidate(ChunkId id) {
    chunks_.invalidate(id);
    ask_again(brick_of(id));
}

void Locating::invalidate(const Key &min, const Key &max) {
    const CellBox box{{min.x, min.y, min.z}, {max.x, max.y, max.z}};
    for (BrickId id = 0; id < bricks_.id_limit(); ++id) {
        if (!bricks_.exists(id)) continue;
        // An asset never changes, but one that was corrupt would fail at once the chunks that are tried again.
        const bool of_assets = bricks_[id].key.layer == asset_layer;
        if (!of_assets && !box.meets(bricks_[id].box())) continue;
        for (std::uint32_t slot = 0; slot < brick_cells; ++slot) {
            const ChunkId chunk = chunk_id(id, slot);
            if (of_assets ? bricks_.cell(chunk).content == Content::corrupt : between(bricks_.key(chunk), min, max))
                invalidate(chunk);
        }
    }
}

} // namespace ows::core
