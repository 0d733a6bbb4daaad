#pragma once

#include "sim/plan.hpp"

#include <memory>

namespace ows::test::sim {

// What play has changed. An empty value is a deletion.
struct State {
    std::map<Id, MaybeContent> chunks;
    std::map<Name, std::optional<Thing>> things;
    std::map<Name, Content> own_data; // Of entities that otherwise follow the packs, unless `things` has them.
    std::map<std::size_t, MaybeContent> records;
    std::map<int, std::uint32_t> layer_states;
    Ids kept; // Generated chunks that are sure to be in the save.
    // What a file may hold in place of an entity that has only moved since it was saved. Empty: no change at all.
    std::map<Name, std::vector<std::optional<Thing>>> trails;
};
using States = std::vector<std::shared_ptr<const State>>;

// The states that a file may hold: the last that is sure to have reached it, and all later ones.
class History {
public:
    // Returns its number.
    std::uint64_t add(const std::shared_ptr<const State> &state);
    void confirm(std::uint64_t number);
    [[nodiscard]] const States &possible() const { return possible_; }
    [[nodiscard]] bool any_confirmed() const { return any_confirmed_; }

private:
    States possible_;
    std::uint64_t first_ = 0;
    bool any_confirmed_ = false;
};

// What the blocking reads give, which run no generator or source. A tile chunk that is absent reads as empty.
struct Reading {
    std::map<Id, MaybeContent> chunks;
    std::map<Id, Things> cells;
    std::map<std::size_t, MaybeContent> records;
    std::optional<LayerStates> layer_states; // Of a world that has just opened.
};

// Says what the world holds, by the documented rules alone. It knows nothing of memory, reads or commits.
class Model {
public:
    explicit Model(const Plan &plan) : plan_(plan), land_(*plan.land) {}

    [[nodiscard]] MaybeContent chunk(const Id &id) const;
    // As if play had changed nothing.
    [[nodiscard]] MaybeContent pristine(const Id &id) const;
    [[nodiscard]] MaybeContent record(std::size_t number) const { return record(state_, number); }
    [[nodiscard]] std::optional<Thing> thing(Name name) const;
    [[nodiscard]] Things things_in(const Id &cell) const { return things_in(state_, cell); }
    // Of a layer by bounds.
    [[nodiscard]] Things all_things() const;
    // As they were last asked for.
    [[nodiscard]] LayerStates layer_states() const { return layer_states(state_); }
    // What the packs say of a chunk or an asset.
    [[nodiscard]] PoolBytes stated_costs(const Id &id) const;
    [[nodiscard]] bool is_changed(const Id &id) const { return state_.chunks.contains(id); }
    // False only if the cell has nothing to load.
    [[nodiscard]] bool may_exist(const Id &id) const;
    // True for a chunk that has been there all through the session.
    [[nodiscard]] bool has_always_existed(const Id &id) const;
    // No fewer than the cell needs directly.
    [[nodiscard]] unsigned most_assets_of(const Id &id) const;
    [[nodiscard]] Things pristine_things(const Id &cell) const;
    [[nodiscard]] bool is_on_map(const Thing &thing) const;
    // Works out the cell of one that has been given its position and space.
    [[nodiscard]] Thing placed(const Thing &given) const;
    // The same, wherever it was before.
    [[nodiscard]] Thing placed_anew(Thing thing) const;
    // Those that a revert of the cell reverts.
    [[nodiscard]] std::set<Name> names_in_respawn(const Id &cell) const;
    [[nodiscard]] bool may_be_kept(const Id &id) const;

    void write(const Id &id, const MaybeContent &content);
    void revert(const Id &id);
    void write_record(std::size_t number, const MaybeContent &content);
    void set_layer_state(int layer, std::uint32_t state);
    void put(const Thing &thing);
    void put_data(Name name, const Content &data);
    // A move that need not be saved with its frame.
    void drift(const Thing &thing);
    // This frame and all later ones have the entity's present position, or those of all entities.
    void fix_position(Name name);
    void fix_positions();
    void destroy(Name name);
    void revert(Name name);
    // The generator's chunk is saved, unless a pack or the save has one there.
    void keep(const Id &id);
    void change_source(const Id &id) { ++source_versions_[id]; }
    [[nodiscard]] bool has_changed_source(const Id &id) const { return source_versions_.contains(id); }

    [[nodiscard]] const State &state() const { return state_; }
    // The same copy until the next change.
    const std::shared_ptr<const State> &frozen();
    void restore(const std::shared_ptr<const State> &state);
    // The state with each entity that has a trail at the point of it that the reading shows.
    [[nodiscard]] static std::shared_ptr<const State> as_read(const std::shared_ptr<const State> &state,
                                                              const Reading &reading);
    // Empty if they agree.
    [[nodiscard]] std::string difference(const State &state, const Reading &reading) const;
    // The chunks and cells that any session has changed, whether or not that lasted.
    [[nodiscard]] const Ids &touched() const { return touched_; }

    bool patched = false;

private:
    [[nodiscard]] LayerStates layer_states(const State &state) const;
    [[nodiscard]] static Thing with_own_data(const State &state, Thing thing);
    [[nodiscard]] Things things_in(const State &state, const Id &cell) const;
    [[nodiscard]] MaybeContent record(const State &state, std::size_t number) const;
    [[nodiscard]] bool may_read_as(const State &state, const Id &id, const MaybeContent &read) const;

    const Plan &plan_;
    const Land &land_;
    State state_;
    std::shared_ptr<const State> frozen_;
    std::map<Id, std::uint64_t> source_versions_;
    Ids touched_;
};

} // namespace ows::test::sim
