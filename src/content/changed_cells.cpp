#include "content/changed_cells.hpp"

namespace ows::content {
namespace {

using save::SavedCell;

bool lies_between(const Key &key, const Key &min, const Key &max) noexcept {
    const auto between = [&](auto field) { return key.*field >= min.*field && key.*field <= max.*field; };
    return between(&Key::x) && between(&Key::y) && between(&Key::z) && between(&Key::space) && between(&Key::layer) &&
           between(&Key::lod);
}

} // namespace

void ChangedCells::list_bricks() {
    const std::tuple now{journal_.revision(), journal_.durable_revision(),
                         schema_.layers.size() + schema_.spaces.size()};
    if (listed_as_of_ == now) return;
    listed_as_of_.reset();
    std::vector<Key> keys;
    if (origins_.rows() != nullptr) origins_.rows()->list_cells(keys);
    unsaved_rows_ = {keys.begin(), keys.end()};
    journal_.list_unsaved(keys);
    if (const std::unique_ptr<save::Reader> reader = backend_.read()) {
        for (const Key &saved : reader->brick_keys()) {
            if (const std::optional<Key> key = journal_.numbering().to_world(saved)) keys.push_back(*key);
        }
    }
    bricks_.clear();
    for (const Key &key : keys) bricks_.emplace_back(place_of(key).brick(), shape_of(key).brick_of(key));
    std::sort(bricks_.begin(), bricks_.end());
    bricks_.erase(std::unique(bricks_.begin(), bricks_.end()), bricks_.end());
    listed_as_of_ = now;
}

save::SavedBrick ChangedCells::directory(const Key &brick_key) const {
    const BrickShape shape = shape_of(brick_key);
    const std::unique_ptr<save::Reader> reader = backend_.read();
    save::SavedBrick saved = reader != nullptr ? reader->brick(journal_.numbering().to_save(brick_key), shape)
                                               : save::SavedBrick{brick_key, shape};
    saved.key = brick_key;
    if (!journal_.has_unsaved_in(brick_key)) return saved;
    std::vector<SavedCell> cells;
    for (std::uint32_t slot = 0; slot < slots_in_order(shape).size(); ++slot) {
        SavedCell cell = saved.find(slot) != nullptr ? *saved.find(slot) : SavedCell{static_cast<std::uint8_t>(slot)};
        if (const save::Journal::Unsaved *unsaved = journal_.find(saved.key_of(cell))) {
            cell.chunk = unsaved->payload != nullptr ? SavedCell::Chunk::present : SavedCell::Chunk::deleted;
            if (unsaved->action == save::Action::remove) cell.chunk = SavedCell::Chunk::none;
            cell.size = unsaved->payload != nullptr ? unsaved->payload->host_size() : 0;
            cell.written_s = save::wall_time_s();
            cell.generator_version = journal_.generator_version(brick_key.layer);
        }
        if (cell.chunk != SavedCell::Chunk::none || cell.entity_count > 0) cells.push_back(cell);
    }
    saved.cells = std::move(cells);
    return saved;
}

void ChangedCells::for_each(const Key &min, const Key &max, const std::optional<Key> &after, const Visit &visit) {
    if (!after && backend_.leases() != nullptr) listed_as_of_.reset();
    // An entity whose position is saved seldom moves with no new revision.
    if (!after && origins_.rows() != nullptr) {
        std::vector<Key> keys;
        origins_.rows()->list_cells(keys);
        if (decltype(unsaved_rows_)(keys.begin(), keys.end()) != unsaved_rows_) listed_as_of_.reset();
    }
    list_bricks();
    const Order start = after ? place_of(*after) : Order{};
    for (auto brick = std::ranges::lower_bound(bricks_, start.brick(), {}, &std::pair<Order, Key>::first);
         brick != bricks_.end(); ++brick) {
        const BrickShape shape = shape_of(brick->second);
        if (!lies_between(brick->second, shape.brick_of(min), max)) continue;
        const save::SavedBrick saved = directory(brick->second);
        const std::size_t first_rank = after && brick->first == start.brick() ? start.rank() + 1 : 0;
        for (const std::uint8_t slot : slots_in_order(shape).subspan(first_rank)) {
            const Key key = shape.cell_at(saved.key, slot);
            const bool has_unsaved_rows = unsaved_rows_.contains(key);
            if ((saved.find(slot) == nullptr && !has_unsaved_rows) || !lies_between(key, min, max)) continue;
            SavedCell cell = saved.find(slot) != nullptr ? *saved.find(slot) : SavedCell{slot};
            if (has_unsaved_rows) cell.written_s = save::wall_time_s();
            if (!visit(key, cell)) return;
        }
    }
}

void ChangedCells::for_each(const std::optional<Key> &after, const Visit &visit) {
    for_each({INT32_MIN, INT32_MIN, INT32_MIN, 0, 0, 0}, {INT32_MAX, INT32_MAX, INT32_MAX, 65535, 255, 255}, after,
             visit);
}

} // namespace ows::content
