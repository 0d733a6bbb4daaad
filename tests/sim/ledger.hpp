#pragma once

#include "sim/model.hpp"

namespace ows::test::sim {

// What the host has been given in one session. It checks each event against the model and the events before it.
class Ledger {
public:
    struct Resident {
        Content content;
        const void *data = nullptr; // Null once it is dropped.
        std::uint64_t size = 0;
        void *prepared = nullptr;
        std::uint64_t cost = 0;
        PoolBytes pool_bytes{}; // Stated by the packs, or declared and accepted.
        bool is_usable = true;
    };
    struct Totals {
        std::uint64_t loads = 0, evictions = 0, failures = 0;
    };

    Ledger(const Plan &plan, const Model &model) : plan_(plan), model_(model) {}

    // The first is for every event, and the second for those of chunks, assets and entities.
    void count(const ows_event &event);
    void take(const ows_event &event);
    void *prepare(const Id &id, const void *data, std::uint64_t size);
    void dispose(const Id &id, void *prepared);
    // Fails unless the entity is as the model has it, with an id that no other has had.
    Thing check(const ows_entity &entity);
    void check_bytes(const Id &id, const Resident &chunk) const;
    void set_usable(const Id &id);
    // After close, all must have been taken back. After abandon, only what was prepared.
    void end_session(bool closed);

    template <class Test>
    void forget_ids(const Test &is_gone) {
        std::erase_if(id_of, [&](const auto &entry) { return is_gone(entry.first); });
        std::erase_if(name_of, [&](const auto &entry) { return is_gone(entry.second); });
    }

    // Active, and not on its way out as destroyed or reverted.
    [[nodiscard]] bool is_live(Name name) const {
        return active.contains(name) && !reverted.contains(name) && !replaced.contains(name) && model_.thing(name);
    }
    [[nodiscard]] bool is_usable(const Id &id) const {
        const auto found = resident.find(id);
        return found != resident.end() && found->second.is_usable;
    }
    // An evict that comes behind hides or disappearances has been decided before them.
    [[nodiscard]] bool may_have_left(const Id &id) const {
        return id.layer == things || (id.layer != OWS_ASSET_LAYER && has_shows[id.layer]);
    }
    [[nodiscard]] bool has_assets(unsigned needed) const { return (needed & ~assets) == 0; }

    std::map<Id, Resident> resident; // With assets.
    unsigned assets = 0;             // The usable ones.
    std::map<Name, Thing> active;    // As each was last edited.
    std::set<Name> reverted;         // And neither put nor seen to appear since.
    std::set<Name> replaced;         // Active, and not as a restore has made them.
    std::optional<Model> unpatched;  // While a mount has taken the packs, and the host may not have heard of it.
    Ids drawn;
    std::map<int, Totals> totals; // By layer.
    Ids marked;
    std::multimap<unsigned, std::uint64_t> acquired, requested; // Assets and their handles.
    std::array<bool, layer_count> has_shows{};
    bool prepares = false;
    bool abandoned = false;

    // These last through all sessions.
    std::map<Name, std::uint64_t> id_of;
    std::map<std::uint64_t, Name> name_of;

private:
    struct Prepared {
        Id id;
        std::string bytes;
    };

    void arrive(const Id &id, const ows_event &event);
    void leave(const Id &id, const ows_event &event);
    void asset_leaves(unsigned asset);
    void appear(const ows_entity &entity);
    void disappear(const ows_entity &entity);

    const Plan &plan_;
    const Model &model_;
    std::unordered_map<void *, std::unique_ptr<Prepared>> prepared_;
};

} // namespace ows::test::sim
