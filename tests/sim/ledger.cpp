#include "sim/ledger.hpp"

namespace ows::test::sim {
namespace {

bool holds_pattern(const Id &id) { return id.layer != things && id.layer != tiles; }

} // namespace

void *Ledger::prepare(const Id &id, const void *data, std::uint64_t size) {
    auto made = std::make_unique<Prepared>(Prepared{id, std::string(static_cast<const char *>(data), size)});
    void *address = made.get();
    prepared_[address] = std::move(made);
    trace.note("prepare", id);
    return address;
}

void Ledger::dispose(const Id &id, void *prepared) {
    const auto found = prepared_.find(prepared);
    expect(found != prepared_.end() && found->second->id == id, "what was prepared for", id, "was disposed of twice");
    const auto chunk = resident.find(id);
    expect(abandoned || chunk == resident.end() || chunk->second.prepared != prepared, "what was prepared for", id,
           "was disposed of before its evict");
    prepared_.erase(found);
}

void Ledger::check_bytes(const Id &id, const Resident &chunk) const {
    if (chunk.data == nullptr || !holds_pattern(id)) return;
    expect(Content::of(chunk.data, chunk.size).same_bytes(chunk.content), "the bytes of", id,
           "have changed under the host");
}

void Ledger::arrive(const Id &id, const ows_event &event) {
    Resident now{{},
                 event.data,
                 event.size,
                 event.prepared,
                 0,
                 model_.is_changed(id) ? PoolBytes{} : model_.stated_costs(id),
                 !plan_.has_uploads(id.layer)};
    if (now.pool_bytes != PoolBytes{})
        trace.note(id.layer == OWS_ASSET_LAYER ? "asset with a stated cost" : "chunk with a stated cost");
    if (id.layer != things) {
        const MaybeContent newest =
            id.layer == OWS_ASSET_LAYER ? Content::of_asset(asset_named(event.text)) : model_.chunk(id);
        expect(newest.has_value(), "the absent chunk", id, "was delivered");
        now.content = *newest;
        const Content got = holds_pattern(id) ? Content::of(event.data, event.size) : *newest;
        expect(got.same_bytes(*newest), "the chunk", id, "came as", got, "and its newest write is", *newest);
        expect(has_assets(newest->assets), "the chunk", id, "came before its assets were usable");
        expect(reinterpret_cast<std::uintptr_t>(event.data) % 16 == 0, "the chunk", id, "is not aligned");
        const auto made = prepared_.find(event.prepared);
        expect(prepares ? made != prepared_.end() &&
                              made->second->bytes == std::string_view(static_cast<const char *>(event.data), event.size)
                        : event.prepared == nullptr,
               "the chunk", id, "came with what was prepared from other bytes");
    }
    const auto [place, is_new] = resident.try_emplace(id, now);
    expect(is_new == (event.kind != OWS_EVENT_CHANGE), "the chunk", id,
           is_new ? "changed before its load" : "loaded twice with no evict");
    if (is_new) return;
    expect(!marked.contains(id), "the marked chunk", id, "was changed");
    check_bytes(id, place->second);
    now.cost = place->second.cost;
    now.pool_bytes = place->second.pool_bytes;
    now.is_usable = place->second.is_usable;
    place->second = now;
}

void Ledger::leave(const Id &id, const ows_event &event) {
    const auto found = resident.find(id);
    expect(found != resident.end(), "the chunk", id, "was evicted with no load");
    expect(event.data == found->second.data && event.prepared == found->second.prepared, "the evict of", id,
           "has other pointers than its load");
    check_bytes(id, found->second);
    expect(!drawn.contains(id), "the chunk", id, "was evicted before it was hidden");
    expect(!marked.contains(id), "the marked chunk", id, "was evicted");
    resident.erase(found);
    if (id.layer != things) return;
    for (const auto &[name, thing] : active)
        expect(thing.cell != id, thing, "is still active at the evict of its cell");
}

void Ledger::asset_leaves(unsigned asset) {
    const unsigned bit = 1U << asset;
    assets &= ~bit;
    const char *name = asset_names[asset];
    expect(!acquired.contains(asset), "the acquired asset", name, "was evicted");
    if (requested.contains(asset)) trace.note("requested asset taken back");
    for (const auto &[id, chunk] : resident)
        expect((chunk.content.assets & bit) == 0, "the asset", name, "left before", id);
    for (const auto &entry : active)
        expect((entry.second.data.assets & bit) == 0, "the asset", name, "left before", entry.second);
}

Thing Ledger::check(const ows_entity &entity) {
    const Thing thing = Thing::of(entity);
    const bool is_old = unpatched && unpatched->thing(thing.name) == thing;
    const std::optional<Thing> newest = is_old ? thing : model_.thing(thing.name);
    expect(newest.has_value(), thing, "was destroyed, or never existed");
    expect(thing == *newest, thing, "should be", *newest);
    expect(entity.flags == (model_.is_on_map(thing) ? 0U : unsigned{OWS_ENTITY_OFF_MAP}), thing, "has the flags",
           entity.flags);
    expect(id_of.try_emplace(thing.name, entity.id).first->second == entity.id, thing, "has had two ids");
    expect(name_of.try_emplace(entity.id, thing.name).first->second == thing.name, thing, "has the id of another");
    return thing;
}

void Ledger::appear(const ows_entity &entity) {
    const Thing thing = check(entity);
    trace.note("event: appear", thing);
    expect(active.emplace(thing.name, thing).second, thing, "appeared twice");
    expect(has_assets(thing.data.assets), thing, "appeared before its assets were usable");
    if (reverted.erase(thing.name) > 0) trace.note("event: appear after a revert");
}

void Ledger::disappear(const ows_entity &entity) {
    const Thing thing = Thing::of(entity);
    trace.note("event: disappear", thing);
    expect(active.erase(thing.name) == 1, thing, "disappeared with no appearance");
    const bool is_replaced = (entity.flags & OWS_ENTITY_REPLACED) != 0;
    if (is_replaced) trace.note(unpatched ? "entity that a mount changes" : "restored entity", thing.name);
    if (replaced.erase(thing.name) > 0) return;
    if (is_replaced)
        expect(model_.thing(thing.name) != thing || reverted.contains(thing.name), thing, "was replaced by the same");
    else if (reverted.contains(thing.name))
        expect((entity.flags & OWS_ENTITY_DESTROYED) != 0, thing, "was reverted, and did not disappear as destroyed");
    else if ((entity.flags & OWS_ENTITY_DESTROYED) == 0)
        check(entity);
    else
        expect(!model_.thing(thing.name), thing, "was not destroyed");
}

void Ledger::count(const ows_event &event) {
    if (event.kind == OWS_EVENT_LOAD || event.kind == OWS_EVENT_ASSET_LOAD) ++totals[event.key.layer].loads;
    if (event.kind == OWS_EVENT_EVICT || event.kind == OWS_EVENT_ASSET_EVICT) ++totals[event.key.layer].evictions;
    if (event.kind == OWS_EVENT_FAIL) ++totals[event.key.layer].failures;
}

void Ledger::take(const ows_event &event) {
    const Id id = Id::of(event.key);
    const auto *entities = static_cast<const ows_entity *>(event.data);
    switch (event.kind) {
    case OWS_EVENT_LOAD: trace.note("event: load", id, event.size); return arrive(id, event);
    case OWS_EVENT_CHANGE: trace.note("event: change", id, event.size); return arrive(id, event);
    case OWS_EVENT_EVICT: trace.note("event: evict", id); return leave(id, event);
    case OWS_EVENT_ASSET_LOAD:
        trace.note("event: asset load", asset_named(event.text));
        expect(id == asset_id(asset_named(event.text)), "the asset", event.text, "has the key", id);
        arrive(id, event);
        if (is_usable(id)) set_usable(id);
        return;
    case OWS_EVENT_ASSET_EVICT:
        trace.note("event: asset evict", asset_named(event.text));
        leave(id, event);
        return asset_leaves(asset_named(event.text));
    case OWS_EVENT_SHOW:
        trace.note("event: show", id);
        return expect(is_usable(id) && has_shows[id.layer] && drawn.insert(id).second, "the chunk", id,
                      "was shown twice, before it was usable, or in a layer with no shows");
    case OWS_EVENT_HIDE:
        trace.note("event: hide", id);
        return expect(drawn.erase(id) == 1, "the chunk", id, "was hidden and not shown");
    case OWS_EVENT_ENTITIES_APPEAR:
        for (std::uint64_t at = 0; at < event.count; ++at) appear(entities[at]);
        return;
    case OWS_EVENT_ENTITIES_DISAPPEAR:
        for (std::uint64_t at = 0; at < event.count; ++at) disappear(entities[at]);
        return;
    default: expect(false, "an event has the kind", event.kind);
    }
}

void Ledger::set_usable(const Id &id) {
    resident.at(id).is_usable = true;
    if (id.layer == OWS_ASSET_LAYER) assets |= 1U << id.x;
}

void Ledger::end_session(bool closed) {
    if (closed && !resident.empty()) expect(false, "the chunk", resident.begin()->first, "was never evicted");
    if (closed && !active.empty()) expect(false, active.begin()->second, "never disappeared");
    expect(prepared_.empty(), prepared_.size(), "results of prepare were never disposed of");
    resident.clear();
    active.clear();
    reverted.clear();
    replaced.clear();
    unpatched.reset();
    drawn.clear();
    totals.clear();
    marked.clear();
    acquired.clear();
    requested.clear();
    assets = 0;
    has_shows = {};
    abandoned = false;
}

} // namespace ows::test::sim
