#include "cli/shared_options.hpp"
#include "common/text.hpp"
#include "replay/placement.hpp"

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

    void add(const ows_chunk_entry &entry) {
        if (entry.key.lod > 0) {
            ++coarse_chunks;
            coarse_stored_bytes += entry.stored_size;
            return;
        }
        ++chunks;
        raw_bytes += entry.size;
        stored_bytes += entry.stored_size;
        largest_bytes = std::max<uint64_t>(largest_bytes, entry.size);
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

uint64_t asset_bytes(const World &world) {
    uint64_t bytes = 0;
    for (uint32_t number = 0; number < world.asset_count(); ++number) bytes += world.asset(number).size;
    return bytes;
}

std::string json_portals(const World &world) {
    return json_array(world.portals(), [&](const ows_portal &portal) {
        return fmt::format(R"({{"from":{},"from_space":{},"to":{},"to_space":{},"radius":{}}})",
                           json_numbers(portal.from), json_string(world.spaces()[portal.from_space].name),
                           json_numbers(portal.to), json_string(world.spaces()[portal.to_space].name), portal.radius);
    });
}

void print_assets_and_portals(const World &world, Console &console) {
    constexpr size_t most_shown = 10;
    std::vector<std::string> names;
    names.reserve(world.asset_count());
    for (uint32_t number = 0; number < world.asset_count(); ++number)
        names.push_back(excerpt(world.asset(number).name));
    if (!names.empty())
        console.line("{}, {}: {}", counted(names.size(), "asset"), bytes_text(asset_bytes(world)),
                     listed(names, most_shown));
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

void print_info_json(const World &world, const ChunkTotals &all, const std::vector<ChunkTotals> &by_layer,
                     Console &console) {
    std::vector<std::string> layers;
    for (const ows_layer_info &layer : world.layers())
        layers.push_back(fmt::format(
            R"({{"name":{},"format":{},"cell_size":{},"lods":{},"by_bounds":{},"state":"{}",{},)"
            R"("min_cell":{},"max_cell":{}{}}})",
            json_string(layer.name), json_string(layer.format), json_numbers(layer.cell_size), layer.lod_count,
            streams_by_bounds(layer), layer_state_name(layer), by_layer[layers.size()].json_fields(),
            has_cells(layer) ? json_numbers(layer.min_cell) : "null",
            has_cells(layer) ? json_numbers(layer.max_cell) : "null", json_tile_grid(world, layers.size())));
    std::vector<std::string> spaces;
    for (const ows_space_info &space : world.spaces())
        spaces.push_back(fmt::format(R"({{"name":{},"bounds":{}}})", json_string(space.name), json_bounds(space)));
    console.line(R"({{"name":{},{},"bounds":{},"layers":[{}],"spaces":[{}],"assets":{},"asset_bytes":{},)"
                 R"("portals":{},"pools":{}}})",
                 json_string(world.name()), all.json_fields(), json_bounds(world.spaces()[0]), fmt::join(layers, ","),
                 fmt::join(spaces, ","), world.asset_count(), asset_bytes(world), json_portals(world),
                 json_array(world.pool_names(), json_string));
}

void print_info_text(const World &world, const ChunkTotals &all, const std::vector<ChunkTotals> &by_layer,
                     Console &console) {
    console.line("World {}: {}", json_string(world.name()), all.text());
    for (const ows_space_info &space : world.spaces())
        console.line("Space {}: {}", json_string(space.name), describe_extent(world, space));
    for (size_t i = 0; i < by_layer.size(); ++i) {
        const ows_layer_info &layer = world.layers()[i];
        console.line("Layer {}: {}", json_string(layer.name), by_layer[i].text());
        console.line("  cell size  {}", fmt::join(layer.cell_size, ","));
        if (world.holds_tiles(i)) {
            const ows_tile_layer_desc grid = world.tile_layer(i);
            console.line("  tile size  {}, with {} in a cell", fmt::join(grid.tile_size, ","),
                         fmt::join(grid.chunk_tiles, " x "));
        }
        if (has_cells(layer)) {
            console.line("  cells      {} to {}", fmt::join(layer.min_cell, ","), fmt::join(layer.max_cell, ","));
            console.line("  largest    {}", bytes_text(by_layer[i].largest_bytes));
        }
        if (layer.lod_count > 1)
            console.line("  levels     {}, which add {} stored as {}", layer.lod_count,
                         counted(by_layer[i].coarse_chunks, "coarser chunk"),
                         bytes_text(by_layer[i].coarse_stored_bytes));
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
    print_assets_and_portals(world, console);
}

int run_info(const Arguments &arguments, Console &console) {
    const World world(world_files(arguments));
    ChunkTotals all;
    std::vector<ChunkTotals> by_layer(world.layers().size());
    world.for_each_chunk([&](const ows_chunk_entry &entry) {
        console.progress("Listing", all.chunks, 0);
        all.add(entry);
        by_layer[entry.key.layer].add(entry);
    });
    if (arguments.has("--json"))
        print_info_json(world, all, by_layer, console);
    else
        print_info_text(world, all, by_layer, console);
    return 0;
}

} // namespace

Command info_command() {
    return {"info", "Show a world's layers, bounds and sizes", world_parameters() + Parameters{json_parameter()},
            "  owstream info world.ows\n"
            "  owstream info world.ows --patch fixes.ows --json",
            run_info};
}

} // namespace ows::tools
