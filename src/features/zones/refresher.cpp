#include "features/zones/refresher.hpp"

namespace ows::zones {

void Refresher::note_changed(const Key &brick, const Mask &cells) {
    if (chunks_.bricks().find(brick) != no_id) bricks_[brick].changed |= cells;
}

void Refresher::note_after_commit(const Key &brick, const Mask &cells) {
    after_commit_.push_back({journal_.revision(), brick, cells});
}

void Refresher::hurry(const Key &brick, const Mask &cells, const Mask &also) {
    const auto known = bricks_.find(brick);
    const Mask chosen =
        also | (known != bricks_.end() ? (known->second.changed | known->second.coming) & cells : Mask{});
    if (chosen.none()) return;
    bricks_[brick].hurried |= chosen;
    begin(chunks_.bricks().find(brick), bricks_[brick], chosen);
}

void Refresher::begin(BrickId id, Cells &cells, const Mask &chosen) {
    const residency::BrickState &state = chunks_.state(id);
    const Mask withheld = chosen & (state.resident | state.absent() | state.rare().withheld);
    journal_.saved_bricks().forget(chunks_.bricks()[id].key);
    chunks_.refresh(id, withheld);
    chunks_.invalidate(id, chosen - withheld);
    cells.changed -= chosen;
    cells.coming |= chosen;
}

// True if nothing is left to do there.
bool Refresher::advance(const Key &brick, Cells &cells) {
    const BrickId id = chunks_.bricks().find(brick);
    if (id == no_id) return true;
    const residency::BrickState &state = chunks_.state(id);
    // One that is unavailable is tried again, and meanwhile the host is better off with what it has.
    const Mask ready =
        (cells.coming & state.rare().withheld) - (chunks_.unready_to_reveal(id, cells.coming) - state.rare().corrupt);
    if (ready.any()) chunks_.reveal(id, ready);
    const Mask first_loads =
        (chunks_.bricks()[id].wanted & (state.loading | (Mask::all() - state.located))) - state.resident;
    cells.coming &= state.rare().withheld | state.rare().outdated | first_loads;
    cells.hurried &= cells.coming;
    // A cell that has no room, or is not wanted, may take for ever.
    const Mask awaited = (cells.coming & chunks_.bricks()[id].wanted) - chunks_.scheduler().cannot_fit(id);
    if (awaited.none() && cells.changed.any() && !journal_.saved_bricks().is_unused(brick))
        begin(id, cells, Mask(cells.changed));
    return (cells.changed | cells.coming).none();
}

void Refresher::advance() {
    for (; !after_commit_.empty() && after_commit_.front().revision <= journal_.durable_revision();
         after_commit_.pop_front())
        note_changed(after_commit_.front().brick, after_commit_.front().cells);
    for (auto brick = bricks_.begin(); brick != bricks_.end();)
        brick = advance(brick->first, brick->second) ? bricks_.erase(brick) : std::next(brick);
}

bool Refresher::is_hurrying(const Key &brick, const Mask &cells) const noexcept {
    const auto known = bricks_.find(brick);
    const BrickId id = chunks_.bricks().find(brick);
    if (known == bricks_.end() || id == no_id) return false;
    const residency::RareState &rare = chunks_.state(id).rare();
    return (known->second.hurried & cells & (rare.withheld | rare.outdated)).any();
}

std::size_t Refresher::bytes() const noexcept {
    constexpr std::size_t node_bytes = 64;
    return (bricks_.size() * (sizeof(Cells) + node_bytes)) + (after_commit_.size() * sizeof(AfterCommit));
}

} // namespace ows::zones
