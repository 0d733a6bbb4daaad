#include "fuzz/tour.hpp"

#include <owstream/entities.h>
#include <owstream/tiles.h>
#include <owstream/visibility.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace ows::fuzz {
namespace {

// A few bytes may rightly stand for millions of tiles, which would only slow the search.
constexpr std::uint64_t max_read_tiles = 4096;

void touch_entities(std::span<const ows_entity> entities) {
    for (const ows_entity &entity : entities) {
        touch(entity.type);
        touch(entity.data, entity.size);
        for (const char *asset : std::span(entity.assets, entity.asset_count)) touch(asset);
    }
}

void touch_event(void *, ows_world *, const ows_event *event) {
    if (is_ours(event->status)) fault(event->text);
    touch(event->text);
    if (event->kind == OWS_EVENT_ENTITIES_APPEAR || event->kind == OWS_EVENT_ENTITIES_DISAPPEAR) {
        touch_entities({static_cast<const ows_entity *>(event->data), event->count});
    } else if (event->data != nullptr) {
        touch(event->data, event->size);
    }
}

class Tour {
public:
    explicit Tour(ows_world *world) : world_(world) {}

    void run() {
        call(ows_world_add_saved_layers, world_);
        describe();
        read_records();
        read_chunks();
        call(
            ows_world_verify, world_, +[](void *, const ows_key *, const char *text) { touch(text); }, nullptr,
            nullptr);
        if (keys_.empty()) return;
        for (const ows_key &key : {keys_.front(), keys_.back()}) visit(key);
    }

private:
    [[nodiscard]] bool holds(const ows_key &key, std::string_view format) const {
        return layers_.at(key.layer).format == format;
    }

    void describe() {
        auto info = sized<ows_world_info>();
        call(ows_world_get_info, world_, &info);
        touch(info.metadata, info.metadata_size);
        touch(info.portals, info.portal_count * sizeof(ows_portal));
        layers_.resize(info.layer_count, sized<ows_layer_info>());
        for (std::uint32_t layer = 0; layer < info.layer_count; ++layer)
            call(ows_layer_get_info, world_, layer, &layers_[layer]);
        auto space = sized<ows_space_info>();
        for (std::uint32_t at = 0; at < info.space_count; ++at) call(ows_space_get_info, world_, at, &space);
        auto asset = sized<ows_asset_info>();
        for (std::uint32_t at = 0; at < info.asset_count; ++at) {
            if (!call(ows_asset_get_info, world_, at, &asset)) continue;
            touch(asset.assets, std::uint64_t{4} * asset.asset_count);
            std::uint64_t handle = 0;
            if (at == 0) call(ows_asset_acquire, world_, asset.name, &handle);
        }
    }

    void read_records() {
        std::array<const char *, 8> names{};
        std::uint32_t count = 0;
        call(ows_record_list, world_, nullptr, names.data(), 8U, &count);
        for (const char *name : std::span(names).first(count)) {
            const void *data = nullptr;
            std::uint64_t size = 0;
            if (call(ows_record_read, world_, name, &data, &size)) touch(data, size);
        }
    }

    void read_chunks() {
        std::array<ows_chunk_entry, 5> entries{};
        for (std::uint32_t count = 1; count != 0 && keys_.size() < 20;) {
            const ows_key *after = keys_.empty() ? nullptr : &keys_.back();
            if (!call(ows_chunk_list, world_, after, entries.data(), 5U, &count)) break;
            for (const ows_chunk_entry &entry : std::span(entries).first(count)) keys_.push_back(entry.key);
        }
        for (const ows_key &key : keys_) read_chunk(key);
    }

    void read_chunk(const ows_key &key) {
        const void *data = nullptr;
        std::uint64_t size = 0;
        if (call(ows_chunk_read, world_, &key, &data, &size)) touch(data, size);
        std::uint32_t count = 0;
        const ows_entity *entities = nullptr;
        if (holds(key, "owstream.entities") && call(ows_entity_read_cell, world_, &key, &entities, &count))
            touch_entities({entities, count});
        const ows_tile_edit *tiles = nullptr;
        auto grid = sized<ows_tile_layer_desc>();
        if (has_small_grid(key, grid) && call(ows_tile_read_cell, world_, &key, &tiles, &count))
            touch(tiles, count * sizeof(ows_tile_edit));
    }

    bool has_small_grid(const ows_key &key, ows_tile_layer_desc &grid) const {
        return holds(key, "owstream.tiles") && call(ows_tile_layer_get_desc, world_, std::uint32_t{key.layer}, &grid) &&
               std::uint64_t{grid.chunk_tiles[0]} * grid.chunk_tiles[1] * grid.chunk_tiles[2] <= max_read_tiles;
    }

    void settle() {
        for (std::uint32_t frame = 0, jobs = 1; frame < 8 && jobs != 0; ++frame) {
            call(ows_world_update, world_, time_s_ += 0.1);
            call(ows_world_run_jobs, world_, 0U, &jobs);
        }
    }

