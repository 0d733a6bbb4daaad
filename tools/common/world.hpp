#pragma once

#include "common/failure.hpp"
#include "common/relay.hpp"

#include <owstream/entities.h>
#include <owstream/streaming.h>
#include <owstream/tiles.h>

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ows::tools {

using Vec3 = std::array<double, 3>;

constexpr const char *entities_format = "owstream.entities";
constexpr const char *tiles_format = "owstream.tiles";

// As in ows_http_desc. Empty and 0 are the defaults.
struct HttpOptions {
    std::vector<std::string> headers;
    std::string cache;
    uint64_t cache_bytes = 0;
    std::string ca_file;
    double timeout_s = 0;
};

// A pack or a folder of slices, and the patches over it. Each may be a URL.
struct WorldFiles {
    std::string path{}; // Empty for a save alone, or a world whose layers are all added.
    std::vector<std::string> patches{};
    std::string save{}; // A save to lay over them, which is only read, in place.
    HttpOptions http{};
    // Whether `path` may be a patch whose base is missing. It must then be the only file.
    bool may_lack_base = false;
};

// An open world. Errors are thrown as Failures.
class World {
public:
    // What lost frames or a damaged entity in the save do. A damaged chunk or record always fails to be read.
    enum class Damage : uint8_t { refuses, is_noted };

    // These two are for reading whole, and start no thread. The second shows the conversion of an old save.
    explicit World(const WorldFiles &files);
    World(const WorldFiles &files, Feedback &feedback, Damage damage);
    World(const WorldFiles &files, ows_world_desc desc);
    ~World();
    World(const World &) = delete;
    World &operator=(const World &) = delete;

    [[nodiscard]] ows_world *get() const { return world_; }
    // For messages, so a URL is without its credentials.
    [[nodiscard]] const std::string &path() const { return path_; }
    [[nodiscard]] const char *name() const { return info_.name; }
    [[nodiscard]] std::string_view metadata() const {
        return {static_cast<const char *>(info_.metadata), static_cast<size_t>(info_.metadata_size)};
    }
    [[nodiscard]] uint32_t asset_count() const { return info_.asset_count; }
    [[nodiscard]] ows_asset_info asset(uint32_t number) const;
    [[nodiscard]] std::span<const ows_portal> portals() const {
        return {info_.portals, static_cast<size_t>(info_.portal_count)};
    }
    [[nodiscard]] const std::vector<ows_layer_info> &layers() const { return layers_; }
    [[nodiscard]] const std::vector<ows_space_info> &spaces() const { return spaces_; }
    [[nodiscard]] std::vector<std::string> pool_names() const;
    // The first pack, and then its patches.
    [[nodiscard]] std::vector<ows_pack_info> packs() const;
    [[nodiscard]] ows_stats stats() const;
    [[nodiscard]] uint32_t state_of(const ows_key &key) const;
    [[nodiscard]] bool holds_entities(size_t layer) const;
    [[nodiscard]] bool holds_tiles(size_t layer) const;

    // Asks for the layers and spaces again, after calls that have added to them.
    void describe();
    // These find the one of that name, if the world has it already. A layer is added with no content.
    uint8_t add_layer(const std::string &name, const Vec3 &cell_size, uint32_t lod_count);
    uint16_t add_space(const std::string &name);

    [[nodiscard]] uint8_t find_layer(const std::string &name) const;
    [[nodiscard]] uint16_t find_space(const std::string &name) const;

    // Whether any layer has cells along this axis.
    [[nodiscard]] bool is_sliced(size_t axis) const;

    // The sliced axes first.
    [[nodiscard]] std::array<size_t, 3> ground_axes() const;

    // The longest side of the smallest cells; 0 without layers.
    [[nodiscard]] double finest_cell() const;

    void for_each_chunk(const std::function<void(const ows_chunk_entry &)> &visit) const;
    void for_each_record(const std::function<void(const char *name)> &visit) const;

    // The bytes last until the next read.
    [[nodiscard]] std::span<const unsigned char> read(const ows_key &key) const;
    // The names of the assets that the chunk of the last `read` needs.
    [[nodiscard]] std::span<const char *const> needs_of_read() const;
    [[nodiscard]] std::span<const unsigned char> read_record(const char *name) const;
    [[nodiscard]] std::span<const ows_entity> read_entities(const ows_key &cell) const;
    [[nodiscard]] std::span<const ows_tile_edit> read_tiles(const ows_key &cell) const;
    [[nodiscard]] ows_tile_layer_desc tile_layer(size_t layer) const;

    // A sentence for each damaged part of the save that opening and reading have passed over since the last call.
    [[nodiscard]] std::vector<std::string> take_damage() const;

private:
    void open(const WorldFiles &files, ows_world_desc desc);
    void open_whole(const WorldFiles &files, uint32_t save_flags);
    void close() noexcept;

    std::optional<Relay> relay_;
    mutable std::vector<std::string> damage_;
    std::string path_;
    ows_world *world_ = nullptr;
    ows_world_info info_ = sized<ows_world_info>();
    std::vector<ows_layer_info> layers_;
    std::vector<ows_space_info> spaces_;
};

// The axes, those with a cell size first: where two coordinates go, whichever axis is up.
std::array<size_t, 3> sliced_axes_first(const std::array<bool, 3> &sliced);

} // namespace ows::tools
