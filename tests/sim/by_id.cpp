// The host's dealings with entities by id, whether they are loaded or not.

#include "sim/game.hpp"

namespace ows::test::sim {

// An authored entity's id is its name. The others' are known once the library has told them.
std::optional<std::uint64_t> Game::known_id(Name name) const {
    if (!Land::is_spawned(name) && !Land::is_generated(name)) return name;
    const auto found = ledger_.id_of.find(name);
    return found != ledger_.id_of.end() ? std::optional(found->second) : std::nullopt;
}

// It may be active, changed, destroyed, lost in a crash, or one that no pack has.
Name Game::any_name() {
    const auto &changed = model_.state().things;
    if (!ledger_.active.empty() && random_.chance(0.35)) return random_.among(ledger_.active)->first;
    if (!changed.empty() && random_.chance(0.5)) return random_.among(changed)->first;
    if (!ledger_.id_of.empty() && random_.chance(0.5)) return random_.among(ledger_.id_of)->first;
    return Land::authored_name(near(things), random_.below(4));
}

// A lock surely guards an active entity, and guards another only if that happens to be in memory.
bool Game::is_guarded(Name name, ows_status status) const {
    const std::optional<Thing> thing = model_.thing(name);
    return thing && is_locked(thing->cell) && (status == OWS_ERROR_LOCKED || ledger_.is_live(name));
}

void Game::note_revert(Name name) {
    trace.note(ledger_.is_live(name) ? "revert an active entity" : "revert an inactive entity", name);
    model_.revert(name);
    if (!Land::is_spawned(name)) ledger_.reverted.insert(name);
}

void Game::hear_patched(std::uint64_t id) const {
    const Name name = id >> 62U == OWS_ENTITY_AUTHORED ? id : ledger_.name_of.at(id);
    const Id born = Land::birthplace(name);
    trace.note("event: entity saved over changed", name);
    expect(!Land::is_spawned(name) && plan_.land->origin(born, true) != plan_.land->origin(born, false),
           "no patch has changed entity", name);
}

void Game::write_by_id() {
    std::vector<ThingWrite> writes;
    for (int left = random_.pick({1, 1, 2, 5}); left > 0; --left) {
        const bool repeats = !writes.empty() && random_.chance(0.4);
        const Name name = repeats ? random_.among(writes)->thing.name : any_name();
        const Thing before = model_.thing(name).value_or(Thing{name, 0, 0, near(things), {}});
        if (!known_id(name) || !may_edit(before) || (Land::is_spawned(name) && !may_spawn())) continue;
        if (repeats) trace.note("write one id again", name);
        writes.push_back(
            {random_.pick<std::uint32_t>({OWS_ENTITY_PUT, OWS_ENTITY_DESTROY, OWS_ENTITY_REVERT}), altered(before)});
    }
    if (!writes.empty()) write_by_id(writes);
}

void Game::write_by_id(const std::vector<ThingWrite> &writes) {
    GivenThings given;
    std::uint64_t bytes = 0;
    for (const auto &[kind, thing] : writes) {
        given.add(thing, known_id(thing.name).value());
        bytes += kind == OWS_ENTITY_PUT ? thing.data.size : 0;
    }
    const ows_entity *entities = given.data();
    std::vector<ows_entity_write> batch;
    batch.reserve(writes.size());
    for (const ThingWrite &write : writes) batch.push_back({write.kind, 0, entities[batch.size()]});
    const ows_status status = ows_entity_apply(world_, batch.data(), given.count(), &error_);
    const auto guarded = [&](const ThingWrite &write) { return is_guarded(write.thing.name, status); };
    if (!accepted(status, bytes, std::ranges::any_of(writes, guarded))) return;

    bool leaves_no_trace = false;
    for (const auto &[kind, thing] : writes) {
        const Name name = thing.name;
        trace.note(std::array{"authored id", "spawned id", "generated id"}.at(known_id(name).value() >> 62U));
        if (!model_.thing(name)) trace.note("id that no entity has");
        if (kind == OWS_ENTITY_PUT) {
            trace.note(ledger_.is_live(name) ? "put an active entity" : "put an inactive entity", name);
            note_put(model_.placed_anew(thing), false);
        } else if (kind == OWS_ENTITY_DESTROY) {
            trace.note(ledger_.is_live(name) ? "destroy an active entity" : "destroy an inactive entity", name);
            model_.destroy(name);
        } else {
            note_revert(name);
        }
        leaves_no_trace = leaves_no_trace || (kind != OWS_ENTITY_PUT && !Land::is_spawned(name));
    }
    if (leaves_no_trace) stamp();
}

void Game::put_data() {
    if (ledger_.active.empty() || ledger_.unpatched) return;
    const Thing thing = random_.among(ledger_.active)->second;
    if (!ledger_.is_live(thing.name) || !may_edit(thing)) return;
    Thing after = thing;
    after.data = {random_.next(), random_.pick({8U, 20U, 90U}), thing.data.assets};
    GivenThings given;
    given.add(after, ledger_.id_of.at(thing.name));
    const ows_entity_write write{OWS_ENTITY_PUT_DATA, 0, *given.data()};
    if (!accepted(ows_entity_apply(world_, &write, 1, &error_), after.data.size, is_locked(thing.cell))) return;
    trace.note(model_.state().things.contains(thing.name) ? "put data of a saved entity" : "put data alone", after);
    model_.put_data(thing.name, after.data);
    ledger_.active[thing.name] = after;
    stamp();
}

// Takes an id just past the last that was given out, which no later spawn may then be given.
void Game::put_ahead_of(std::uint64_t last_id) {
    const Thing thing = new_thing();
    const std::uint64_t id = last_id + random_.between(1, 2);
    trace.note("put ahead of the spawns", thing.name);
    ledger_.id_of[thing.name] = id;
    write_by_id({{OWS_ENTITY_PUT, thing}});
    if (model_.thing(thing.name))
        ledger_.name_of[id] = thing.name;
    else
        ledger_.id_of.erase(thing.name);
}

void Game::revert_cell() {
    const Name name = any_name();
    const std::optional<Thing> thing = model_.thing(name);
    Id cell = thing ? thing->cell : near(things);
    if (!Land::is_spawned(name) && random_.chance(0.5)) cell = plan_.land->home_of(name);
    if (!may_edit(cell)) return;
    const std::set<Name> names = model_.names_in_respawn(cell);
    const ows_key key = cell.key();
    const std::uint64_t failures = devices_.failures;
    const ows_status status = ows_entity_revert_cell(world_, &key, &error_);
    trace.note(status == OWS_OK ? "revert a cell" : "failed revert of a cell", cell, status);
    if (is_failed_read(status, failures)) return;
    const bool locked =
        is_locked(cell) || std::ranges::any_of(names, [&](Name one) { return is_guarded(one, status); });
    if (!accepted(status, 0, locked)) return;
    for (const Name one : names) note_revert(one);
    if (!std::ranges::all_of(names, Land::is_spawned)) stamp();
}

void Game::locate() {
    const Name name = any_name();
    const std::optional<std::uint64_t> id = known_id(name);
    if (!id) return;
    ows_entity entity{};
    const std::uint64_t failures = devices_.failures;
    const ows_status status = ows_entity_locate(world_, *id, &entity, &error_);
    trace.note(status == OWS_OK ? "locate" : "locate nothing", name, status);
    if (is_failed_read(status, failures)) return;
    if (status == OWS_ERROR_ABSENT) {
        return expect(!model_.thing(name) || !(model_.state().things.contains(name) || ledger_.is_live(name)), "entity",
                      name, "cannot be located");
    }
    ok(status);
    expect(ledger_.check(entity).name == name, "another was located in place of entity", name);
}

} // namespace ows::test::sim
