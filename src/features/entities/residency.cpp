#include "features/entities/entities.hpp"

#include "format/entity_body.hpp"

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

void Entities::adopt_layer(std::uint32_t number) noexcept {
    residency::Layer &layer = chunks_.layer(number);
    cell_sizes_[number] = layer.cell_size;
    is_by_bounds_[number] = is_by_bounds(schema_.layers[number].format, schema_.layers[number].parameters);
    layer.has_changes = layer.is_prepared = false;
    // The smallest entities take about a third as much in a chunk as in the table.
    layer.expansion = 3;
}

View Entities::view_of_row(std::uint64_t id, format::ByteView row) {
    View view = decode_body(row.subspan(sizeof(Vec3)), names_);
    view.id = id;
    view.position = format::load<Vec3>(row.data());
    return view;
}

bool Entities::for_each_owned(const Key &cell, const content::StoredCell &stored, const VisitOwned &visit) {
    const format::ByteView overrides = stored.overrides();
    content::StoredCell::OwnData own_data = stored.own_data();
    bool has_others = false;
    std::size_t index = 0;
    const auto unless_overridden = [&](const View &view) {
        const Slot slot = table_.find(view.id);
        const bool is_overridden =
            !overrides.empty() && (overrides[index / 8] >> (index % 8) & std::byte{1}) != std::byte{};
        const bool is_owned = slot == no_slot ? !is_overridden
                                              : (table_[slot].destroyed && table_[slot].is_reverted) ||
                                                    (!is_overridden && is_left_behind(table_[slot], cell));
        has_others = has_others || slot != no_slot || is_overridden;
        ++index;
        std::optional<format::ByteView> data = own_data.take(view.id);
        if (!is_owned) return;
        if (slot != no_slot) data = table_[slot].own_data();
        View played = view;
        played.data = data.value_or(view.data);
        played.is_data_only = data.has_value();
        visit(played, slot, false);
    };
    if (!stored.chunk().empty())
        decode_cell(stored.chunk(), corner_of(cell, cell_size_of(cell)), names_, std::cref(unless_overridden));
    stored.for_each_row([&](std::uint64_t id, format::ByteView row) {
        const bool is_owned = !row.empty() && table_.find(id) == no_slot;
        has_others = has_others || !is_owned;
        if (is_owned) visit(view_of_row(id, row), no_slot, true);
    });
    return has_others;
}

std::vector<save::Damage> Entities::damage_in(const Key &cell, const content::StoredCell &stored) const {
    std::vector<save::Damage> damage;
    stored.for_each_row([&](std::uint64_t id, format::ByteView row) {
        if (row.empty() && table_.find(id) == no_slot)
            damage.push_back({OWS_DAMAGED_ENTITY, "its bytes are wrong", journal_.numbering().to_save(cell), id});
    });
    return damage;
}

void Entities::list_needs(const Key &cell, const content::StoredCell &stored, std::vector<std::uint32_t> &assets) {
    const auto add = [&](const Look &look) { assets.insert(assets.end(), look.numbers.begin(), look.numbers.end()); };
    const auto add_stored = [&](const View &view, Slot, bool) {
        Look &look = *looks_.use(view);
        add(look);
        --look.users;
    };
    if (!stored.is_only_packed()) for_each_owned(cell, stored, std::cref(add_stored));
    table_.for_each_in(cell, [&](Slot slot) {
        if (!table_[slot].destroyed) add(*table_[slot].look);
    });
    std::ranges::sort(assets);
    assets.erase(std::unique(assets.begin(), assets.end()), assets.end());
}

// A cell's load goes ahead of its entities' events, and its evict behind them. One with nothing stored has neither.
void Entities::on_transition(world::Transition &transition, ows_event &event) {
    using Kind = world::Transition::Kind;
    if (event.kind == OWS_EVENT_ASSET_LOAD && awaited_assets_.contains(static_cast<std::uint32_t>(event.key.x))) {
        transition.has_sequel = true;
        asset_shown();
    }
    if (!origins_.has_rows(event.key) || transition.kind == Kind::fail) return;
    transition.has_sequel = true;
    const bool was_told = transition.kind != Kind::load && table_.home(event.key)->is_told;
    transition.is_hidden = event.size == 0 && !was_told;
    if (transition.kind == Kind::evict) return hidden(event.key);
    if (!was_told) event.kind = OWS_EVENT_LOAD;

    transition.kind == Kind::load ? shown(transition.id, event.key, *transition.payload)
                                  : changed(transition.id, event.key, *transition.payload);
    table_.home(event.key)->is_told = !transition.is_hidden;
}

