#pragma once

#include <owstream/entities.h>

#include <cstdint>
#include <string>
#include <vector>

// A generated 3D world with Y up: terrain in four levels, collision, objects that share assets, and far proxies. At
// 8,192 m it takes 2 GB, and has 200,000 objects and 4,000 assets. A smaller one has as many to the square kilometre.
namespace ows::test::open_world {

enum Layer : std::uint8_t { terrain, collision, objects, proxies };
constexpr double terrain_side = 128, collision_side = 64, object_side = 64, proxy_side = 256;
constexpr int terrain_levels = 4;

struct Object {
    double x = 0, z = 0;
    float half_length = 0, distance = 0;
    std::uint32_t asset = 0;

    [[nodiscard]] bool is_large() const { return half_length > 16 || distance > 0; }
};

struct Land {
    Land(const std::string &pack_path, double side);

    // A patch with one other chunk of collision.
    static void write_patch(const std::string &path, const ows_key &cell);
    // They sort as their numbers do, and so the world has the same numbers.
    [[nodiscard]] static std::string asset_name(std::uint32_t asset) { return "mesh-" + std::to_string(10000 + asset); }

    std::string path;
    double side_m = 0;
    std::uint32_t asset_count = 0;
    std::vector<Object> all; // By id, less 1.
};

} // namespace ows::test::open_world
