#include "features/entities/appearances.hpp"

namespace ows::entities {
namespace {

// Small enough that one callback fits in a frame's budget.
constexpr std::size_t batch_entities = 256;
// A host that polls may have many out at once. So many are kept for the next frame.
constexpr std::size_t kept_batches = 16;

void point_at(ows_event &event, std::uint32_t kind, std::span<const ows_entity> batch) noexcept {
    event.kind = kind;
    event.data = batch.data();
    event.count = batch.size();
    event.size = batch.size_bytes();
}

} // namespace

void Appearances::reconsider_cell(const Key &cell, bool is_swap) {
    table_.for_each_in(cell, [this](Slot slot) { reconsider(slot); });
    is_swapping_ = is_swapping_ || (is_swap && has_queued());
}

void Appearances::asset_shown() {
    slots_.swap(without_assets_);
    without_assets_.clear();
    awaited_assets_.clear();
    std::ranges::sort(slots_);
    slots_.erase(std::unique(slots_.begin(), slots_.end()), slots_.end());
    for (const Slot slot : slots_) {
        if (table_[slot].id != 0) reconsider(slot);
    }
}

bool Appearances::has_assets(const Record &record) const noexcept {
    return std::ranges::all_of(record.look->numbers, [&](std::uint32_t asset) { return assets_->is_usable(asset); });
}

bool Appearances::is_open(const Key &cell) const noexcept {
    return table_.is_shown(cell) && (shows_ == nullptr || !shows_->is_enabled(cell.layer) || shows_->is_shown(cell));
}

bool Appearances::should_show(const Record &record) const noexcept {
    return !record.destroyed && is_open(record.cell) && has_assets(record);
}

void Appearances::reconsider(Slot slot) {
    Record &record = table_[slot];
    const bool should = should_show(record);
    if (!should && !record.destroyed && is_open(record.cell)) {
        without_assets_.push_back(slot);
        for (const std::uint32_t asset : record.look->numbers) {
            if (!assets_->is_usable(asset)) awaited_assets_.insert(asset);
        }
    }
    if (should != record.told && !std::exchange(record.queued, true)) queued_.push_back(slot);
}

// True if they appear.
bool Appearances::fill_batch(std::vector<ows_entity> &batch) {
    bool appears = false;
    for (; has_queued() && batch.size() < batch_entities; ++next_queued_) {
        const Slot slot = queued_[next_queued_];
        Record &record = table_[slot];
        const bool should = should_show(record);
        if (should != record.told && !batch.empty() && should != appears) break;
        record.queued = false;
        if (should == record.told) {
            reconsider(slot);
            records_.release_if_done(slot);
            continue;
        }
        records_.note_edit(slot);
        batch.push_back(records_.to_host(record));
        appears = record.told = should;
        if (!should && !std::exchange(record.leaving, true)) leaving_.push_back(slot);
        if (!should) reconsider(slot);
    }
    return appears;
}

std::vector<ows_entity> &Appearances::next_batch() {
    if (batches_out_ == batches_.size()) batches_.emplace_back();
    batches_[batches_out_].clear();
    return batches_[batches_out_];
}

bool Appearances::hand_out(ows_event &event, std::uint32_t kind, std::span<const ows_entity> batch) noexcept {
    if (batch.empty()) return false;
    ++batches_out_;
    point_at(event, kind, batch);
    return true;
}

bool Appearances::next_event(ows_event &event) {
    needs_.catch_up();
    if (!has_news()) return false;
    std::vector<ows_entity> &batch = next_batch();
    bool appears = false;
    withdrawals_.take(batch, withdrawals_.empty() ? 0 : batch_entities, records_.retired());
    try {
        appears = batch.empty() && fill_batch(batch);
    } catch (...) {
        for (const ows_entity &untold : batch) table_[table_.find(untold.id)].told ^= true;
        throw;
    }
    if (!has_queued()) queued_.resize(next_queued_ = 0);
    is_swapping_ = is_swapping_ && has_news();
    return hand_out(event, appears ? OWS_EVENT_ENTITIES_APPEAR : OWS_EVENT_ENTITIES_DISAPPEAR, batch);
}

bool Appearances::make_event(ows_event &event, std::uint32_t kind, const FillBatch &fill) {
    std::vector<ows_entity> &batch = next_batch();
    fill(batch, batch_entities);
    return hand_out(event, kind, batch);
}

void Appearances::withdraw(Slot slot, std::uint32_t flags) {
    Record &record = table_[slot];
    is_swapping_ = is_swapping_ || flags == OWS_ENTITY_REPLACED;
    if (!record.told) return;
    ows_entity entity = records_.to_host(record);
    entity.flags |= flags;
    withdrawals_.add(entity, record);
    record.told = false;
    records_.note_edit(slot);
}

void Appearances::expire() {
    if (batches_out_ == 0 && records_.retired().empty()) return;
    batches_out_ = 0;
    batches_.resize(std::min(batches_.size(), kept_batches));
    for (const Slot slot : leaving_) {
        table_[slot].leaving = false;
        if (table_[slot].is_adrift) records_.unsaved().note(slot, Records::What::position);
        if (table_[slot].is_unsaved()) records_.part_from_cell(table_[slot]);
        records_.release_if_done(slot);
    }
    leaving_.clear();
    records_.release_retired();
}

void Appearances::add_shutdown_event(std::deque<ows_event> &events) {
    last_.clear();
    while (!withdrawals_.empty()) withdrawals_.take(last_, last_.size() + batch_entities, records_.retired());
    for (Slot slot = 0; slot < table_.slot_limit(); ++slot) {
        if (table_[slot].told) last_.push_back(records_.to_host(table_[slot]));
    }
    if (!last_.empty()) point_at(events.emplace_front(world::blank_event), OWS_EVENT_ENTITIES_DISAPPEAR, last_);
}

std::size_t Appearances::bytes() const noexcept {
    std::size_t bytes = bytes_of(queued_) + bytes_of(leaving_) + withdrawals_.bytes();
    for (const std::vector<ows_entity> &batch : batches_) bytes += bytes_of(batch);
    return bytes;
}

} // namespace ows::entities