void Entities::on_usable(ChunkId id) {
    const Key key = chunks_.bricks().key_of(id);
    if (key.layer == asset_layer && awaited_assets_.contains(static_cast<std::uint32_t>(key.x))) asset_shown();
}

void Entities::reconsider_cell(const Key &cell, bool is_swap) {
    table_.for_each_in(cell, [this](Slot slot) { reconsider(slot); });
    is_swapping_ = is_swapping_ || (is_swap && has_queued());
}

void Entities::activate(const Key &cell, io::Payload &payload, const View &view, Slot reverted, bool is_row) {
    if (reverted != no_slot && !table_[reverted].destroyed) supersede(reverted);
    // It comes back when its disappearance is over.
    if (reverted != no_slot && table_[reverted].is_in_events()) return;
    if (reverted != no_slot) table_.move(reverted, cell);
    const Slot slot = reverted != no_slot ? reverted : table_.add(view.id, cell);
    Record &record = table_[slot];
    if (record.is_data_only) {
        // It keeps the bytes that it has, which may be newer than any payload's.
        --std::exchange(record.look, looks_.use(view))->users;
        record.bounds = view.bounds;
        record.distance = view.distance;
        part_from_cell(record);
    } else {
        const bool has_data = !view.data.empty();
        describe(record, view, has_data ? io::Payloads::share(&payload) : nullptr,
                 has_data ? view.data.data() : nullptr);
        record.owns_payload = false;
    }
    record.position = view.position;
    record.stored_cell = cell;
    record.has_row = is_row;
    record.is_from_chunk = !is_row;
    record.is_data_only = view.is_data_only;
    record.destroyed = false;
    reconsider(slot);
}

void Entities::shown(ChunkId id, const Key &cell, io::Payload &payload) {
    const content::StoredCell stored(payload, chunks_.slots().location(id));
    table_.set_shown(cell, id, chunks_.slots().location(id));
    table_.for_each_in(cell, [&](Slot slot) {
        weights_are_stale_ = true;
        reconsider(slot);
    });
    const auto each = [&](const View &view, Slot reverted, bool is_row) {
        activate(cell, payload, view, reverted, is_row);
    };
    if (for_each_owned(cell, stored, std::cref(each))) table_.touch(cell);
    for (const save::Damage &damage : damage_in(cell, stored))
        notices_.push_back(world::damage_notice(journal_, damage));
    if (table_.home(cell)->first != no_slot || payload.size > 0) note_needs(cell);
}

void Entities::hidden(const Key &cell) {
    if (const Home &home = *table_.home(cell); home.is_touched) chunks_.invalidate(home.shown);
    table_.set_shown(cell, no_id);
    slots_.clear();
    table_.for_each_in(cell, [&](Slot slot) { slots_.push_back(slot); });
    for (const Slot slot : slots_) {
        if (table_[slot].is_unsaved()) part_from_cell(table_[slot]);
        reconsider(slot);
        release_if_done(slot);
    }
}

void Entities::asset_shown() {
    slots_.swap(without_assets_);
    without_assets_.clear();
    awaited_assets_.clear();
    std::ranges::sort(slots_);
    slots_.erase(std::unique(slots_.begin(), slots_.end()), slots_.end());
    for (const Slot slot : slots_) {
        if (table_[slot].id != 0) reconsider(slot);
    }
}

bool Entities::has_assets(const Record &record) const noexcept {
    return std::ranges::all_of(record.look->numbers, [&](std::uint32_t asset) { return assets_->is_usable(asset); });
}

