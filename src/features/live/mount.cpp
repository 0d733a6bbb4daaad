#include "features/live/mount.hpp"

#include <algorithm>

namespace ows::live {
namespace {

// Observers that keep moving bring new cells for each round. What is left after these counts as different.
constexpr int most_compare_rounds = 8;

} // namespace

bool Mount::advance() {
    if (!has_adopted_) {
        if (next_ == nullptr || !next_->still_fits(world_.catalog.schema())) return open();
        if (compare_more()) return false;
        adopt();
    }
    if (!std::ranges::all_of(withheld_, [this](const auto &entry) { return has_loaded(entry.first, entry.second); }))
        return false;
    if (compare_played()) return false;
    played_.tell(world_.notices);
    for (const auto &[brick, cells] : withheld_) {
        if (const BrickId id = world_.chunks.bricks().find(brick); id != no_id) world_.chunks.reveal(id, cells);
    }
    for (const Key &key : over_changed_) world_.notices.push_back({.kind = OWS_EVENT_SAVED_OVER_CHANGED, .key = key});
    return true;
}

bool Mount::open() {
    next_ = std::make_unique<pack::NextStack>(world_.catalog, world_.files);
    compared_.clear();
    over_changed_.clear();
    played_.begin();
    rounds_ = 0;
    send([this, paths = world_.pack_paths, numbering = world_.journal.numbering()] {
        const auto old = std::ranges::find_if(
            paths, [this](const std::string &path) { return world_.files.is_same_pack(path, path_); });
        next_->open(world_.catalog.schema(), world_.files.open_anew(path_, old != paths.end()),
                    static_cast<std::size_t>(old - paths.begin()));
        find_over_changed(numbering);
    });
    if (!is_away()) next_.reset();
    return false;
}

void Mount::find_over_changed(const save::Numbering &numbering) {
    const std::unique_ptr<save::Reader> reader = world_.backend.read();
    if (reader == nullptr) return;
    played_.read_save(*reader, numbering, *next_);
    for (const Key &saved_key : reader->brick_keys()) {
        const std::optional<Key> key = numbering.to_world(saved_key);
        if (!key) continue;
        const BrickShape shape(next_->catalog().schema().layers[key->layer].cell_size);
        const Mask moved = next_->compare(*key, shape, {}).moved;
        if (moved.none()) continue;
        const save::SavedBrick brick = reader->brick(saved_key, shape);
        for (const save::SavedCell &cell : brick.cells) {
            if (!moved.has(cell.slot) || cell.chunk == save::SavedCell::Chunk::none || cell.base == save::unknown_base)
                continue;
            const Key chunk = shape.cell_at(*key, cell.slot);
            if (save::base_of(next_->scanner().read(chunk)) != cell.base) over_changed_.push_back(chunk);
        }
    }
}

bool Mount::compare_more() {
    struct Question {
        Key brick;
        BrickShape shape;
        Mask cells;
    };
    std::vector<Question> questions;
    bool is_pressing = false;
    const interest::Bricks &bricks = world_.chunks.bricks();
    for (BrickId id = 0; id < bricks.id_limit() && rounds_ < most_compare_rounds; ++id) {
        const residency::BrickState &state = world_.chunks.state(id);
        if (!bricks.exists(id) || bricks[id].holders == 0 || (state.located | state.resident).none()) continue;
        const auto known = compared_.find(bricks[id].key);
        const bool is_new = known == compared_.end();
        const Mask cells =
            is_new ? state.holding() : (state.holding() & known->second.difference.moved) - known->second.cells;
        if (is_new || cells.any()) questions.push_back({bricks[id].key, bricks[id].shape, cells});
        is_pressing = is_pressing || is_new || (cells & state.resident).any();
    }
    if (!is_pressing) return false;
    ++rounds_;
    send([this, questions = std::move(questions)] {
        for (const auto &[brick, shape, cells] : questions) {
            const auto [moved, unchanged] = next_->compare(brick, shape, cells);
            Compared &compared = compared_[brick];
            compared = {compared.cells | cells, {moved, compared.difference.unchanged | unchanged}};
        }
    });
    return true;
}

void Mount::adopt() {
    has_adopted_ = true;
    played_.gather([](const Key &) { return true; });
    world_.adopt(*next_, path_);
    world_.journal.note_other_packs(over_changed_);
    for (BrickId id = 0; id < world_.chunks.bricks().id_limit(); ++id) {
        if (world_.chunks.bricks().exists(id)) adopt_brick(id);
    }
}

void Mount::adopt_brick(BrickId id) {
    const Key brick = world_.chunks.bricks()[id].key;
    const residency::BrickState &state = world_.chunks.state(id);
    const auto compared = compared_.find(brick);
    auto [moved, unchanged] =
        compared != compared_.end() ? compared->second.difference : pack::NextStack::Difference{Mask::all(), {}};
    if ((state.located | state.holding()).none() || moved.none() || world_.origins.layer(brick.layer).feed != nullptr)
        return;
    if (brick.layer == asset_layer) {
        const std::deque<pack::AssetInfo> &assets = world_.catalog.schema().assets;
        moved -= state.resident.where(
            [&](std::uint32_t slot) { return assets[static_cast<std::size_t>(brick.x) + slot].is_gone; });
    } else if (!world_.origins.has_rows(brick)) {
        // The save wins over the packs.
        unchanged |= state.rare().saved & state.exists;
    }
    const Mask kept = moved & unchanged & (state.loading | state.loaded | (state.resident - state.rare().outdated));
    // A new asset comes as soon as it can, since chunks wait for it.
    const Mask withheld =
        (moved - kept) & (brick.layer == asset_layer ? state.resident : state.resident | state.absent());
    if (withheld.any()) withheld_.emplace_back(brick, withheld);
    world_.chunks.refresh(id, withheld);
    world_.chunks.invalidate(id, moved - kept - withheld);
    world_.chunks.relocate(id, kept);
    if (brick.layer == asset_layer) world_.assets.hurry_outdated(id);
}

bool Mount::compare_played() {
    played_.gather([this](const Key &cell) {
        const ChunkId id = world_.chunks.find(cell);
        return id != no_id && world_.chunks.state(brick_of(id)).rare().outdated.has(slot_of(id));
    });
    if (!played_.has_more_to_compare()) return false;
    const bool is_last = ++played_rounds_ > most_compare_rounds;
    is_last ? played_.compare_more(*next_) : static_cast<void>(send([this] { played_.compare_more(*next_); }));
    return !is_last;
}

// One that has failed holds up no other.
bool Mount::has_loaded(const Key &brick, const Mask &cells) const {
    const BrickId id = world_.chunks.bricks().find(brick);
    return id == no_id || (world_.chunks.unready_to_reveal(id, cells) - world_.chunks.state(id).rare().failed).none();
}

bool Mount::is_delivered() const {
    return world_.notices.empty() && world_.chunks.parting() == no_id &&
           std::ranges::all_of(withheld_, [this](const auto &entry) {
               const residency::BrickState &state = world_.chunks.state(world_.chunks.bricks().find(entry.first));
               return (entry.second & (state.to_deliver | state.to_evict())).none();
           });
}

} // namespace ows::live
