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

} // namespace

Name Land::authored_name(const Id &cell, std::uint64_t index) { return name_in(cell, false, index); }

Id Land::birthplace(Name name) {
    const Name place = name / 8;
    const auto coordinate = [](Name part) { return static_cast<int>(part % name_range) - (name_range / 2); };
    return {coordinate(place / name_range), coordinate(place), 0, things,
            static_cast<int>(place / name_range / name_range)};
}

Land::Land(const Style &chosen, const std::string &folder)
    : style(chosen), base_path(folder + "/base"), patch_path(folder + "/patch") {
    std::filesystem::create_directories(folder);
    write(base_path, false);
    write(patch_path, true);
    for (const auto &entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (!entry.is_regular_file()) continue;
        std::string &bytes = files[entry.path().string()];
        bytes.resize(entry.file_size());
        std::ifstream(entry.path(), std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    }
}

Land::Origin Land::origin(const Id &id, bool patched) const {
    const int half = style.half_cells >> id.lod;
    if (id.layer > tiles || id.lod >= layer_levels[id.layer] || std::min(id.x, id.y) < -half ||
        std::max(id.x, id.y) >= half)
        return Origin::gap;
    // The diagonal is whole, so that the map's edge is known.
    if (id.layer == ground && id.x == id.y) return Origin::pack;
    const std::uint64_t hash = digest(id);
    if (patched && hash % 7 == 0) return hash % 3 == 0 ? Origin::deleted : Origin::patch;
    return (hash >> 8U) % 4 == 0 ? Origin::gap : Origin::pack;
}

Content Land::chunk(const Id &id, Origin origin) const {
    const std::uint64_t hash = mix(digest(id), static_cast<std::uint64_t>(origin));
    const bool needs = style.has_assets && origin != Origin::patch && id.layer != sky && (hash >> 20U) % 3 == 0;
    return {hash | 1U, id.layer == tiles ? 0 : 8 + static_cast<std::uint32_t>((hash >> 32U) % 290),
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
        all.push_back({name_in(cell, generated, index), (cell.x * cell_units) + 1 + static_cast<double>(index),
                       (cell.y * cell_units) + 2.5, cell, data});
    }
    return all;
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
    } else if (id.layer == ground) {
        packer.chunk(id, content.bytes(), assets);
    } else if (id.layer == things) {
        GivenThings given;
        for (const Thing &thing : things_in(id, from)) given.add(thing, thing.name);
        const ows_key key = id.key();
        REQUIRE(ows_pack_add_entities(packer.get(), &key, given.data(), given.count(), nullptr) == OWS_OK);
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

void Land::write(const std::string &path, bool is_patch) const {
    Packer packer(path, style.compression, is_patch ? 0 : style.slice_cells);
    packer.layer("ground", cell_size_of(ground))
        .layer("things", cell_size_of(things), "owstream.entities")
        .space("cave");
    auto grid = sized<ows_tile_layer_desc>();
    grid.name = layer_names[tiles];
    grid.chunk_tiles[0] = grid.chunk_tiles[1] = tiles_across;
    grid.tile_size[0] = grid.tile_size[1] = cell_units / tiles_across;
    REQUIRE(ows_pack_add_tile_layer(packer.get(), &grid, nullptr, nullptr) == OWS_OK);

    for (unsigned asset = 0; style.has_assets && asset < asset_names.size(); ++asset) {
        if (is_patch != (asset + 1 == asset_names.size())) continue;
        packer.asset(asset_names[asset], Content::of_asset(asset).bytes(), names_of(asset_needs[asset]),
                     is_patch ? OWS_PACK_ASSET_RESIDENT : 0);
    }
    const std::string player = record(is_patch).bytes();
    const ows_pack_record_desc first_record{sizeof(first_record), 0, record_names[0], player.data(), player.size()};
    REQUIRE(ows_pack_add_record(packer.get(), &first_record, nullptr) == OWS_OK);

    for (const Id &place : square(-style.half_cells, style.half_cells - 1)) {
        for (int variant = 0; variant < 18; ++variant) {
            const Id id{place.x, place.y, 0, variant % 3, variant / 9, variant / 3 % 3};
            const Origin from = origin(id, is_patch);
            if (from != Origin::gap && (from == Origin::pack) != is_patch) write_cell(packer, id, from);
        }
    }
    packer.finish();
}

} // namespace ows::test::sim
