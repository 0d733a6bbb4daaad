#include "save/saved_bricks.hpp"

namespace ows::save {

void SavedBricks::answer(const Key &brick, std::uint64_t read, const SavedBrick &saved) {
    if (const Entry *entry = find(brick); entry != nullptr && entry->awaited_read == read) update(brick, saved);
}

void SavedBricks::fail(const Key &brick, std::uint64_t read, const Error &failure) {
    Entry *entry = entries_.find(brick);
    if (entry == nullptr || entry->awaited_read != read) return;
    failed_.push_back(brick);
    *entry = {0, {}, failure};
}

void SavedBricks::forget_failures() noexcept {
    for (const Key &brick : failed_) {
        if (const Entry *entry = find(brick); entry != nullptr && entry->failure) forget(brick);
    }
    failed_.clear();
}

void SavedBricks::update(const Key &brick, const SavedBrick &saved) {
    Entry *entry = entries_.find(brick);
    if (entry == nullptr) return;
    std::vector<Cell> cells;
    cells.reserve(saved.cells.size());
    for (const SavedCell &cell : saved.cells) {
        const auto entity_bytes =
            static_cast<std::uint32_t>(std::min<std::uint64_t>(cell.entity_bytes, OWS_MAX_CHUNK_BYTES));
        cells.push_back({cell.size + (4U * cell.asset_count), cell.entity_count, entity_bytes, cell.slot, cell.chunk});
    }
    cell_count_ += cells.size() - entry->cells.size();
    *entry = {0, std::move(cells), {}};
}

std::vector<SavedBricks::Reread> SavedBricks::list_unused() const {
    std::vector<Reread> bricks;
    unused_.for_each([&](const Key &brick, std::uint64_t read) { bricks.push_back({brick, read}); });
    return bricks;
}

bool SavedBricks::renew(const Reread &brick) {
    const std::uint64_t *read = unused_.find(brick.key);
    if (read == nullptr || *read != brick.read) return false;
    update(brick.key, brick.saved);
    return true;
}

void SavedBricks::forget(const Key &brick) noexcept {
    unused_.erase(brick);
    const Entry *entry = find(brick);
    if (entry == nullptr) return;
    cell_count_ -= entry->cells.size();
    entries_.erase(brick);
}

} // namespace ows::save
