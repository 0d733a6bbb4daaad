#include "cli/pack_sizes.hpp"
#include "cli/shared_options.hpp"
#include "common/text.hpp"
#include "replay/paths/placement.hpp"

#include <fmt/ranges.h>

namespace ows::tools {
namespace {

struct ChunkTotals {
    uint64_t chunks = 0;
    uint64_t raw_bytes = 0;
    uint64_t stored_bytes = 0;
    uint64_t largest_bytes = 0;
    // The figures above are of level 0, and these of all other levels of detail.
    uint64_t coarse_chunks = 0;
    uint64_t coarse_stored_bytes = 0;

    void add(const ows_pack_level &level) {
        if (level.lod > 0) {
            coarse_chunks += level.chunks;
            coarse_stored_bytes += level.stored_bytes;
            return;
        }
        chunks += level.chunks;
        raw_bytes += level.raw_bytes;
        stored_bytes += level.stored_bytes;
        largest_bytes = std::max(largest_bytes, level.largest_bytes);
    }

    [[nodiscard]] std::string json_fields() const {
        return fmt::format(R"("chunks":{},"raw_bytes":{},"stored_bytes":{},"largest_chunk_bytes":{},)"
                           R"("coarse_chunks":{},"coarse_stored_bytes":{})",
                           chunks, raw_bytes, stored_bytes, largest_bytes, coarse_chunks, coarse_stored_bytes);
    }

