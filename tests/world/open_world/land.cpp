#include "world/open_world/land.hpp"

#include "support/api.hpp"

#include <map>
#include <random>

namespace ows::test::open_world {
namespace {

constexpr double full_side_m = 8192;
// A twentieth of the assets are used everywhere, and each of the rest in one district.
constexpr double district_side = 512;

class LandWriter {
public:
    explicit LandWriter(const std::string &path) : noise_(2 << 20, '\0') {
        for (char &byte : noise_) byte = static_cast<char>(random_());
        auto desc = sized<ows_pack_desc>();
        desc.path = path.c_str();
        desc.compression = OWS_NONE;
        REQUIRE(ows_pack_create(&desc, &pack_, nullptr) == OWS_OK);
        add_layer("terrain", terrain_side);
        add_layer("collision", collision_side);
        add_layer("objects", object_side, "owstream.entities");
        add_layer("proxies", proxy_side);
    }

    void add_chunk(const ows_key &key, std::uint64_t size, const char *pool) {
        const ows_pool_cost cost{pool, 2 * size};
        auto desc = sized<ows_pack_chunk_desc>();
        desc.key = key;
        desc.data = noise_.data() + (random_() % (1 << 20));
        desc.size = size;
        desc.costs = &cost;
        desc.cost_count = 1;
        REQUIRE(ows_pack_add_chunk(pack_, &desc, nullptr) == OWS_OK);
    }

    void fill(Layer layer, int lod, double cells, std::uint64_t size, const char *pool) {
        for (int z = 0; z < cells; ++z) {
            for (int x = 0; x < cells; ++x) add_chunk({x, 0, z, 0, layer, static_cast<std::uint8_t>(lod)}, size, pool);
        }
    }

    // From 16 KiB to 1 MiB, and 300 KiB on average.
    void add_asset(std::uint32_t number) {
        const std::string name = Land::asset_name(number);
        const double share = std::uniform_real_distribution(0.0, 1.0)(random_);
        auto desc = sized<ows_pack_asset_desc>();
        desc.name = name.c_str();
        desc.data = noise_.data() + (random_() % (1 << 20));
        desc.size = 16384 + static_cast<std::uint64_t>(std::pow(share, 2.4) * 1008 * 1024);
        const ows_pool_cost cost{"video", desc.size};
        desc.costs = &cost;
        desc.cost_count = 1;
        REQUIRE(ows_pack_add_asset(pack_, &desc, nullptr) == OWS_OK);
    }

    void add_objects(const std::vector<Object> &all) {
        std::map<std::pair<int, int>, std::vector<std::size_t>> cells;
        for (std::size_t i = 0; i < all.size(); ++i)
            cells[{static_cast<int>(all[i].x / object_side), static_cast<int>(all[i].z / object_side)}].push_back(i);
        for (const auto &[cell, members] : cells) {
            std::vector<std::string> names;
            std::vector<const char *> pointers;
            std::vector<ows_entity> entities;
            names.reserve(members.size());
            pointers.reserve(members.size());
            for (const std::size_t i : members) {
                ows_entity &entity = entities.emplace_back();
                entity.id = i + 1;
                entity.position[0] = all[i].x;
                entity.position[2] = all[i].z;
                entity.bounds_min[0] = -all[i].half_length;
                entity.bounds_max[0] = all[i].half_length;
                entity.distance = all[i].distance;
                entity.assets = &pointers.emplace_back(names.emplace_back(Land::asset_name(all[i].asset)).c_str());
                entity.asset_count = 1;
            }
            const ows_key key{cell.first, 0, cell.second, 0, objects, 0};
            REQUIRE(ows_pack_add_entities(pack_, &key, entities.data(), static_cast<std::uint32_t>(entities.size()),
                                          nullptr) == OWS_OK);
        }
    }

    void finish() { REQUIRE(ows_pack_finish(pack_, nullptr) == OWS_OK); }

private:
    void add_layer(const char *name, double side, const char *format = nullptr) {
        auto desc = sized<ows_pack_layer_desc>();
        desc.name = name;
        desc.cell_size[0] = desc.cell_size[2] = side;
        desc.format = format;
        desc.flags = format != nullptr ? std::uint32_t{OWS_LAYER_BY_BOUNDS} : 0;
        REQUIRE(ows_pack_add_layer(pack_, &desc, nullptr, nullptr) == OWS_OK);
    }

    std::mt19937 random_{1}; // NOLINT(cert-msc32-c,cert-msc51-cpp)
    std::string noise_;
    ows_pack *pack_ = nullptr;
};

} // namespace

Land::Land(const std::string &pack_path, double side) : path(pack_path), side_m(side) {
    const double share = side * side / (full_side_m * full_side_m);
    asset_count = static_cast<std::uint32_t>(4000 * share);
    all.resize(static_cast<std::size_t>(200000 * share));
    const auto districts = static_cast<std::uint32_t>(std::ceil(side / district_side));
    const std::uint32_t common = asset_count / 20, local = (asset_count - common) / (districts * districts);
    std::mt19937 random(2); // NOLINT(cert-msc32-c,cert-msc51-cpp)
    std::uniform_real_distribution place(0.0, side);
    for (std::size_t i = 0; i < all.size(); ++i) {
        Object &object = all[i] = {place(random), place(random), 4};
        const auto district = (static_cast<std::uint32_t>(object.z / district_side) * districts) +
                              static_cast<std::uint32_t>(object.x / district_side);
        const auto pick = static_cast<std::uint32_t>(random());
        object.asset = i % 2 == 0 ? pick % common : common + (district * local) + (pick % local);
        // Halls, bridges, and towers that are seen from 5 km.
        if (i % 200 == 1) object.half_length = 60;
        if (i % 5000 == 3) object.half_length = 750;
        if (i % 5000 == 5) object.distance = 5000;
    }

    LandWriter writer(path);
    for (int lod = 0; lod < terrain_levels; ++lod)
        writer.fill(terrain, lod, side / terrain_side / (1 << lod), 96 << 10, "video");
    writer.fill(collision, 0, side / collision_side, 12 << 10, "physics");
    writer.fill(proxies, 0, side / proxy_side, 64 << 10, "video");
    for (std::uint32_t asset = 0; asset < asset_count; ++asset) writer.add_asset(asset);
    writer.add_objects(all);
    writer.finish();
}

void Land::write_patch(const std::string &path, const ows_key &cell) {
    LandWriter writer(path);
    writer.add_chunk(cell, 13 << 10, "physics");
    writer.finish();
}

} // namespace ows::test::open_world
