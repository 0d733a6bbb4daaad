// Statistics and the states of cells, for an overlay.
#include "world.hpp"

#include <owstream/inspect.h>

#include <algorithm>
#include <limits>

namespace owsgd {
namespace {

#define OWSGD_FIELD(name) {#name, stats.name}

Dictionary get_stats(World &world) {
    auto stats = sized<ows_stats>();
    world.call(ows_world_get_stats, &stats);
    return make_dictionary(
        {OWSGD_FIELD(observers),      OWSGD_FIELD(budget_bytes),     OWSGD_FIELD(used_bytes),
         OWSGD_FIELD(peak_bytes),     OWSGD_FIELD(resident_bytes),   OWSGD_FIELD(cached_bytes),
         OWSGD_FIELD(retained_bytes), OWSGD_FIELD(host_bytes),       OWSGD_FIELD(shortfall_bytes),
         OWSGD_FIELD(slack_bytes),    OWSGD_FIELD(staging_bytes),    OWSGD_FIELD(index_cache_bytes),
         OWSGD_FIELD(window_bytes),   OWSGD_FIELD(resident_chunks),  OWSGD_FIELD(cached_chunks),
         OWSGD_FIELD(loading_chunks), OWSGD_FIELD(pending_jobs),     OWSGD_FIELD(loads),
         OWSGD_FIELD(evictions),      OWSGD_FIELD(failures),         OWSGD_FIELD(reads),
         OWSGD_FIELD(read_bytes),     OWSGD_FIELD(wasted_bytes),     OWSGD_FIELD(unsaved_bytes),
         OWSGD_FIELD(commits),        OWSGD_FIELD(latency_s),        OWSGD_FIELD(bytes_per_s),
         OWSGD_FIELD(lookahead_s),    OWSGD_FIELD(generated_chunks), OWSGD_FIELD(generator_cache_bytes),
         OWSGD_FIELD(total_bytes),    OWSGD_FIELD(unsaved_entities), OWSGD_FIELD(save_bytes),
         OWSGD_FIELD(commit_s),       OWSGD_FIELD(since_commit_s),   OWSGD_FIELD(unsaved_age_s)});
}

Dictionary get_layer_stats(World &world, std::uint32_t layer) {
    auto stats = sized<ows_layer_stats>();
    world.call(ows_layer_get_stats, layer, &stats);
    return make_dictionary({OWSGD_FIELD(resident_chunks), OWSGD_FIELD(resident_bytes), OWSGD_FIELD(cached_chunks),
                            OWSGD_FIELD(cached_bytes), OWSGD_FIELD(loading_chunks), OWSGD_FIELD(uploading_chunks),
                            OWSGD_FIELD(loads), OWSGD_FIELD(evictions), OWSGD_FIELD(failures), OWSGD_FIELD(upload_s)});
}

#undef OWSGD_FIELD

// Six numbers for each cell that is wanted or in memory: x, y, z, level, state and bytes.
Int32s get_cells(World &world, std::uint32_t layer) {
    auto query = sized<ows_cell_query>();
    query.min = query.max = world.key_of(layer);
    query.min.x = query.min.y = query.min.z = std::numeric_limits<std::int32_t>::min();
    query.max.x = query.max.y = query.max.z = std::numeric_limits<std::int32_t>::max();
    query.max.lod = OWS_MAX_LODS - 1;
    std::uint32_t count = 0;
    if (!world.call(ows_cell_list, &query, nullptr, 0U, &count)) return {};
    std::vector<ows_cell_entry> cells(count);
    if (!world.call(ows_cell_list, &query, cells.data(), count, &count)) return {};

    std::vector<std::int32_t> numbers;
    for (const ows_cell_entry &cell : cells) {
        numbers.insert(numbers.end(), {cell.key.x, cell.key.y, cell.key.z, cell.key.lod,
                                       static_cast<std::int32_t>(cell.state), static_cast<std::int32_t>(cell.size)});
    }
    return Int32s(std::span<const std::int32_t>(numbers));
}

// `cell` has its level of detail last.
std::string explain_cell(World &world, std::uint32_t layer, Vector4i cell) {
    ows_key key = to_key(cell);
    key.space = world.key_of(layer).space;
    key.layer = world.key_of(layer).layer;
    auto info = sized<ows_chunk_info>();
    return world.call(ows_chunk_get_info, &key, &info) ? info.reason : world.error.message;
}

// Whether any observer still lacks a cell of its windows, required or not.
bool is_loading(World &world) {
    std::uint32_t count = 0;
    world.call(ows_observer_list, nullptr, 0U, &count);
    std::vector<ows_observer_entry> observers(count);
    world.call(ows_observer_list, observers.data(), count, &count);
    return std::ranges::any_of(observers,
                               [](const ows_observer_entry &entry) { return entry.missing_wanted_cells > 0; });
}

} // namespace

void bind_inspection(const Class<World> &world) {
    world.method<get_stats>("get_stats");
    world.method<get_layer_stats>("get_layer_stats");
    world.method<get_cells>("get_cells");
    world.method<explain_cell>("explain_cell");
    world.method<is_loading>("is_loading");
}

} // namespace owsgd
