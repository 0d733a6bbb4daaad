// The host's edits to entities.

#include "sim/game.hpp"

namespace ows::test::sim {
namespace {

// In a soak.
constexpr std::size_t most_spawned = 60;

} // namespace

bool Game::may_edit(const Thing &thing) const {
    return Land::is_spawned(thing.name) || may_edit(Land::birthplace(thing.name));
}

// Positions are multiples of a power of two, so that they are saved exactly.
Thing Game::altered(Thing thing) {
    const auto within = [&](int cell) { return (cell * cell_units) + (random_.below(10 * 1024) / 1024.0); };
    const Id to = random_.chance(0.3) && thing.cell.lod == 0 ? thing.cell : near(things);
    thing.x = within(to.x);
    thing.y = within(to.y);
    thing.cell.space = to.space;
    if (random_.chance(0.7)) thing.data = any_content(true);
    if (plan_.is_by_bounds(things) && random_.chance(0.5)) thing.extent = Extent::any(random_.next());
    return thing;
}

Thing Game::new_thing() { return altered({Land::spawned_name(++spawned_count_), 0, 0, near(things), {}}); }

bool Game::may_spawn() const {
    const auto &all = model_.state().things;
    return !plan_.is_soak ||
           static_cast<std::size_t>(std::distance(all.lower_bound(Land::spawned_name(0)), all.end())) < most_spawned;
}

void Game::note_put(const Thing &thing, bool only_moves) {
    trace.note(model_.is_on_map(thing) ? "put entity" : "put entity off the map", thing);
    const auto active = ledger_.active.find(thing.name);
    if (active != ledger_.active.end() && thing.cell.lod != active->second.cell.lod)
        trace.note(thing.cell.lod > active->second.cell.lod ? "entity that grows" : "entity that shrinks");
    if (only_moves && thing.cell.lod > 0) trace.note("move a large entity");
    if (only_moves && position_interval_s_ > 0 && active != ledger_.active.end())
        model_.drift(thing);
    else
        model_.put(thing);
    if (active != ledger_.active.end()) active->second = thing;
    ledger_.reverted.erase(thing.name);
}

void Game::spawn() {
    if (!may_spawn()) return;
    Batch batch;
    GivenThings given;
    std::uint64_t bytes = 0;
    for (int left = random_.pick({1, 1, 3}); left > 0; --left) {
        given.add(batch.put.emplace_back(new_thing()));
        bytes += batch.put.back().data.size;
    }
    std::array<std::uint64_t, 3> ids{};
    if (!accepted(ows_entity_spawn(world_, given.data(), given.count(), ids.data(), &error_), bytes, false)) return;
    for (std::size_t at = 0; at < batch.put.size(); ++at) {
        const Name name = batch.put[at].name;
        trace.note("spawn", name);
        expect(ledger_.name_of.emplace(ids[at], name).second, batch.put[at], "was given the id of another");
        ledger_.id_of[name] = ids[at];
        just_spawned_.push_back(name);
    }
    apply(batch);
    if (!plan_.is_soak && random_.chance(0.1)) put_ahead_of(ids[batch.put.size() - 1]);
}

void Game::change_things() {
    std::set<Name> names;
    bool must_be_known = true;
    if (!just_spawned_.empty() && random_.chance(0.4)) {
        names.insert(*random_.among(just_spawned_));
    } else if (!model_.state().things.empty() && random_.chance(0.3)) {
        names.insert(random_.among(model_.state().things)->first);
        must_be_known = ledger_.active.contains(*names.begin());
    }
    for (int left = random_.pick({0, 1, 3}); left > 0 && !ledger_.active.empty(); --left) {
        const Thing &thing = random_.among(ledger_.active)->second;
        if (may_edit(thing)) names.insert(thing.name);
    }
    if (!names.empty()) change_things({names.begin(), names.end()}, must_be_known);
}

// Entities move while other changes are committed, which is when their saved positions fall behind.
void Game::wander() {
    if (position_interval_s_ == 0 || ledger_.active.empty()) return;
    for (int frames = random_.between(2, 5); frames > 0; --frames) {
        for (int left = 3; left > 0 && !ledger_.active.empty(); --left)
            change_things({random_.among(ledger_.active)->first}, true, EditKind::moves);
        random_.chance(0.5) ? change_things() : write_record();
        frame(0.4);
    }
    random_.chance(0.5) ? lose_power() : look_at_save();
}

void Game::change_things(const std::vector<Name> &names, bool must_be_known) {
    using enum EditKind;
    change_things(names, must_be_known, random_.pick({moves, moves, edits, edits, destroys}));
}

void Game::change_things(const std::vector<Name> &names, bool must_be_known, EditKind kind) {
    using enum EditKind;
    Batch batch;
    batch.only_moves = kind == moves;
    GivenThings given;
    std::vector<std::uint64_t> ids;
    std::vector<double> positions;
    std::uint64_t bytes = 0;
    bool locked = false;
    bool all_exist = true;
    for (const Name name : names) {
        const auto id = ledger_.id_of.find(name);
        const std::optional<Thing> before = model_.thing(name);
        if (id == ledger_.id_of.end() || (before && !may_edit(*before))) return;
        all_exist = all_exist && before;
        must_be_known = must_be_known && !ledger_.reverted.contains(name) && !ledger_.replaced.contains(name);
        locked = locked || (before && is_locked(before->cell));
        Thing thing = altered(before.value_or(Thing{name, 0, 0, {0, 0, 0, things}, {}}));
        if (kind == moves && before) thing = {name, thing.x, thing.y, before->cell, before->data, before->extent};
        if (kind == destroys)
            batch.destroyed.push_back(name);
        else
            batch.put.push_back(thing);
        given.add(thing, id->second);
        ids.push_back(id->second);
        positions.insert(positions.end(), {thing.x, thing.y, static_cast<double>(name)});
        bytes += thing.data.size;
    }
    ows_status status = OWS_OK;
    if (kind == moves) status = ows_entity_move(world_, ids.data(), positions.data(), given.count(), &error_);
    if (kind == edits) status = ows_entity_edit(world_, given.data(), given.count(), &error_);
    if (kind == destroys) status = ows_entity_destroy(world_, ids.data(), given.count(), &error_);
    expect(all_exist || status != OWS_OK, "an entity that does not exist was changed");
    if (status == OWS_ERROR_ABSENT) {
        trace.note("refusal: not active");
        return expect(!all_exist || !must_be_known, "entity", names[0], "or one after it cannot be changed");
    }
    if (accepted(status, bytes, locked)) apply(batch);
}

} // namespace ows::test::sim
