#include "features/live/restore.hpp"

#include "base/messages.hpp"
#include "format/entity_body.hpp"
#include "save/address.hpp"
#include "save/provenance.hpp"

namespace ows::live {
namespace {

using save::Action;

// A game that touches something new in every frame would keep the rounds going for ever. After these, the update
// thread reads the last frames' few things itself.
constexpr int most_restore_rounds = 8;
// The updates for which it waits for room in the budget.
constexpr int most_refusals = 600;
// What the journal takes for a change, beside its bytes.
constexpr std::uint64_t restored_change_bytes = 320;

} // namespace

bool Restore::advance() {
    if (rollback_ == nullptr) {
        world_.journal.set_watch(&watch_);
        // A temporary save goes by the name of the snapshot that it began as.
        const std::string own = world_.journal.is_durable() ? world_.backend.address() : "";
        return send([this, own, name = schema_.name, layers = world_.journal.numbering().table()->names.layers,
                     most_bytes = world_.budget.capacity()] {
            require(own.empty() || !save::is_same_save(path_, own), "A save cannot be restored from itself.");
            rollback_ = std::make_unique<save::Rollback>(path_, name, layers, most_bytes);
            rollback_->compare_with(*world_.backend.store().read());
        });
    }
    check_provenance();
    bytes_ = rollback_->bytes();
    const Errand errand = list_errand();
    const bool has_errand = !errand.chunks.empty() || !errand.entities.empty() || !errand.to_stage.empty();
    const bool is_locked = world_.edits.guard() != nullptr && world_.edits.guard()->holds_anything();
    if (!load_needs() || is_locked) return false;
    if (has_errand && ++rounds_ <= most_restore_rounds) return send([this, errand] { run(errand); });
    run(errand);
    if ((has_errand && !load_needs()) || !admit()) return false;
    write_entities();
    write_chunks();
    write_records();
    world_.states.jump(layer_states());
    return true;
}

void Restore::check_provenance() const {
    for (const auto &[name, bytes] : rollback_->records()) {
        const save::SavedRecords::Bytes own = save::is_provenance(name) ? world_.journal.records().find(name) : nullptr;
        if (own == nullptr || *own == bytes) continue;
        throw Error(OWS_ERROR_MISMATCH,
                    in_quotes(save::shown_address(path_)) +
                        " was made with another seed, or another version of a generator. Open the world "
                        "again, with that as its snapshot.");
    }
}

// Empty for a layer that the world lacks. A space that it lacks is added.
std::optional<Key> Restore::to_world(const Key &key) const {
    const std::optional<std::uint32_t> layer = schema_.find_layer(rollback_->names().layers[key.layer].name);
    if (!layer) return std::nullopt;
    const std::string &name = rollback_->names().spaces[key.space];
    const std::optional<std::uint32_t> space = schema_.find_space(name);
    return Key{key.x,
               key.y,
               key.z,
               static_cast<std::uint16_t>(space ? *space : world_.add_space(name)),
               static_cast<std::uint8_t>(*layer),
               key.lod};
}

bool Restore::is_in_play(const Key &key) const noexcept {
    const ChunkId id = world_.chunks.find(key);
    return id != no_id &&
           (world_.chunks.state(brick_of(id)).resident | world_.chunks.bricks()[brick_of(id)].wanted).has(slot_of(id));
}

Restore::Errand Restore::list_errand() {
    world_.journal.for_each_unsaved([this](const Key &key) { watch_.chunks.insert(key); });
    for (const auto &mark : world_.edits.marks()) watch_.chunks.insert(mark.first);
    if (world_.entities != nullptr) world_.entities->queries().list_unsaved(watch_.entities);

    Errand errand;
    const auto stage_if_due = [&](const Key &key, const std::optional<Key> &in_world) {
        if (in_world && is_in_play(*in_world) && !staged_.versions().contains(*in_world))
            errand.to_stage.push_back({key, *in_world, schema_.spaces[in_world->space].name});
    };
    const save::Numbering::Table &numbering = *world_.journal.numbering().table();
    const save::Renumbering to_own = rollback_->numbering_from(numbering.names);
    for (const Key &in_world : watch_.chunks) {
        const Key key = to_own(numbering.to_save(in_world));
        if (world_.content.origins.has_rows(in_world) || rollback_->chunks().contains(key)) continue;
        errand.chunks.push_back(key);
        stage_if_due(key, in_world);
    }
    for (const auto &chunk : rollback_->chunks()) stage_if_due(chunk.first, to_world(chunk.first));
    for (const std::uint64_t id : watch_.entities) {
        if (rollback_->entities().contains(id)) continue;
        rollback_->is_newer(id) ? rollback_->add(id) : errand.entities.push_back(id);
    }
    return errand;
}

void Restore::run(const Errand &errand) {
    for (const Key &key : errand.chunks) rollback_->add(key);
    for (const std::uint64_t id : errand.entities) rollback_->add(id);
    for (const auto &[key, in_world, space] : errand.to_stage)
        staged_.stage(in_world, space, rollback_->chunks().at(key));
}

states::States::ByLayer Restore::layer_states() const {
    states::States::ByLayer states;
    for (std::size_t layer = 0; layer < schema_.layers.size(); ++layer) {
        const auto record = rollback_->records().find(states::state_record(schema_.layers[layer].name));
        states[static_cast<std::uint8_t>(layer)] = states::first_state(
            schema_.layers[layer], record != rollback_->records().end() ? &record->second : nullptr);
    }
    return states;
}

bool Restore::load_needs() {
    world_.states.adopt_layers();
    if (!std::exchange(has_prepared_states_, true)) world_.states.prepare(layer_states());
    std::set<std::uint32_t> assets;
    for (const auto &[key, version] : staged_.versions()) {
        io::Payload *payload = version ? version->payload : nullptr;
        for (std::size_t i = 0; payload != nullptr && i < payload->asset_count; ++i)
            assets.insert(payload->asset_at(i));
    }
    std::set<std::uint64_t> reverted;
    std::vector<std::string_view> names;
    for (const auto &[id, then] : rollback_->entities()) {
        const bool follows_packs = then.action == Action::remove || entities::is_data_only(then.body);
        if (follows_packs && !entities::is_spawned(id)) reverted.insert(id);
        const std::optional<Key> cell = then.action == Action::put ? to_world(then.cell) : std::nullopt;
        if (!cell || !is_in_play(*cell)) continue;
        for (const std::string_view name : entities::decode_body(then.body, names).assets) {
            if (const std::optional<std::uint32_t> asset = schema_.find_asset(name)) assets.insert(*asset);
        }
    }
    if (world_.entities != nullptr) world_.entities->cells().list_assets_to_revert(reverted, assets);
    bool is_ready = world_.states.is_prepared();
    for (const std::uint32_t asset : assets) {
        if (!acquired_.contains(asset)) acquired_[asset] = world_.assets->acquire(asset);
        is_ready = is_ready && !world_.assets->is_on_its_way(asset);
    }
    return is_ready;
}

// False while the budget has no room yet. After it, nothing is refused.
bool Restore::admit() {
    std::uint64_t bytes = 0;
    for (const auto &entity : rollback_->entities()) bytes += entity.second.body.size();
    for (const auto &[key, then] : rollback_->chunks()) bytes += then.bytes.size() + (4 * then.assets.size());
    for (const auto &[key, version] : staged_.versions())
        bytes += version && version->payload != nullptr ? version->payload->size : 0;
    try {
        world_.edits.admit(bytes, restored_change_bytes * (rollback_->chunks().size() + rollback_->entities().size()));
    } catch (const Error &failure) {
        if (failure.status() == OWS_ERROR_BUDGET && bytes <= world_.budget.capacity() && ++refusals_ < most_refusals)
            return false;
        throw Error(failure.status(),
                    "Nothing was restored from " + in_quotes(save::shown_address(path_)) + ". " + failure.what());
    }
    for (const auto &[key, then] : rollback_->chunks()) {
        const std::optional<Key> in_world = then.action == Action::put ? to_world(key) : std::nullopt;
        if (!in_world) continue;
        payloads_[*in_world] = staged_.payload_of(then);
        if (payloads_[*in_world] == nullptr)
            throw Error(OWS_ERROR_NO_MEMORY,
                        "The allocator has no memory for the snapshot's chunks, so nothing was restored.");
    }
    return true;
}

void Restore::write_entities() {
    if (rollback_->next_id() > 0) world_.journal.ids().pass(rollback_->next_id() - 1);
    std::vector<std::uint32_t> kinds;
    std::vector<entities::Given> given;
    std::deque<std::vector<std::string_view>> names;
    for (const auto &[id, then] : rollback_->entities()) {
        const std::optional<Key> cell = then.action == Action::put ? to_world(then.cell) : std::nullopt;
        if (then.action == Action::put && (!cell || !world_.content.origins.has_rows(*cell))) continue;
        kinds.push_back(cell ? OWS_ENTITY_PUT : then.action == Action::remove ? OWS_ENTITY_REVERT : OWS_ENTITY_DESTROY);
        entities::Given &entity = given.emplace_back();
        if (cell) entity = {entities::decode_body(then.body, names.emplace_back()), cell->space, cell->layer, cell};
        entity.view.id = id;
        entity.view.position = then.position;
    }
    if (world_.entities != nullptr) world_.entities->by_id().replace({kinds, given});
}

void Restore::write_chunks() {
    const auto into_budget = [this](io::Payload *payload) {
        if (payload != nullptr && !std::exchange(payload->is_budgeted, true)) world_.budget.take(payload->size);
        return payload;
    };
    for (const auto &[own_key, then] : rollback_->chunks()) {
        const std::optional<Key> key = to_world(own_key);
        if (!key) continue;
        std::optional<content::Version> outcome;
        if (const auto staged = staged_.versions().find(*key); staged != staged_.versions().end() && is_in_play(*key))
            outcome = std::exchange(staged->second, std::nullopt);
        io::Payload *payload = then.action == Action::put ? std::exchange(payloads_[*key], nullptr) : nullptr;
        if (outcome) into_budget(outcome->payload);
        world_.edits.write_chunk(*key, then.action, into_budget(payload), outcome ? &*outcome : nullptr);
        if (is_in_play(*key)) written_.push_back(*key);
    }
}

void Restore::write_records() {
    // The names of these hold a save's own numbers for its layers and spaces.
    const bool takes_outdated = rollback_->numbering_from(world_.journal.numbering().table()->names).changes_nothing();
    const auto is_restored = [&](std::string_view name) {
        return !save::is_provenance(name) && (takes_outdated || !name.starts_with("owstream.outdated"));
    };
    std::vector<std::string> gone;
    for (const auto &record : world_.journal.records().all()) {
        if (is_restored(record.first) && !rollback_->records().contains(record.first)) gone.push_back(record.first);
    }
    for (const std::string &name : gone) world_.journal.write_record(name, nullptr);
    for (const auto &[name, bytes] : rollback_->records()) {
        const save::SavedRecords::Bytes own = world_.journal.records().find(name);
        if (is_restored(name) && (own == nullptr || *own != bytes))
            world_.journal.write_record(name, save::shared_copy(bytes));
    }
}

bool Restore::is_delivered() const {
    return world_.chunks.parting() == no_id && std::ranges::all_of(written_, [this](const Key &key) {
               const ChunkId id = world_.chunks.find(key);
               if (id == no_id) return true;
               const residency::BrickState &state = world_.chunks.state(brick_of(id));
               const Mask unpaid =
                   ((state.loaded - state.admitted()) & state.owed(world_.chunks.bricks()[brick_of(id)])) -
                   state.rare().failed - world_.chunks.scheduler().cannot_fit(brick_of(id));
               return !(state.to_deliver | state.to_evict() | unpaid).has(slot_of(id));
           });
}

void Restore::end() {
    world_.journal.set_watch(nullptr);
    if (has_prepared_states_) world_.states.prepare({});
    for (const auto &[asset, handle] : acquired_) world_.assets->release(handle);
    for (const auto &[key, payload] : payloads_) world_.content.payloads.release(payload);
}

} // namespace ows::live
