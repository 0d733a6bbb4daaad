#pragma once

// What a save holds. Keys here are in the save's own numbering: a layer or a space is its place in the save's lists,
// which only grow.

#include "base/error.hpp"
#include "format/bytes.hpp"
#include "grid/brick.hpp"

#include <owstream/saves.h>

#include <bitset>
#include <functional>
#include <map>
#include <optional>
#include <utility>

namespace ows::save {

struct SavedNames {
    struct Layer {
        std::string name;
        Vec3 cell_size{};
        // Both are empty unless the format is one of the library's.
        std::string format{};
        std::vector<std::byte> parameters{};
    };
    std::vector<Layer> layers;
    std::vector<std::string> spaces;

    [[nodiscard]] BrickShape shape_of(const Key &key) const { return BrickShape(layers.at(key.layer).cell_size); }
    [[nodiscard]] bool has(const Key &key) const noexcept {
        return key.layer < layers.size() && key.space < spaces.size();
    }
};

// A stamp names one commit among those of all saves, and a snapshot keeps it. So where two saves have the same stamp,
// they hold the same. 0 is none.

// What a world must know of its save to play it.
struct Outline {
    std::string world_name;
    std::uint64_t next_id = 0; // These two are as in Summary.
    std::uint64_t stack = 0;
    std::bitset<256> used_layers{}; // Nothing is saved in the others.
    bool has_overrides = false;
};

// What is known of the whole save.
struct Summary {
    std::string world_name;
    std::uint64_t frame = 0;
    std::int64_t written_s = 0;
    std::uint64_t next_id = 0; // Above every spawned id that has been handed out.
    std::uint64_t chunks = 0, entities = 0, records = 0;
    std::uint64_t overrides = 0; // Of the entities: those that a chunk may have too.
    std::uint64_t stack = 0;     // The packs against which the chunks' bases were last checked, or 0.
    std::bitset<256> used_layers{};
    std::uint64_t destroyed_stamp = 0; // Of the last commit that changed which entities are destroyed.

    [[nodiscard]] std::uint64_t things() const noexcept { return chunks + entities + records; }
    [[nodiscard]] Outline outline() const { return {world_name, next_id, stack, used_layers, overrides > 0}; }
};

// A chunk's base is a hash of what the packs held under it when it was saved. A hash is odd.
constexpr std::uint64_t absent_base = 0;
constexpr std::uint64_t unknown_base = 2;

struct SavedCell {
    enum class Chunk : std::uint8_t { none, present, deleted };

    std::uint8_t slot = 0;
    Chunk chunk = Chunk::none;
    std::uint16_t asset_count = 0;
    std::uint32_t size = 0;
    std::uint32_t generator_version = 0;
    std::uint32_t entity_count = 0;
    std::uint64_t entity_bytes = 0; // Of their bodies.
    std::int64_t written_s = 0;
    std::uint64_t base = absent_base;
};

// The directory of one brick.
struct SavedBrick {
    Key key{};
    BrickShape shape;
    std::vector<SavedCell> cells{}; // By slot, and only those that hold something.
    std::uint64_t number = 0;       // The store's own.
    std::uint64_t stamp = 0;        // Of the last commit that changed anything in it.

    // Null for none.
    [[nodiscard]] const SavedCell *find(std::uint32_t slot) const noexcept;
    [[nodiscard]] Key key_of(const SavedCell &cell) const noexcept { return shape.cell_at(key, cell.slot); }
};

// An entity's base is the same for the packs' version of that one entity, in 32 bits. One that has only its bytes saved
// lies over nothing, and has this.
constexpr std::uint32_t data_only_base = 4;

// Where the save has a changed entity.
struct EntityHome {
    std::uint64_t id = 0;
    bool is_destroyed = false;
    std::optional<Key> cell{};   // Only one that was destroyed unseen has none.
    std::optional<Key> origin{}; // The cell whose chunk had it, if that is known.
    std::uint32_t body_bytes = 0;
    std::uint32_t base = unknown_base; // Of what `origin` has in the packs.
    std::int64_t destroyed_s = 0;

    [[nodiscard]] bool is_data_only() const noexcept { return !is_destroyed && base == data_only_base; }
    [[nodiscard]] bool has_base() const noexcept { return origin && base != unknown_base && base != data_only_base; }
    // The cell whose zone decides about it. One that is destroyed can only come back where it came from.
    [[nodiscard]] const std::optional<Key> &ruling_cell() const noexcept {
        return is_destroyed && origin ? origin : cell;
    }
    bool operator==(const EntityHome &) const = default;
};

// The origins of some entities, by id.
using EntityOrigins = std::map<std::uint64_t, Key>;
// The same for their bases.
using EntityBases = std::map<std::uint64_t, std::uint32_t>;

struct Damage {
    std::uint32_t kind = OWS_DAMAGED_OTHER;
    std::string cause{};
    std::optional<Key> cell{};
    std::uint64_t entity = 0;
    std::string record{};
    bool is_harmless = false; // Nothing is lost, as when another copy is sound.
};
using OnDamage = std::function<void(const Damage &)>;
using OnProgress = std::function<void(std::uint64_t done, std::uint64_t total)>;

// The sentence for the host.
[[nodiscard]] std::string damage_text(const Damage &damage, const SavedNames &names, const std::string &path);
// For damage that belongs to no one thing.
[[nodiscard]] Error damage_error(const std::string &path, std::string_view cause);
// Throws unless the save is of the `wanted` world, if that is given.
void check_world(const std::string &path, const std::string &saved, const std::optional<std::string> &wanted);

// Seconds since 1970.
[[nodiscard]] std::int64_t wall_time_s() noexcept;

} // namespace ows::save
