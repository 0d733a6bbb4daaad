#include "sim/land.hpp"

#include <filesystem>
#include <fstream>

namespace ows::test::sim {
namespace {

// A name holds a cell's coordinates, moved up by half their range.
constexpr int name_range = 1 << 21;

Name name_in(const Id &cell, bool generated, std::uint64_t index) {
    const auto moved = [](int coordinate) { return static_cast<Name>(coordinate) + (name_range / 2); };
    const Name place = (((static_cast<Name>(cell.space) * name_range) + moved(cell.x)) * name_range) + moved(cell.y);
    return (place * 8) + (generated ? 4 : 0) + index;
}

std::vector<ows_pool_cost> costs_for_pack(const PoolBytes &bytes) {
    std::vector<ows_pool_cost> costs;
    for (std::size_t pool = 0; pool < bytes.size(); ++pool) {
        if (bytes[pool] > 0) costs.push_back({pool_names[pool], bytes[pool]});
    }
    return costs;
}

// A chunk's description, or an asset's.
template <class Desc, class Add>
void add_to_pack(Packer &packer, Desc desc, const Content &content, const PoolBytes &pool_bytes, Add add) {
    const std::string bytes = content.bytes();
    const std::vector<const char *> assets = names_of(content.assets);
    const std::vector<ows_pool_cost> costs = costs_for_pack(pool_bytes);
    desc.data = bytes.data();
    desc.size = bytes.size();
    desc.assets = assets.data();
    desc.asset_count = static_cast<std::uint32_t>(assets.size());
    desc.costs = costs.data();
    desc.cost_count = costs.size();
    REQUIRE(add(packer.get(), &desc, nullptr) == OWS_OK);
}

void add_things_to_pack(Packer &packer, const Id &cell, const Things &all) {
    GivenThings given;
    for (const Thing &thing : all) given.add(thing, thing.name);
    const ows_key key = cell.key();
    REQUIRE(ows_pack_add_entities(packer.get(), &key, given.data(), given.count(), nullptr) == OWS_OK);
}

} // namespace

Name Land::authored_name(const Id &cell, std::uint64_t index) { return name_in(cell, false, index); }

Id Land::birthplace(Name name) {
    const Name place = name / 8;
    const auto coordinate = [](Name part) { return static_cast<int>(part % name_range) - (name_range / 2); };
    return {coordinate(place / name_range), coordinate(place), 0, things,
            static_cast<int>(place / name_range / name_range)};
}

Id Land::home_of(Name name) const {
    const Id born = birthplace(name);
    const int lod = extent_of(name).level();
    return {born.x >> lod, born.y >> lod, 0, things, born.space, lod};
}

Land::Land(const Style &chosen, const std::string &folder)
    : style(chosen), base_path(folder + "/base"), patch_path(folder + "/patch") {
    std::filesystem::create_directories(folder);
    for (const Id &cell : style.is_by_bounds ? cells() : std::vector<Id>{}) {
        for (std::size_t patched = 0; cell.layer == things && patched < 2; ++patched) {
            for (const Thing &thing : things_in(cell, origin(cell, patched == 1)))
                packed_things_[patched][thing.cell].push_back(thing);
        }
    }
    write(base_path, false);
    write(patch_path, true);
    if (has_deltas()) turn_patch_into_update();
    for (const auto &entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (!entry.is_regular_file()) continue;
        std::string &bytes = files[entry.path().string()];
        bytes.resize(entry.file_size());
        std::ifstream(entry.path(), std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    }
}

Land::Origin Land::origin(const Id &id, bool patched) const {
    const int half = style.half_cells >> (id.lod + layer_doublings[id.layer]);
    if (id.layer >= trees || id.lod >= layer_levels[id.layer] || std::min(id.x, id.y) < -half ||
        std::max(id.x, id.y) >= half)
        return Origin::gap;
    // The diagonal is whole, so that the map's edge is known.
    if (id.layer == ground && id.x == id.y) return Origin::pack;
    const std::uint64_t hash = digest(id);
    // Small chunks become deltas only in a layer with few changes.
    const std::uint64_t one_in = has_deltas() ? 11 : id.layer == things ? 2 : 7;
    if (patched && hash % one_in == 0) return hash % 3 == 0 ? Origin::deleted : Origin::patch;
    return (hash >> 8U) % 4 == 0 ? Origin::gap : Origin::pack;
}

Content Land::chunk(const Id &id, Origin origin) const {
    const std::uint64_t hash = mix(digest(id), static_cast<std::uint64_t>(origin));
    const bool needs = style.has_assets && origin != Origin::patch && id.layer != sky && (hash >> 20U) % 3 == 0;
    constexpr std::uint64_t size_count = 290;
    std::uint64_t tag = hash, size = hash >> 32U;
    if (origin == Origin::patch && has_deltas() && id.layer != tiles) {
        // The pack's bytes, of another length.
        tag = mix(digest(id), static_cast<std::uint64_t>(Origin::pack));
        size = (tag >> 32U) + 1 + (size % (size_count - 1));
    }
    return {tag | 1U, id.layer == tiles ? 0 : 8 + static_cast<std::uint32_t>(size % size_count),
            needs ? static_cast<unsigned>((hash >> 12U) % 16) : 0};
}

Things Land::things_in(const Id &cell, Origin origin) const {
    Things all;
    if (origin == Origin::gap || origin == Origin::deleted) return all;
    const bool generated = origin == Origin::generator;
    const std::uint64_t count = (mix(digest(cell), static_cast<std::uint64_t>(origin)) % 3) + (generated ? 0 : 1);
    for (std::uint64_t index = 0; index < count; ++index) {
        Content data = chunk({cell.x, cell.y, static_cast<int>(index), things, cell.space}, origin);
        data.size = data.size % 4 * 12;
        if (data.size == 0) data.tag = 0;
        const Name name = name_in(cell, generated, index);
        all.push_back({name, (cell.x * cell_units) + 1 + static_cast<double>(index), (cell.y * cell_units) + 2.5,
                       home_of(name), data, extent_of(name)});
    }
    return all;
}

PoolBytes Land::costs(const Id &id, Origin origin) const {
    PoolBytes bytes{};
    if (!style.has_costs || id.layer == things || id.layer == tiles ||
        (origin != Origin::pack && origin != Origin::patch))
        return bytes;
    for (std::size_t pool = 0; pool < bytes.size(); ++pool) {
        const std::uint64_t hash = mix(mix(digest(id), static_cast<std::uint64_t>(origin)), pool);
        if (hash % 4 > 2 * pool) bytes[pool] = 1 + ((hash >> 8U) % most_pool_cost_bytes);
    }
    return bytes;
}

LayerStates Land::first_states() const {
    LayerStates states{};
    states[ruins] = style.ruins_state;
    return states;
}

MaybeContent Land::made(const Id &id, std::uint64_t salt) const {
    const std::uint64_t hash = mix(digest(id), salt);
    if (hash % 5 == 0) return std::nullopt;
    Content content = chunk(id, Origin::generator);
    content.tag = hash | 1U;
    if (id.layer == tiles) content.assets = 0;
    return content;
}

void Land::write_cell(Packer &packer, const Id &id, Origin from) const {
    const Content content = chunk(id, from);
    const std::vector<const char *> assets = names_of(content.assets);
    if (from == Origin::deleted) {
        packer.chunk(id, "", {}, OWS_PACK_CHUNK_DELETED);
    } else if (id.layer == things) {
        Things all = things_in(id, from);
        if (from == Origin::patch) std::erase_if(all, [](const Thing &thing) { return thing.cell.lod > 0; });
        add_things_to_pack(packer, id, all);
    } else if (id.layer != tiles) {
        auto desc = sized<ows_pack_chunk_desc>();
        desc.key = id.key();
        add_to_pack(packer, desc, content, costs(id, from), ows_pack_add_chunk);
    } else {
        const TileIds ids = tile_ids(content.tag);
        auto desc = sized<ows_pack_tiles_desc>();
        desc.cell = id.key();
        desc.ids = ids.data();
        desc.assets = assets.data();
        desc.asset_count = static_cast<std::uint32_t>(assets.size());
        REQUIRE(ows_pack_add_tiles(packer.get(), &desc, nullptr) == OWS_OK);
    }
}

// A patch gives each coarse cell of entities whole.
void Land::write_coarse_patches(Packer &packer) const {
    std::map<Id, Things> after = packed_things(true);
    for (const auto &[cell, before] : packed_things(false)) {
        if (after[cell] == before) after.erase(cell);
    }
    for (const auto &[cell, all] : after) {
        if (cell.lod > 0) add_things_to_pack(packer, cell, all);
    }
}

void Land::write_layers(Packer &packer) const {
    for (int layer = 0; layer < trees; ++layer) {
        if (layer == tiles) {
            auto grid = sized<ows_tile_layer_desc>();
            grid.name = layer_names[tiles];
            grid.chunk_tiles[0] = grid.chunk_tiles[1] = tiles_across;
            grid.tile_size[0] = grid.tile_size[1] = cell_units / tiles_across;
            REQUIRE(ows_pack_add_tile_layer(packer.get(), &grid, nullptr, nullptr) == OWS_OK);
            continue;
        }
        auto desc = sized<ows_pack_layer_desc>();
        desc.name = layer_names[layer];
        std::ranges::copy(cell_size_of(layer), desc.cell_size);
        desc.format = layer == things ? "owstream.entities" : nullptr;
        desc.flags = layer == things && style.is_by_bounds ? OWS_LAYER_BY_BOUNDS : 0;
        desc.state = first_states()[layer];
        REQUIRE(ows_pack_add_layer(packer.get(), &desc, nullptr, nullptr) == OWS_OK);
    }
}

void Land::write_assets(Packer &packer, bool is_patch) const {
    for (unsigned asset = 0; style.has_assets && asset < asset_names.size(); ++asset) {
        const bool is_last = asset + 1 == asset_names.size();
        if (is_patch && !is_last) packer.asset(asset_names[asset], "", {}, OWS_PACK_ASSET_EXTERNAL);
        if (is_patch != is_last) continue;
        auto desc = sized<ows_pack_asset_desc>();
        desc.name = asset_names[asset];
        desc.flags = is_patch ? OWS_PACK_ASSET_RESIDENT : 0;
        add_to_pack(packer, desc, Content::of_asset(asset), costs(asset_id(asset), Origin::pack), ows_pack_add_asset);
    }
}

// All that the packs may have, and more.
std::vector<Id> Land::cells() const {
    std::vector<Id> all;
    for (const Id &place : square(-style.half_cells, style.half_cells - 1)) {
        for (int layer = 0; layer < trees; ++layer) {
            for (int variant = 0; variant < 2 * layer_levels[layer]; ++variant)
                all.push_back({place.x, place.y, 0, layer, variant % 2, variant / 2});
        }
    }
    return all;
}

void Land::turn_patch_into_update() const {
    const std::string update_path = patch_path + ".update";
    const auto open = [&](const char *patch) {
        auto desc = sized<ows_world_desc>();
        desc.path = base_path.c_str();
        desc.patches = &patch;
        desc.patch_count = patch != nullptr ? 1 : 0;
        desc.workers = OWS_NONE;
        ows_world *world = nullptr;
        REQUIRE(ows_world_open(&desc, &world, nullptr) == OWS_OK);
        const auto close = [](ows_world *opened) { ows_world_close(opened, 0, nullptr); };
        return std::unique_ptr<ows_world, decltype(close)>(world, close);
    };
    auto desc = sized<ows_pack_desc>();
    desc.path = update_path.c_str();
    desc.threads = 1;
    REQUIRE(ows_pack_diff(&desc, open(nullptr).get(), open(patch_path.c_str()).get(), nullptr) == OWS_OK);
    std::filesystem::rename(update_path, patch_path);

    const auto patched = open(patch_path.c_str());
    auto info = sized<ows_pack_info>();
    REQUIRE(ows_world_get_pack_info(patched.get(), 1, &info, nullptr) == OWS_OK);
    const auto has_delta = [](const ows_pack_level &level) { return level.layer <= things && level.deltas > 0; };
    REQUIRE(std::ranges::any_of(std::span(info.levels, info.level_count), has_delta));
}

void Land::write(const std::string &path, bool is_patch) const {
    Packer packer(path, style.compression, is_patch ? 0 : style.slice_cells);
    packer.space("cave");
    write_layers(packer);
    write_assets(packer, is_patch);
    const std::string player = record(is_patch).bytes();
    const ows_pack_record_desc first_record{sizeof(first_record), 0, record_names[0], player.data(), player.size()};
    REQUIRE(ows_pack_add_record(packer.get(), &first_record, nullptr) == OWS_OK);
    const ows_pack_record_desc sign{sizeof(sign), 0, patch_record_name, nullptr, 0};
    if (is_patch) REQUIRE(ows_pack_add_record(packer.get(), &sign, nullptr) == OWS_OK);

    for (const Id &id : cells()) {
        const Origin from = origin(id, is_patch);
        if (from != Origin::gap && (from == Origin::pack) != is_patch) write_cell(packer, id, from);
    }
    if (is_patch) write_coarse_patches(packer);
    packer.finish();
}

} // namespace ows::test::sim
