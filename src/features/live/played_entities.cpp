#include "features/live/played_entities.hpp"

#include <owstream/entities.h>

#include <cmath>

namespace ows::live {

void PlayedEntities::begin() {
    journal_.stale_entities().set_watch(&committed_);
    saved_.clear();
    moved_.clear();
    cells_.clear();
}

const PlayedEntities::Versions *PlayedEntities::compare(const Key &cell, pack::NextStack &next) {
    const BrickShape shape(next.catalog().schema().layers[cell.layer].cell_size);
    const auto [moved, is_new] = moved_.try_emplace(shape.brick_of(cell));
    try {
        if (is_new) moved->second = next.compare(moved->first, shape, {}).moved;
    } catch (const Error &) {
        return nullptr;
    }
    if (!moved->second.has(shape.slot_of(cell))) return nullptr;
    if (!cells_.contains(cell)) cells_.emplace(cell, Versions{{next.former_scanner(), cell}, {next.scanner(), cell}});
    return &cells_.at(cell);
}

void PlayedEntities::read_save(save::Reader &reader, const save::Numbering &numbering, pack::NextStack &next) {
    if (!reader.outline().has_overrides) return;
    const auto check = [&](const save::EntityHome &home) {
        const std::optional<Key> cell = home.has_base() ? numbering.to_world(*home.origin) : std::nullopt;
        const Versions *versions = cell ? compare(*cell, next) : nullptr;
        if (versions != nullptr && versions->next.of(home.id) != home.base) saved_[home.id] = {*cell, home.base};
    };
    reader.for_each_home(check, [](const save::Damage &) {});
}

void PlayedEntities::gather(const std::function<bool(const Key &)> &still_has) {
    save::Takeovers recent = std::exchange(committed_, {});
    if (origins_.rows() != nullptr) origins_.rows()->list_takeovers(recent);
    for (const auto &[id, origin] : recent) {
        if (origin && !still_has(*origin)) continue;
        takeovers_[id] = origin;
        if (origin && asked_.insert(*origin).second) uncompared_.push_back(*origin);
    }
}

// The world has the new packs already, so nothing may fail the mount.
void PlayedEntities::compare_more(pack::NextStack &next) noexcept {
    try {
        for (const Key &cell : std::exchange(uncompared_, {})) static_cast<void>(compare(cell, next));
    } catch (const std::bad_alloc &) { // NOLINT(bugprone-empty-catch): the other cells say nothing.
    }
}

void PlayedEntities::tell(world::Notices &notices) {
    for (const auto &[id, origin] : takeovers_) {
        saved_.erase(id);
        if (origin) saved_[id] = {*origin, save::unknown_base};
    }
    bool has_told = false;
    for (const auto &[id, saved] : saved_) {
        const auto cell = cells_.find(saved.origin);
        if (cell == cells_.end() || !cell->second.next.are_known()) continue;
        // The former file may have been overwritten.
        const std::uint32_t former = cell->second.former.are_known() ? cell->second.former.of(id) : saved.base;
        if (former == save::unknown_base || former == cell->second.next.of(id)) continue;
        notices.push_back({.kind = OWS_EVENT_ENTITY_SAVED_OVER_CHANGED, .key = saved.origin, .handle = id});
        journal_.stale_entities().add(id, former);
        has_told = true;
    }
    if (!has_told || takeovers_.empty() || origins_.rows() == nullptr) return;
    // Each must be in the save by the commit that writes its former base.
    origins_.rows()->catch_up_positions(INFINITY);
    if (journal_.is_durable()) journal_.note_own_change();
}

} // namespace ows::live
