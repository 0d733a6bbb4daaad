#pragma once

#include "base/error.hpp"
#include "grid/key.hpp"
#include "pack/location.hpp"

#include <deque>
#include <map>
#include <optional>
#include <shared_mutex>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace ows::pack {

struct LayerInfo;
// Returns what is wrong with a chunk of level 0, as a phrase, or null. For any thread.
using ChunkCheck = const char *(*)(const LayerInfo &layer, std::span<const std::byte> bytes) noexcept;

struct LayerInfo {
    std::string name{}, format{};
    std::vector<std::byte> metadata{};
    std::vector<std::byte> parameters{}; // What its format needs to read a chunk.
    ChunkCheck check = nullptr;          // Set if the library reads its chunks.
    Vec3 cell_size{};
    std::uint32_t lod_count = 1;
    std::uint32_t state = OWS_LAYER_ON; // In a new game.
    std::array<std::int32_t, 3> min_cell{INT32_MAX, INT32_MAX, INT32_MAX};
    std::array<std::int32_t, 3> max_cell{INT32_MIN, INT32_MIN, INT32_MIN};
};

struct SpaceInfo {
    std::string name;
    Vec3 min{}, max{};
};

struct PoolInfo {
    std::string name;
};

struct AssetInfo {
    std::string name;
    Location location;
    std::vector<std::uint32_t> needs;
    bool resident = false;
    bool is_gone = false;                             // An update has deleted it, or no pack that is open now holds it.
    std::array<std::uint32_t, OWS_MAX_POOLS> costs{}; // By pool.
    bool is_unlisted = false; // It was deleted before the world opened, so the host need never hear of it.

    // Leaves it only its name and its number.
    void forget() noexcept {
        location = {};
        needs.clear();
        costs = {};
        resident = false;
        is_gone = true;
    }
};

// An asset that another stack of packs has added, removed or described otherwise.
struct AssetChange {
    std::uint32_t number = 0;
    std::span<const std::uint32_t> former_needs{};
};

// A world's names and their numbers. Held in deques, so pointers into them stay valid when more are added.
//
// A mount changes the assets while jobs run. So other threads use `find_asset`, `describe` and `with_asset` alone.
class Schema {
public:
    Schema();
    Schema(const Schema &) = delete;
    Schema &operator=(const Schema &) = delete;
    ~Schema() = default;

    // Each adds the name, or finds it. A layer found with another cell size is OWS_ERROR_MISMATCH.
    std::uint32_t add_layer(const std::string &layer_name, const Vec3 &cell_size);
    std::uint32_t add_space(const std::string &space_name);
    std::uint32_t add_asset(const std::string &asset_name);
    std::uint32_t add_pool(const std::string &pool_name);

    [[nodiscard]] std::optional<std::uint32_t> find_layer(std::string_view layer_name) const;
    [[nodiscard]] std::optional<std::uint32_t> find_space(std::string_view space_name) const;
    [[nodiscard]] std::optional<std::uint32_t> find_asset(std::string_view asset_name) const;

    // Returns read(info).
    template <class Read>
    auto with_asset(std::uint32_t number, Read &&read) const {
        const std::shared_lock lock(assets_mutex_);
        require(number < assets.size(), "That asset is not one of this world's.");
        return read(assets[number]);
    }

    // `chunk (3, 4, 0) of layer "terrain"`, with its level and space unless they are 0; or `asset "name"`.
    [[nodiscard]] std::string describe(const Key &key) const;
    void append_description(std::string &text, const Key &key) const;

    // What its layer's check finds wrong with a chunk's bytes, or null.
    [[nodiscard]] const char *find_fault(const Key &key, std::span<const std::byte> bytes) const noexcept {
        if (key.layer == asset_layer || key.lod != 0) return nullptr;
        const LayerInfo &layer = layers[key.layer];
        return layer.check != nullptr ? layer.check(layer, bytes) : nullptr;
    }
    // Throws OWS_ERROR_CORRUPT if that finds anything. `origin` is where the bytes come from.
    void check_chunk(const Key &key, std::span<const std::byte> bytes, std::string_view origin) const;

    // `"a" needs "b" needs "a"` if assets need each other in a circle; otherwise empty.
    [[nodiscard]] std::string find_asset_cycle() const;

    // About what it takes in memory. It looks at every name.
    [[nodiscard]] std::size_t bytes() const noexcept;
    // ---- For changing the packs of a running world.
    // These two make a new schema a copy. Only `adopt` changes what the second reads, so it is for any thread.
    void copy_all_but_assets(const Schema &other);
    void copy_assets(const Schema &other);
    // Keeps the numbers, the layers and the spaces, for packs that are about to be mounted afresh.
    void forget_packs() noexcept;
    // Becomes what a copy of it has, given the assets that differ, and fills in the needs that those had. What the host
    // may point at is kept.
    void adopt(const Schema &next, std::span<AssetChange> changes);

    // How many assets there are, but for the unlisted ones at the end.
    [[nodiscard]] std::size_t listed_asset_count() const noexcept;

    // Forgets the assets from number `count` on.
    void truncate_assets(std::size_t count) noexcept;

    std::string name = "world"; // The first pack's or the last update's, like the metadata.
    std::vector<std::byte> metadata;
    std::deque<LayerInfo> layers;
    std::deque<SpaceInfo> spaces;
    std::deque<AssetInfo> assets;
    std::deque<PoolInfo> pools;
    std::vector<ows_portal> portals;                                    // Of all the packs.
    std::map<std::string, std::vector<std::byte>, std::less<>> records; // The named ones, later packs winning.
    bool may_lack_base = false;                                         // The first pack may be a patch.

private:
    using Numbers = std::unordered_map<std::string_view, std::uint32_t>; // The keys point into the deques.

    Numbers layer_numbers_, space_numbers_, asset_numbers_, pool_numbers_;
    mutable std::shared_mutex assets_mutex_;
    std::deque<std::vector<std::uint32_t>> former_needs_;
    std::deque<std::vector<ows_portal>> former_portals_;
    std::deque<std::vector<std::byte>> former_bytes_; // Of records and metadata.
};

// "(64, 64, 0)", for messages.
[[nodiscard]] std::string cell_size_text(const Vec3 &cell_size);

} // namespace ows::pack
