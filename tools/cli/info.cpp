#include "cli/shared_options.hpp"
#include "common/text.hpp"
#include "replay/placement.hpp"

#include <fmt/format.h>

namespace ows::tools {
namespace {

struct ChunkTotals {
    uint64_t chunks = 0;
    uint64_t raw_bytes = 0;
    uint64_t stored_bytes = 0;
    uint64_t largest_bytes = 0;

    void add(const ows_chunk_entry &entry) {
        ++chunks;
        raw_bytes += entry.size;
        stored_bytes += entry.stored_size;
        largest_bytes = std::max<uint64_t>(largest_bytes, entry.size);
    }

    [[nodiscard]] std::string json_fields() const {
        return fmt::format(R"("chunks":{},"raw_bytes":{},"stored_bytes":{},"largest_chunk_bytes":{})", chunks,
                           raw_bytes, stored_bytes, largest_bytes);
    }

    [[nodiscard]] std::string text() const {
        return fmt::format("{}, {} stored as {}", counted(chunks, "chunk"), bytes_text(raw_bytes),
                           bytes_text(stored_bytes));
    }
};

template <class Number>
std::string json_triple(const Number *values) {
    return fmt::format("[{},{},{}]", values[0], values[1], values[2]);
}

std::string json_bounds(const ows_space_info &space) {
    return fmt::format(R"({{"min":{},"max":{}}})", json_triple(space.min), json_triple(space.max));
}

bool has_cells(const ows_layer_info &layer) { return layer.min_cell[0] <= layer.max_cell[0]; }

void print_info_json(const World &world, const ChunkTotals &all, const std::vector<ChunkTotals> &by_layer,
                     Console &console) {
    std::vector<std::string> layers;
    for (const ows_layer_info &layer : world.layers())
        layers.push_back(fmt::format(
            R"({{"name":{},"format":{},"cell_size":{},"lods":{},{},"min_cell":{},"max_cell":{}}})",
            json_string(layer.name), json_string(layer.format), json_triple(layer.cell_size), layer.lod_count,
            by_layer[layers.size()].json_fields(), has_cells(layer) ? json_triple(layer.min_cell) : "null",
            has_cells(layer) ? json_triple(layer.max_cell) : "null"));
    std::vector<std::string> spaces;
    for (const ows_space_info &space : world.spaces())
        spaces.push_back(fmt::format(R"({{"name":{},"bounds":{}}})", json_string(space.name), json_bounds(space)));
    console.line(R"({{"name":{},{},"bounds":{},"layers":[{}],"spaces":[{}]}})", json_string(world.name()),
                 all.json_fields(), json_bounds(world.spaces()[0]), fmt::join(layers, ","), fmt::join(spaces, ","));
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
        if (has_cells(layer)) {
            console.line("  cells      {} to {}", fmt::join(layer.min_cell, ","), fmt::join(layer.max_cell, ","));
            console.line("  largest    {}", bytes_text(by_layer[i].largest_bytes));
        }
        if (layer.lod_count > 1) console.line("  levels     {}", layer.lod_count);
        if (layer.format[0] != '\0') console.line("  format     {}", layer.format);
        const std::string_view metadata(static_cast<const char *>(layer.metadata),
                                        static_cast<size_t>(layer.metadata_size));
        const bool is_short_text = metadata.size() <= 200 && std::all_of(metadata.begin(), metadata.end(),
                                                                         [](char c) { return c >= ' ' && c <= '~'; });
        if (!metadata.empty())
            console.line("  metadata   {}", is_short_text ? std::string(metadata) : bytes_text(metadata.size()));
    }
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
