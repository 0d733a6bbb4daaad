#include "runtime/visible_chunks.hpp"

namespace ows::runtime {
namespace {

// True from its load to its evict. A cell of rows with nothing stored has neither.
bool host_has_chunk(const Parts &parts, core::ChunkId id) noexcept {
    const core::Bricks &bricks = parts.core.bricks();
    if (!bricks.exists(core::brick_of(id)) || bricks.cell(id).shown == core::Shown::no) return false;
    const Key &brick = bricks[core::brick_of(id)].key;
    return brick.layer != asset_layer && (!parts.has_rows(brick) || parts.slots.held(id).shown->host_size() > 0);
}

void drop_hidden_finds(core::Streamer &core, Finds &finds, std::size_t first) {
    std::size_t kept = first;
    for (std::size_t i = first; i < finds.values.size(); ++i) {
        if (!core.detail().is_shown(core.bricks().key(static_cast<core::ChunkId>(finds.values[i])))) continue;
        if (finds.with_depths) finds.depths[kept] = finds.depths[i];
        finds.values[kept++] = finds.values[i];
    }
    finds.values.resize(kept);
    if (finds.with_depths) finds.depths.resize(kept);
}

} // namespace

void VisibleChunks::refresh(Parts &parts, core::ChunkId id) {
    if (!host_has_chunk(parts, id)) {
        forest_.erase(id);
        return;
    }
    const Key key = parts.core.bricks().key(id);
    const std::array<std::int32_t, 3> cell{key.x, key.y, key.z};
    Vec3 size = parts.core.layers()[key.layer].cell_size;
    Aabb box{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        size[axis] *= 1U << key.lod;
        box[axis] = cell[axis] * size[axis];
        box[axis + 3] = (cell[axis] + 1.0) * size[axis];
    }
    forest_.set(id, {0, 0, 0, key.space, key.layer, key.lod}, size, box, id);
}

void VisibleChunks::search(Parts &parts, Volume volume, const Choice &choice, Finds &finds) {
    parts.delivered.drain(core::chunk_id(parts.core.bricks().id_limit(), 0),
                          [&](core::ChunkId id) { refresh(parts, id); });
    volume.sharpen();
    for (std::size_t number = 0; number < parts.catalog.schema().layers.size(); ++number) {
        if (!choice.layers[number]) continue;
        const core::Layer &layer = parts.core.layers()[number];
        Volume flat = volume;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (layer.cell_size[axis] == 0) flat.flatten(axis, choice.unsliced_min, choice.unsliced_max);
        }
        const std::size_t first = finds.values.size();
        for (std::uint32_t lod = 0; lod < layer.lod_count; ++lod) {
            const Key tree{0, 0, 0, choice.space, static_cast<std::uint8_t>(number), static_cast<std::uint8_t>(lod)};
            forest_.search(tree, flat, finds);
        }
        if (layer.shows_levels && !choice.hidden_too) drop_hidden_finds(parts.core, finds, first);
    }
}

} // namespace ows::runtime
