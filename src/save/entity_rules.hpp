#pragma once

// What a frame's changes make of saved entities, in every store.

#include "save/changes.hpp"

namespace ows::save {

// What all of a frame's changes to one entity come to.
struct EntityChange {
    const Changes::Entity *last = nullptr;
    format::ByteView body{}; // Empty: keep the one that the save has.
    std::optional<Key> origin{};
    bool renews_base = false;

    [[nodiscard]] std::uint64_t id() const noexcept { return last->id; }
    [[nodiscard]] bool is_put() const noexcept { return last->action == Action::put; }
};

// In the order of the ids.
[[nodiscard]] std::vector<EntityChange> merge_entity_changes(const Changes &changes);

struct NextHome {
    std::optional<EntityHome> home; // Empty if the save is to know nothing of it.
    bool is_settled = false;        // It no longer counts as saved over a change of the packs.
};

// `old` is null for an entity that the save does not have.
[[nodiscard]] NextHome next_home(const EntityChange &change, const EntityHome *old, const Changes &changes);

} // namespace ows::save
