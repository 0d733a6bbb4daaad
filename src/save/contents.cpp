#include "save/contents.hpp"

#include "base/messages.hpp"

#include <algorithm>
#include <chrono>

namespace ows::save {
namespace {

std::string place_text(const Key &cell, const SavedNames &names) {
    std::string text = cell_text(cell);
    if (!names.has(cell)) return text;
    text += " of layer " + in_quotes(names.layers[cell.layer].name);
    if (cell.lod > 0) text += ", level " + std::to_string(cell.lod);
    return cell.space > 0 ? text + ", space " + in_quotes(names.spaces[cell.space]) : text;
}

} // namespace

const SavedCell *SavedBrick::find(std::uint32_t slot) const noexcept {
    if (slot < cells.size() && cells[slot].slot == slot) return &cells[slot];
    const auto found = std::ranges::lower_bound(cells, slot, {}, &SavedCell::slot);
    return found != cells.end() && found->slot == slot ? &*found : nullptr;
}

std::string damage_text(const Damage &damage, const SavedNames &names, const std::string &path) {
    const std::string place = damage.cell ? place_text(*damage.cell, names) : "";
    const auto of_thing = [&](const std::string &thing, const char *remedy) {
        return "In the save " + in_quotes(path) + ", " + thing + " is damaged: " + damage.cause + ". " + remedy;
    };
    switch (damage.kind) {
    case OWS_DAMAGED_CHUNK: return of_thing("the chunk " + place, "Write it or revert it.");
    case OWS_DAMAGED_ENTITY:
        return of_thing("the entity " + std::to_string(damage.entity) + (damage.cell ? " in cell " + place : ""),
                        "Put it, revert it or destroy it.");
    case OWS_DAMAGED_RECORD:
        return of_thing("the record " + in_quotes(damage.record.substr(0, 200)), "Write it or delete it.");
    default: return damage_error(path, damage.cause + (damage.is_harmless ? ", though nothing is lost" : "")).what();
    }
}

Error damage_error(const std::string &path, std::string_view cause) {
    return {OWS_ERROR_CORRUPT, "The save " + in_quotes(path) + " is damaged: " + std::string(cause) +
                                   ". Restore it from a snapshot or a backup, or run \"owstream save repair\"."};
}

void check_world(const std::string &path, const std::string &saved, const std::optional<std::string> &wanted) {
    if (!wanted || *wanted == saved) return;
    throw Error(OWS_ERROR_MISMATCH, in_quotes(path) + " is a save of the world " + in_quotes(saved) + ", not of " +
                                        in_quotes(*wanted) +
                                        ". Open it with that world's packs, or choose another save.");
}

std::int64_t wall_time_s() noexcept {
    return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now().time_since_epoch()).count();
}

} // namespace ows::save
