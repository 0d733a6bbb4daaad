// Holding what was read against a state of the model.

#include "sim/model.hpp"

namespace ows::test::sim {

std::shared_ptr<const State> Model::as_read(const std::shared_ptr<const State> &state, const Reading &reading) {
    if (state->trails.empty()) return state;
    auto exact = std::make_shared<State>(*state);
    const auto is_read = [&](const std::optional<Thing> &thing) {
        return thing && std::ranges::count(reading.cells.at(thing->cell), *thing) > 0;
    };
    for (const auto &[name, trail] : std::exchange(exact->trails, {})) {
        if (is_read(exact->things.at(name))) continue;
        if (const auto found = std::ranges::find_if(trail, is_read); found != trail.end())
            exact->things[name] = *found;
        else if (!trail.front())
            exact->things.erase(name);
    }
    return exact;
}

bool Model::may_read_as(const State &state, const Id &id, const MaybeContent &read) const {
    const auto is = [&](const MaybeContent &content) {
        return id.layer == tiles ? read.value_or(Content{}).tag == content.value_or(Content{}).tag
                                 : same_bytes(read, content);
    };
    if (const auto changed = state.chunks.find(id); changed != state.chunks.end()) return is(changed->second);
    if (land_.origin(id, patched) != Land::Origin::gap || state.kept.contains(id)) return is(pristine(id));
    return is(std::nullopt) || (plan_.keeps && id.layer != sky && is(pristine(id)));
}

std::string Model::difference(const State &state, const Reading &reading) const {
    if (reading.layer_states && *reading.layer_states != layer_states(state)) return "the layers have other states";
    for (const auto &[number, read] : reading.records) {
        if (!same_bytes(read, record(state, number)))
            return words("the record", record_names[number], "is", or_nothing(read));
    }
    for (const auto &[id, read] : reading.chunks) {
        if (!may_read_as(state, id, read)) return words("the chunk", id, "is", or_nothing(read));
    }
    for (const auto &[cell, read] : reading.cells) {
        Things all = things_in(state, cell);
        const bool is_kept = state.kept.contains(cell);
        // One that is as it was generated is there only if it has been kept, or is in memory.
        std::erase_if(all, [&, &found = read](const Thing &thing) {
            return !is_kept && Land::is_generated(thing.name) && !state.things.contains(thing.name) &&
                   std::ranges::count(found, thing.name, &Thing::name) == 0;
        });
        if (all == read) continue;
        const auto [ours, theirs] = std::ranges::mismatch(all, read);
        return words("the cell", cell, "has", theirs != read.end() ? words(*theirs) : "nothing", "in place of",
                     ours != all.end() ? words(*ours) : "nothing");
    }
    return {};
}

} // namespace ows::test::sim
