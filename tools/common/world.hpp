#pragma once

#include "common/failure.hpp"

#include <owstream/pack.h>

#include <array>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace ows::tools {

using Vec3 = std::array<double, 3>;

// A pack or a folder of slices, and the patches over it.
struct WorldFiles {
    std::string path;
    std::vector<std::string> patches;
};

// An open world. Errors are thrown as Failures.
class World {
public:
    // For reading whole: it starts no thread.
    explicit World(const WorldFiles &files);
    World(const WorldFiles &files, ows_world_desc desc);
    ~World();
    World(const World &) = delete;
    World &operator=(const World &) = delete;

    [[nodiscard]] ows_world *get() const { return world_; }
    [[nodiscard]] const std::string &path() const { return path_; }
    [[nodiscard]] const char *name() const { return name_; }
    [[nodiscard]] const std::vector<ows_layer_info> &layers() const { return layers_; }
    [[nodiscard]] const std::vector<ows_space_info> &spaces() const { return spaces_; }
    [[nodiscard]] ows_stats stats() const;

    [[nodiscard]] uint8_t find_layer(const std::string &name) const;
    [[nodiscard]] uint16_t find_space(const std::string &name) const;

    // Whether any layer has cells along this axis.
    [[nodiscard]] bool is_sliced(size_t axis) const;

    void for_each_chunk(const std::function<void(const ows_chunk_entry &)> &visit) const;

    // The bytes last until the next read.
    [[nodiscard]] std::span<const unsigned char> read(const ows_key &key) const;

private:
    void describe();

    std::string path_;
    ows_world *world_ = nullptr;
    const char *name_ = "";
    std::vector<ows_layer_info> layers_;
    std::vector<ows_space_info> spaces_;
};

// The axes, those with a cell size first: where two coordinates go, whichever axis is up.
std::array<size_t, 3> sliced_axes_first(const std::array<bool, 3> &sliced);

} // namespace ows::tools