    // Stands in the middle of the chunk.
    void visit(const ows_key &key) {
        const ows_layer_info &layer = layers_.at(key.layer);
        auto desc = sized<ows_observer_desc>();
        desc.space = key.space;
        desc.lod_count = key.lod + 1U;
        const std::array cell{key.x, key.y, key.z};
        for (std::size_t axis = 0; axis < 3; ++axis)
            desc.position[axis] = std::ldexp((cell[axis] + 0.5) * layer.cell_size[axis], key.lod);
        desc.radius = INFINITY;
        for (const ows_layer_info &each : layers_) {
            for (const double size : each.cell_size) desc.radius = size > 0 ? std::min(desc.radius, size) : desc.radius;
        }
        if (std::isinf(desc.radius)) desc.radius = 1;
        ows_observer observer = 0;
        if (!call(ows_observer_add, world_, &desc, &observer)) return;
        settle();
        auto info = sized<ows_chunk_info>();
        if (call(ows_chunk_get_info, world_, &key, &info)) touch(info.reason);
        query(desc);
        use_tiles(key);
        use_entities();
        settle();
        call(ows_observer_remove, world_, observer);
    }

    void query(const ows_observer_desc &observer) {
        auto desc = sized<ows_query_desc>();
        desc.volume = OWS_VOLUME_SPHERE;
        desc.space = observer.space;
        desc.order = OWS_ORDER_NEAR_FIRST;
        desc.radius = 2 * observer.radius;
        std::ranges::copy(observer.position, desc.center);
        std::uint32_t count = 0;
        std::array<ows_key, 8> keys{};
        call(ows_query_chunks, world_, &desc, keys.data(), 8U, &count);
        std::array<std::uint64_t, 8> ids{};
        call(ows_query_entities, world_, &desc, ids.data(), 8U, &count);
    }

    // Boxes from the chunk's first corner.
    void use_tiles(const ows_key &key) {
        auto grid = sized<ows_tile_layer_desc>();
        if (!has_small_grid(key, grid)) return;
        ows_tile_box box{key.space, key.layer, {}, {5, 4, 2}, {}};
        const std::array cell{key.x, key.y, key.z};
        for (std::size_t axis = 0; axis < 3; ++axis)
            box.min[axis] = static_cast<std::int32_t>(std::int64_t{cell[axis]} * grid.chunk_tiles[axis]);
        const auto [x, y, z] = box.min;
        std::array<ows_tile, 3> stack{};
        std::uint32_t depth = 0;
        call(ows_tile_get, world_, key.space, key.layer, x, y, z, stack.data(), 3U, &depth);
        std::array<std::int32_t, 40> values{};
        for (std::uint32_t plane = OWS_PLANE_ID; plane <= OWS_PLANE_OFFSET_Z; ++plane) {
            for (depth = 0; depth < 2; ++depth) call(ows_tile_copy, world_, &box, plane, depth, values.data());
        }
        // Ids have a path of their own for each width, which this one takes up to the chunk's last byte.
        ows_tile_box whole = box;
        std::ranges::copy(grid.chunk_tiles, whole.size);
        whole.size[0] += whole.size[0] / 2;
        std::vector<std::int32_t> ids(std::size_t{whole.size[0]} * whole.size[1] * whole.size[2]);
        call(ows_tile_copy, world_, &whole, std::uint32_t{OWS_PLANE_ID}, 0U, ids.data());
        std::array<std::uint8_t, 8> bits{};
        call(ows_tile_copy_collisions, world_, &box, std::uint32_t{OWS_TILE_WALKABLE}, bits.data());
        for (const std::uint32_t kind : {OWS_TILE_POP, OWS_TILE_PUSH, OWS_TILE_REPLACE, OWS_TILE_CLEAR}) {
            const ows_tile_edit edit{x, y, z, kind, {300, 1, {0, -2, 0}, 1, 0}, 0};
            call(ows_tile_set, world_, box.space, box.layer, &edit, 1U);
        }
        values.fill(7);
        box.size[2] = 1;
        call(ows_tile_fill, world_, &box, values.data(), nullptr);
    }

    void use_entities() {
        std::array<ows_entity, 3> entities{};
        std::uint64_t cursor = 0;
        std::uint32_t count = 0;
        call(ows_entity_list, world_, &cursor, entities.data(), 3U, &count);
        touch_entities(std::span(entities).first(count));
        if (count == 0) return;
        std::uint64_t id = 0;
        call(ows_entity_spawn, world_, entities.data(), 1U, &id);
        call(ows_entity_edit, world_, entities.data(), 1U);
        const std::array position{entities[0].position[0] + 40, entities[0].position[1], 0.0};
        if (count > 1) call(ows_entity_move, world_, &entities[1].id, position.data(), 1U);
        if (count > 2) call(ows_entity_destroy, world_, &entities[2].id, 1U);
    }

    ows_world *world_;
    std::vector<ows_layer_info> layers_;
    std::vector<ows_key> keys_;
    double time_s_ = 0;
};

} // namespace

void tour(ows_world_desc desc) {
    desc.workers = OWS_NONE;
    desc.budget_bytes = std::uint64_t{4} << 20U;
    desc.on_event = touch_event;
    desc.frame_budget_s = INFINITY;
    desc.hysteresis_s = desc.commit_interval_s = OWS_NONE;
    desc.clock = [](void *) { return 0.0; };
    ows_world *world = nullptr;
    ows_error error{};
    if (ows_world_open(&desc, &world, &error) != OWS_OK) {
        // A wrong argument would be this file's, and would leave every input untried.
        if (is_ours(error.status) || error.status == OWS_ERROR_ARGUMENT) fault(error.message);
        return;
    }
    Tour(world).run();
    // A world that never closes is a hang, which is for libFuzzer to see.
    if (!call(ows_world_close, world, INFINITY)) call(ows_world_abandon, world, nullptr, nullptr);
}

} // namespace ows::fuzz
