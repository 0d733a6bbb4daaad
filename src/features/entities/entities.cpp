#include "features/entities/entities.hpp"

namespace ows::entities {

Entities::Entities(const pack::Schema &schema, const content::Origins &origins, world::Chunks &chunks,
                   world::Edits &edits, save::Journal &journal, io::Payloads &payloads, residency::Budget &budget,
                   world::OutOfMemoryLatch &latch, world::Notices &notices, assets::Assets *assets)
    : origins_(origins), chunks_(chunks), journal_(journal), assets_(assets), map_(schema, origins),
      records_(schema, origins, map_, table_, chunks, journal, payloads, budget), needs_(schema, table_, assets_),
      appearances_(table_, records_, needs_, assets_), remote_changes_(table_, records_, appearances_),
      cells_(schema, map_, table_, records_, needs_, appearances_, chunks, journal, notices),
      foreign_(table_, records_, needs_, appearances_, cells_, remote_changes_, chunks, journal),
      editor_(map_, table_, records_, needs_, appearances_, cells_, foreign_, edits, journal, payloads, latch),
      by_id_(map_, table_, records_, needs_, appearances_, cells_, editor_, edits, journal, latch),
      queries_(table_, records_, cells_, journal, notices),
      replicas_(origins, table_, records_, needs_, appearances_, remote_changes_) {}

void Entities::adopt_layer(std::uint32_t number) noexcept {
    map_.adopt_layer(number);
    residency::Layer &layer = chunks_.layer(number);
    layer.has_changes = layer.is_prepared = false;
    // The smallest entities take about a third as much in a chunk as in the table.
    layer.expansion = 3;
}

// A cell's load goes ahead of its entities' events, and its evict behind them. One with nothing stored has neither.
void Entities::on_transition(world::Transition &transition, ows_event &event) {
    using Kind = world::Transition::Kind;
    if (event.kind == OWS_EVENT_ASSET_LOAD && appearances_.awaits(static_cast<std::uint32_t>(event.key.x))) {
        transition.has_sequel = true;
        appearances_.asset_shown();
    }
    if (!origins_.has_rows(event.key) || transition.kind == Kind::fail) return;
    transition.has_sequel = true;
    const bool was_told = transition.kind != Kind::load && table_.home(event.key)->is_told;
    transition.is_hidden = event.size == 0 && !was_told;
    if (transition.kind == Kind::evict) return cells_.hide(event.key);
    if (!was_told) event.kind = OWS_EVENT_LOAD;

    if (journal_.ownership() != nullptr) foreign_.follow(transition.id, event.key, *transition.payload);
    transition.kind == Kind::load ? cells_.show(transition.id, event.key, *transition.payload)
                                  : cells_.change(transition.id, event.key, *transition.payload);
    table_.home(event.key)->is_told = !transition.is_hidden;
}

void Entities::on_usable(ChunkId id) {
    const Key key = chunks_.bricks().key_of(id);
    if (key.layer == asset_layer && appearances_.awaits(static_cast<std::uint32_t>(key.x))) appearances_.asset_shown();
}

void Entities::revise_shutdown_events(std::deque<ows_event> &events) {
    std::erase_if(events, [this](const ows_event &event) {
        const Home *home = table_.home(event.key);
        return origins_.has_rows(event.key) && event.size == 0 && (home == nullptr || !home->is_told);
    });
    appearances_.add_shutdown_event(events);
}

void Entities::on_mount(std::span<const pack::AssetChange> assets) {
    table_.note_mount();
    if (assets.empty() || !records_.looks().renumber()) return;
    for (Slot slot = 0; slot < table_.slot_limit(); ++slot) {
        if (table_[slot].id == 0 || table_[slot].destroyed) continue;
        needs_.note(table_[slot].cell);
        appearances_.reconsider(slot);
    }
}

world::MemoryUse Entities::memory() const noexcept {
    return {table_.bytes() + records_.bytes() + appearances_.bytes() + cells_.bytes() + editor_.bytes() +
                replicas_.bytes() + remote_changes_.bytes() + foreign_.bytes(),
            table_.free_bytes()};
}

} // namespace ows::entities
