#include "features/entities/cells.hpp"

#include "format/entity_body.hpp"

namespace ows::entities {
namespace {

View with_own_data(View view, std::optional<format::ByteView> data) noexcept {
    view.data = data.value_or(view.data);
    view.is_data_only = data.has_value();
    return view;
}

} // namespace

View Cells::view_of_row(std::uint64_t id, format::ByteView row) {
    View view = decode_body(row.subspan(sizeof(Vec3)), names_);
    view.id = id;
    view.position = format::load<Vec3>(row.data());
    return view;
}

void Cells::for_each_packed(const Key &cell, const content::StoredCell &stored, const VisitPacked &visit) {
    if (stored.chunk().empty()) return;
    const format::ByteView overrides = stored.overrides();
    content::StoredCell::OwnData own_data = stored.own_data();
    std::size_t index = 0;
    const auto each = [&](const View &view) {
        const bool is_overridden =
            !overrides.empty() && (overrides[index / 8] >> (index % 8) & std::byte{1}) != std::byte{};
        ++index;
        visit(view, own_data.take(view.id), is_overridden);
    };
    decode_cell(stored.chunk(), corner_of(cell, map_.cell_size_of(cell)), names_, std::cref(each));
}

void Cells::for_each_stored(const Key &cell, const content::StoredCell &stored, const VisitStored &visit) {
    for_each_packed(cell, stored, [&](const View &view, std::optional<format::ByteView> data, bool is_overridden) {
        if (!is_overridden) visit(with_own_data(view, data), false);
    });
    stored.for_each_row([&](std::uint64_t id, format::ByteView row) {
        if (!row.empty()) visit(view_of_row(id, row), true);
    });
}

bool Cells::for_each_owned(const Key &cell, const content::StoredCell &stored, const VisitOwned &visit) {
    bool has_others = false;
    const auto unless_taken = [&](const View &view, std::optional<format::ByteView> data, bool is_overridden) {
        const Slot slot = table_.find(view.id);
        has_others = has_others || slot != no_slot || is_overridden;
        if (slot == no_slot) {
            if (!is_overridden) visit(with_own_data(view, data), slot, false);
            return;
        }
        const Record &record = table_[slot];
        if (!record.is_foreign && (record.awaits_chunk() || (!is_overridden && is_left_behind(record, cell))))
            visit(with_own_data(view, record.own_data()), slot, false);
    };
    for_each_packed(cell, stored, std::cref(unless_taken));
    stored.for_each_row([&](std::uint64_t id, format::ByteView row) {
        const bool is_owned = !row.empty() && table_.find(id) == no_slot;
        has_others = has_others || !is_owned;
        if (is_owned) visit(view_of_row(id, row), no_slot, true);
    });
    return has_others;
}

std::vector<save::Damage> Cells::damage_in(const Key &cell, const content::StoredCell &stored) const {
    std::vector<save::Damage> damage;
    stored.for_each_row([&](std::uint64_t id, format::ByteView row) {
        if (row.empty() && table_.find(id) == no_slot)
            damage.push_back({OWS_DAMAGED_ENTITY, "its bytes are wrong", journal_.numbering().to_save(cell), id});
    });
    return damage;
}

void Cells::list_needs(const Key &cell, const content::StoredCell &stored, std::vector<std::uint32_t> &assets) {
    const auto add = [&](const Look &look) { assets.insert(assets.end(), look.numbers.begin(), look.numbers.end()); };
    const auto add_stored = [&](const View &view, Slot, bool) {
        Look &look = *records_.looks().use(view);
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

void Cells::activate(const Key &cell, io::Payload &payload, const View &view, Slot reverted, bool is_row) {
    if (reverted != no_slot && !table_[reverted].destroyed) supersede(reverted);
    // It comes back when its disappearance is over.
    if (reverted != no_slot && table_[reverted].is_with_host()) return;
    if (reverted != no_slot) table_.move(reverted, cell);
    const Slot slot = reverted != no_slot ? reverted : table_.add(view.id, cell);
    Record &record = table_[slot];
    // The bytes that it has may be newer than any payload's.
    records_.take_stored(record, payload, view, is_row, record.is_data_only);
    record.is_foreign = !journal_.owns(cell);
    appearances_.reconsider(slot);
}

void Cells::show(ChunkId id, const Key &cell, io::Payload &payload) {
    const content::StoredCell stored(payload, chunks_.slots().location(id));
    table_.set_shown(cell, id, chunks_.slots().location(id));
    table_.for_each_in(cell, [&](Slot slot) {
        records_.note_own_bytes();
        appearances_.reconsider(slot);
    });
    const auto each = [&](const View &view, Slot reverted, bool is_row) {
        activate(cell, payload, view, reverted, is_row);
    };
    if (for_each_owned(cell, stored, std::cref(each))) table_.touch(cell);
    for (const save::Damage &damage : damage_in(cell, stored))
        notices_.push_back(world::damage_notice(journal_, damage));
    if (table_.home(cell)->first != no_slot || payload.size > 0) needs_.note(cell);
}

void Cells::hide(const Key &cell) {
    if (const Home &home = *table_.home(cell); home.is_touched) chunks_.invalidate(home.shown);
    table_.set_shown(cell, no_id);
    slots_.clear();
    table_.for_each_in(cell, [&](Slot slot) { slots_.push_back(slot); });
    for (const Slot slot : slots_) {
        if (table_[slot].is_unsaved()) records_.part_from_cell(table_[slot]);
        appearances_.reconsider(slot);
        records_.release_if_done(slot);
    }
}

// The packs have moved it to this cell, from one that still shows what they had before.
bool Cells::is_left_behind(const Record &record, const Key &cell) const noexcept {
    if (!record.is_pristine() || record.cell == cell || !table_.is_shown(record.cell)) return false;
    const ChunkId id = table_.home(record.cell)->shown;
    return chunks_.state(brick_of(id)).rare().outdated.has(slot_of(id));
}

// Like a revert that is not saved: whichever chunk has the entity now brings it back.
void Cells::supersede(Slot slot) {
    appearances_.withdraw(slot);
    Record &record = table_[slot];
    record.destroyed = record.is_reverted = true;
    needs_.note(record.cell);
    records_.keep_for_now(slot);
    if (record.is_with_host()) await_revival(slot);
}

void Cells::change(ChunkId id, const Key &cell, io::Payload &payload) {
    const content::StoredCell stored(payload, chunks_.slots().location(id));
    std::set<Slot> gone;
    table_.for_each_in(cell, [&](Slot slot) {
        if (table_[slot].is_pristine() && !table_[slot].is_foreign) gone.insert(slot);
    });
    const auto keep_if_same = [&](View view) {
        const Slot slot = table_.find(view.id);
        if (!gone.contains(slot)) return;
        view.data = table_[slot].own_data().value_or(view.data);
        if (!table_[slot].is_same_as(view)) return;
        gone.erase(slot);
        // Its bytes must not keep the old payload in memory.
        if (table_[slot].is_data_only) return records_.part_from_cell(table_[slot]);
        if (!table_[slot].owns_payload && !view.data.empty())
            records_.describe(table_[slot], view, io::Payloads::share(&payload), view.data.data());
    };
    if (!stored.chunk().empty())
        decode_cell(stored.chunk(), corner_of(cell, map_.cell_size_of(cell)), names_, std::cref(keep_if_same));
    for (const Slot slot : gone) supersede(slot);
    show(id, cell, payload);
    appearances_.swap_now();
}

// A reverted entity comes back from a resident cell once it has disappeared. Only a touched cell can have it.
bool Cells::revive_some() {
    if (reviving_.empty()) {
        const auto gone = std::ranges::partition(
            reverted_, [this](Slot slot) { return table_[slot].destroyed && table_[slot].is_with_host(); });
        if (gone.empty()) return false;
        reviving_.assign(gone.begin(), gone.end());
        reverted_.erase(gone.begin(), gone.end());
        cells_to_search_ = table_.touched_cells();
    } else if (!cells_to_search_.empty()) {
        const Key cell = cells_to_search_.back();
        cells_to_search_.pop_back();
        if (!table_.is_shown(cell)) return true;
        const ChunkId id = table_.home(cell)->shown;
        for_each_owned(cell, shown_cell(cell), [&](const View &view, Slot reverted, bool) {
            if (reverted == no_slot) return;
            activate(cell, *chunks_.slots().shown(id).payload, view, reverted, false);
            needs_.note(cell);
        });
    } else {
        for (const Slot slot : std::exchange(reviving_, {})) {
            if (--table_[slot].waits == 0) records_.keep_for_now(slot);
        }
    }
    return true;
}

void Cells::list_assets_to_revert(const std::set<std::uint64_t> &ids, std::set<std::uint32_t> &assets) {
    if (ids.empty() || schema_.assets.empty()) return;
    const std::vector<Key> touched = table_.touched_cells();
    std::set<Key> cells(touched.begin(), touched.end());
    for (const std::uint64_t id : ids) {
        if (const Slot slot = table_.find(id); slot != no_slot && table_.is_shown(table_[slot].cell))
            cells.insert(table_[slot].cell);
    }
    const auto add = [&](const View &view) {
        for (const std::string_view name : ids.contains(view.id) ? view.assets : view.assets.first(0)) {
            if (const std::optional<std::uint32_t> asset = schema_.find_asset(name)) assets.insert(*asset);
        }
    };
    for (const Key &cell : cells) {
        if (const format::ByteView chunk = shown_cell(cell).chunk(); !chunk.empty())
            decode_cell(chunk, {}, names_, std::cref(add));
    }
}

} // namespace ows::entities
