#include "save/entity_rules.hpp"

#include "format/entity_body.hpp"

#include <algorithm>

namespace ows::save {
namespace {

// A move changes nothing here, so only an entity's first change reads the packs.
void renew_base(const EntityChange &change, const Changes &changes, EntityHome &home) {
    if (!home.is_destroyed && entities::is_data_only(change.body)) {
        home.origin = home.cell;
        home.base = data_only_base;
        return;
    }
    if (change.origin) home.origin = change.origin;
    const bool becomes_whole = home.base == data_only_base && (home.is_destroyed || !change.body.empty());
    if (!home.origin || !(change.renews_base || change.origin || becomes_whole)) return;
    home.base = changes.entity_base_of ? changes.entity_base_of(*home.origin, home.id) : change.last->base;
}

} // namespace

std::vector<EntityChange> merge_entity_changes(const Changes &changes) {
    std::vector<std::pair<std::uint64_t, const Changes::Entity *>> sorted;
    sorted.reserve(changes.entities.size());
    for (const Changes::Entity &entity : changes.entities) sorted.emplace_back(entity.id, &entity);
    std::sort(sorted.begin(), sorted.end());
    std::vector<EntityChange> merged;
    merged.reserve(sorted.size());
    for (const auto &[id, entity] : sorted) {
        require(entity->body.size() <= OWS_MAX_SAVED_BYTES, "An entity is too large to save.");
        EntityChange &change = !merged.empty() && merged.back().id() == id ? merged.back() : merged.emplace_back();
        change.last = entity;
        if (!entity->body.empty()) change.body = entity->body;
        if (entity->origin) change.origin = entity->origin;
        change.renews_base = change.renews_base || entity->renews_base;
    }
    return merged;
}

NextHome next_home(const EntityChange &change, const EntityHome *old, const Changes &changes) {
    const Changes::Entity &entity = *change.last;
    const bool can_override = !entities::is_spawned(entity.id);
    const bool had_base = old != nullptr && old->has_base();
    if (!change.is_put() && !(entity.action == Action::tombstone && can_override)) return {std::nullopt, had_base};

    EntityHome home = old != nullptr ? *old : EntityHome{entity.id};
    home.is_destroyed = !change.is_put();
    home.destroyed_s = change.is_put() ? 0 : entity.written_s;
    if (entity.cell) home.cell = entity.cell;
    if (!change.body.empty()) home.body_bytes = static_cast<std::uint32_t>(change.body.size());
    if (can_override) renew_base(change, changes, home);
    return {home, had_base && (change.renews_base || change.origin || home.is_data_only())};
}

} // namespace ows::save