bool Entities::is_open(const Key &cell) const noexcept {
    return table_.is_shown(cell) && (shows_ == nullptr || !shows_->is_enabled(cell.layer) || shows_->is_shown(cell));
}

bool Entities::should_show(const Record &record) const noexcept {
    return !record.destroyed && is_open(record.cell) && has_assets(record);
}

// Queues the record if the host's idea of it is out of date.
void Entities::reconsider(Slot slot) {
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

void Entities::note_needs(const Key &cell) {
    Home *home = table_.home(cell);
    if (schema_.assets.empty() || home == nullptr || home->shown == no_id) return;
    if (!std::exchange(home->needs_are_stale, true)) stale_needs_.push_back(cell);
}

// A resident cell holds the assets of the entities that are in it now.
bool Entities::catch_up() {
    if (stale_needs_.empty()) return false;
    for (const Key &cell : stale_needs_) {
        Home *home = table_.home(cell);
        if (home == nullptr || !std::exchange(home->needs_are_stale, false) || home->shown == no_id) continue;
        numbers_.clear();
        const Look *last = nullptr;
        table_.for_each_in(cell, [&](Slot slot) {
            const Record &record = table_[slot];
            if (record.destroyed || std::exchange(last, record.look) == record.look) return;
            numbers_.insert(numbers_.end(), record.look->numbers.begin(), record.look->numbers.end());
        });
        std::ranges::sort(numbers_);
        numbers_.erase(std::unique(numbers_.begin(), numbers_.end()), numbers_.end());
        assets_->set_needs(home->shown, numbers_);
    }
    stale_needs_.clear();
    return true;
}

// True if they appear.
bool Entities::fill_batch(std::vector<ows_entity> &batch) {
    bool appears = false;
    for (; has_queued() && batch.size() < batch_entities; ++next_queued_) {
        const Slot slot = queued_[next_queued_];
        Record &record = table_[slot];
        const bool should = should_show(record);
        if (should != record.told && !batch.empty() && should != appears) break;
        record.queued = false;
        if (should == record.told) {
            reconsider(slot);
            release_if_done(slot);
            continue;
        }
        changes_.note(slot);
        batch.push_back(to_host(record));
        appears = record.told = should;
        if (!should && !std::exchange(record.leaving, true)) leaving_.push_back(slot);
        if (!should) reconsider(slot);
    }
    return appears;
}

bool Entities::next_event(ows_event &event) {
    catch_up();
    if (!has_news()) return false;
    if (batches_out_ == batches_.size()) batches_.emplace_back();
    std::vector<ows_entity> &batch = batches_[batches_out_];
    batch.clear();
    bool appears = false;
    withdrawals_.take(batch, withdrawals_.empty() ? 0 : batch_entities, retired_);
    try {
        appears = batch.empty() && fill_batch(batch);
    } catch (...) {
        for (const ows_entity &untold : batch) table_[table_.find(untold.id)].told ^= true;
        throw;
    }
    if (!has_queued()) queued_.resize(next_queued_ = 0);
    is_swapping_ = is_swapping_ && has_news();
    if (batch.empty()) return false;
    ++batches_out_;
    point_at(event, appears ? OWS_EVENT_ENTITIES_APPEAR : OWS_EVENT_ENTITIES_DISAPPEAR, batch);
    return true;
}

void Entities::revise_shutdown_events(std::deque<ows_event> &events) {
    std::erase_if(events, [this](const ows_event &event) {
        const Home *home = table_.home(event.key);
        return origins_.has_rows(event.key) && event.size == 0 && (home == nullptr || !home->is_told);
    });
    last_.clear();
    while (!withdrawals_.empty()) withdrawals_.take(last_, last_.size() + batch_entities, retired_);
    for (Slot slot = 0; slot < table_.slot_limit(); ++slot) {
        if (table_[slot].told) last_.push_back(to_host(table_[slot]));
    }
    if (!last_.empty()) point_at(events.emplace_front(world::blank_event), OWS_EVENT_ENTITIES_DISAPPEAR, last_);
}

world::MemoryUse Entities::memory() const noexcept {
    std::size_t of_lists = bytes_of(queued_) + bytes_of(reverted_) + bytes_of(reviving_) + bytes_of(leaving_) +
                           withdrawals_.bytes() + kept_.bytes() + bytes_of(retired_) + bytes_of(moved_);
    for (const std::vector<ows_entity> &batch : batches_) of_lists += bytes_of(batch);
    return {table_.bytes() + looks_.bytes() + of_lists + unsaved_.bytes() + stale_.bytes(), table_.free_bytes()};
}

void Entities::add_statistics(ows_stats &stats) const noexcept { stats.unsaved_entities = unsaved_.count(); }

void Entities::release_if_done(Slot slot) {
    Record &record = table_[slot];
    if (record.id == 0 || record.is_in_events()) return;
    if (record.is_adrift) unsaved_.note(slot, What::position);
    // The packs may change before its cell comes again, so only bytes that play has saved are of use.
    if (record.is_pristine() && !table_.is_shown(record.cell)) record.destroyed = record.is_reverted = true;
    if (record.change != nullptr || record.waits > 0) return;
    if (!record.destroyed && table_.is_shown(record.cell)) return;
    // What is known or loaded of its cell may lack its row.
    const ChunkId id = !record.destroyed && record.has_changed ? chunks_.find(record.cell) : no_id;
    if (id != no_id) {
        const residency::BrickState &state = chunks_.state(brick_of(id));
        if ((chunks_.bricks()[brick_of(id)].wanted & (state.loading | state.loaded)).has(slot_of(id))) {
            part_from_cell(record);
            keep_for_now(slot);
            return;
        }
        if ((state.located - state.rare().corrupt).has(slot_of(id))) chunks_.invalidate(id);
    }
    retire(record);
    table_.remove(slot);
}

void Entities::expire() {
    if (batches_out_ == 0 && retired_.empty()) return;
    batches_out_ = 0;
    batches_.resize(std::min(batches_.size(), kept_batches));
    for (const Slot slot : leaving_) {
        table_[slot].leaving = false;
        if (table_[slot].is_adrift) unsaved_.note(slot, What::position);
        if (table_[slot].is_unsaved()) part_from_cell(table_[slot]);
        release_if_done(slot);
    }
    leaving_.clear();
    for (io::Payload *payload : retired_) payloads_.release(payload);
    retired_.clear();
}

// An entity that was spawned or edited has bytes of its own, which the engine must know of to give its cell up for
// them.
void Entities::weigh_cells() {
    std::map<ChunkId, std::uint64_t> own_bytes;
    for (Slot slot = 0; slot < table_.slot_limit(); ++slot) {
        const Record &record = table_[slot];
        if (record.id == 0 || record.counts_as_unsaved || !record.owns_payload || record.size == 0) continue;
        if (table_.is_shown(record.cell)) own_bytes[table_.home(record.cell)->shown] += record.size;
    }
    for (const auto &[id, bytes] : own_bytes) {
        const std::uint64_t all = chunks_.slots().shown(id).payload->size + bytes;
        chunks_.set_resident_size(id, static_cast<std::uint32_t>(std::min<std::uint64_t>(all, OWS_MAX_CHUNK_BYTES)));
    }
}

void Entities::begin_update(double /*played_s*/) {
    const bool room_is_short =
        chunks_.scheduler().waits_for_room() || (residency::Weight{} - budget_.room()).is_positive();
    if (room_is_short && std::exchange(weights_are_stale_, false)) weigh_cells();
    looks_.sweep();
    stale_.look_again([this](Slot slot) { keep_for_now(slot); });
    kept_due_ = kept_.size();
}

void Entities::keep_for_now(Slot slot) {
    if (!std::exchange(table_[slot].is_kept, true)) kept_.push(slot);
}

bool Entities::do_chore() {
    constexpr std::size_t most_records = 64;
    if (kept_due_ == 0) return revive_some();
    for (std::size_t count = 0; count < most_records && kept_due_ > 0; ++count, --kept_due_) {
        const Slot slot = kept_.pop();
        if (table_[slot].id == 0) continue;
        table_[slot].is_kept = false;
        release_if_done(slot);
    }
    return true;
}

} // namespace ows::entities