    [[nodiscard]] std::string text() const {
        return fmt::format("{}, {} stored as {}", counted(chunks, "chunk"), bytes_text(raw_bytes),
                           bytes_text(stored_bytes));
    }
};

std::string json_bounds(const ows_space_info &space) {
    return fmt::format(R"({{"min":{},"max":{}}})", json_numbers(space.min), json_numbers(space.max));
}

// Of one layer, or of all.
ChunkTotals chunk_totals(const WorldSizes &sizes, std::optional<size_t> layer = {}) {
    ChunkTotals totals;
    for (const ows_pack_level &level : sizes.levels)
        if (!layer || level.layer == layer) totals.add(level);
    return totals;
}

// Its bytes are those of every level of detail, and of the assets.
std::string world_headline(const WorldSizes &sizes) {
    uint64_t raw_bytes = sizes.asset_raw_bytes;
    for (const ows_pack_level &level : sizes.levels) raw_bytes += level.raw_bytes;
    const ChunkTotals all = chunk_totals(sizes);
    std::string text = counted(all.chunks, "chunk");
    if (all.coarse_chunks > 0) text += " and " + counted(all.coarse_chunks, "coarser one");
    if (!sizes.asset_names.empty()) text += ", " + counted(sizes.asset_names.size(), "asset");
    return fmt::format("{}, {} stored as {}", text, bytes_text(raw_bytes),
                       bytes_text(all.stored_bytes + all.coarse_stored_bytes + sizes.asset_stored_bytes));
}

std::string json_portals(const World &world) {
    return json_array(world.portals(), [&](const ows_portal &portal) {
        return fmt::format(R"({{"from":{},"from_space":{},"to":{},"to_space":{},"radius":{}}})",
                           json_numbers(portal.from), json_string(world.spaces()[portal.from_space].name),
                           json_numbers(portal.to), json_string(world.spaces()[portal.to_space].name), portal.radius);
    });
}

void print_assets_and_portals(const World &world, const WorldSizes &sizes, Console &console) {
    constexpr size_t most_shown = 10;
    std::vector<std::string> names;
    names.reserve(sizes.asset_names.size());
    for (const char *name : sizes.asset_names) names.push_back(excerpt(name));
    if (!names.empty())
        console.line("{}, {} stored as {}: {}", counted(names.size(), "asset"), bytes_text(sizes.asset_raw_bytes),
                     bytes_text(sizes.asset_stored_bytes), listed(names, most_shown));
    const auto portals = world.portals();
    for (const ows_portal &portal : portals.first(std::min(portals.size(), most_shown)))
        console.line("Portal from {} in {} to {} in {}", fmt::join(portal.from, ","),
                     json_string(world.spaces()[portal.from_space].name), fmt::join(portal.to, ","),
                     json_string(world.spaces()[portal.to_space].name));
    if (portals.size() > most_shown) console.line("and {}", counted(portals.size() - most_shown, "more portal"));
}

bool has_cells(const ows_layer_info &layer) { return layer.min_cell[0] <= layer.max_cell[0]; }

bool streams_by_bounds(const ows_layer_info &layer) { return (layer.flags & OWS_LAYER_BY_BOUNDS) != 0; }

const char *layer_state_name(const ows_layer_info &layer) {
    return std::array{"on", "preloaded", "off"}.at(layer.state);
}

void print_info_json(const World &world, const WorldSizes &sizes, Console &console) {
    std::vector<std::string> layers;
    for (const ows_layer_info &layer : world.layers())
        layers.push_back(fmt::format(
            R"({{"name":{},"format":{},"cell_size":{},"lods":{},"by_bounds":{},"state":"{}",{},)"
            R"("min_cell":{},"max_cell":{}{}}})",
            json_string(layer.name), json_string(layer.format), json_numbers(layer.cell_size), layer.lod_count,
            streams_by_bounds(layer), layer_state_name(layer), chunk_totals(sizes, layers.size()).json_fields(),
            has_cells(layer) ? json_numbers(layer.min_cell) : "null",
            has_cells(layer) ? json_numbers(layer.max_cell) : "null", json_tile_grid(world, layers.size())));
    std::vector<std::string> spaces;
    for (const ows_space_info &space : world.spaces())
        spaces.push_back(fmt::format(R"({{"name":{},"bounds":{}}})", json_string(space.name), json_bounds(space)));
    console.line(R"({{"name":{},{},"bounds":{},"layers":[{}],"spaces":[{}],"assets":{},"asset_bytes":{},)"
                 R"("asset_stored_bytes":{},"portals":{},"pools":{},"packs":{}}})",
                 json_string(world.name()), chunk_totals(sizes).json_fields(), json_bounds(world.spaces()[0]),
                 fmt::join(layers, ","), fmt::join(spaces, ","), sizes.asset_names.size(), sizes.asset_raw_bytes,
                 sizes.asset_stored_bytes, json_portals(world), json_array(world.pool_names(), json_string),
                 json_array(sizes.packs, std::mem_fn(&PackSizes::json)));
}

void print_info_text(const World &world, const WorldSizes &sizes, Console &console) {
    console.line("World {}: {}", json_string(world.name()), world_headline(sizes));
    for (const ows_space_info &space : world.spaces())
        console.line("Space {}: {}", json_string(space.name), describe_extent(world, space));
    for (size_t i = 0; i < world.layers().size(); ++i) {
        const ChunkTotals totals = chunk_totals(sizes, i);
        const ows_layer_info &layer = world.layers()[i];
        console.line("Layer {}: {}", json_string(layer.name), totals.text());
        console.line("  cell size  {}", fmt::join(layer.cell_size, ","));
        if (world.holds_tiles(i)) {
            const ows_tile_layer_desc grid = world.tile_layer(i);
            console.line("  tile size  {}, with {} in a cell", fmt::join(grid.tile_size, ","),
                         fmt::join(grid.chunk_tiles, " x "));
        }
        if (has_cells(layer)) {
            console.line("  cells      {} to {}", fmt::join(layer.min_cell, ","), fmt::join(layer.max_cell, ","));
            console.line("  largest    {}", bytes_text(totals.largest_bytes));
        }
        if (layer.lod_count > 1)
            console.line("  levels     {}, which add {} stored as {}", layer.lod_count,
                         counted(totals.coarse_chunks, "coarser chunk"), bytes_text(totals.coarse_stored_bytes));
        if (streams_by_bounds(layer)) console.line("  streams    by bounds");
        if (layer.state != OWS_LAYER_ON) console.line("  starts     {}", layer_state_name(layer));
        if (layer.format[0] != '\0') console.line("  format     {}", layer.format);
        const std::string_view metadata(static_cast<const char *>(layer.metadata),
                                        static_cast<size_t>(layer.metadata_size));
        const bool is_short_text = metadata.size() <= 200 && std::all_of(metadata.begin(), metadata.end(),
                                                                         [](char c) { return c >= ' ' && c <= '~'; });
        if (!metadata.empty())
            console.line("  metadata   {}", is_short_text ? std::string(metadata) : bytes_text(metadata.size()));
    }
    for (const std::string &pool : world.pool_names()) console.line("Pool {}", json_string(pool));
    print_assets_and_portals(world, sizes, console);
    for (const PackSizes &pack : sizes.packs) pack.print(console);
}

int run_info(const Arguments &arguments, Console &console) {
    WorldFiles files = world_files(arguments);
    files.may_lack_base = files.patches.empty();
    const World world(files);
    const WorldSizes sizes = measure_world(world, files, console);
    if (arguments.has("--json"))
        print_info_json(world, sizes, console);
    else
        print_info_text(world, sizes, console);
    return 0;
}

} // namespace

Command info_command() {
    return {"info", "Show the layers, bounds and sizes of a world or a patch",
            world_parameters() + Parameters{json_parameter()},
            "  owstream info world.ows\n"
            "  owstream info world.ows --patch fixes.ows --json",
            run_info};
}

} // namespace ows::tools
