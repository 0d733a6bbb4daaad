#include "features/visibility/visible_chunks.hpp"

namespace ows::visibility {

// True from its load to its evict. A cell of rows with nothing stored has neither.
bool VisibleChunks::host_has(ChunkId id) const noexcept {
    if (!chunks_.is_resident(id)) return id == chunks_.parting();
    const Key &brick = chunks_.bricks()[brick_of(id)].key;
    return brick.layer != asset_layer &&
           (!origins_.has_rows(brick) || chunks_.slots().shown(id).payload->host_size() > 0);
}

void VisibleChunks::drop_hidden(const shows::Shows &shows, Finds &finds, std::size_t first) const {
    std::size_t kept = first;
    for (std::size_t i = first; i < finds.values.size(); ++i) {
        if (!shows.is_shown(chunks_.bricks().key_of(static_cast<ChunkId>(finds.values[i])))) continue;
        if (finds.with_depths) finds.depths[kept] = finds.depths[i];
        finds.values[kept++] = finds.values[i];
    }
    finds.values.resize(kept);
    if (finds.with_depths) finds.depths.resize(kept);
}

void VisibleChunks::refresh(ChunkId id) {
    if (!host_has(id)) {
        forest_.erase(id);
        return;
    }
    const Key key = chunks_.bricks().key_of(id);
    const std::array<std::int32_t, 3> cell{key.x, key.y, key.z};
    Vec3 size = schema_.layers[key.layer].cell_size;
    Aabb box{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        size[axis] *= 1U << key.lod;
        box[axis] = cell[axis] * size[axis];
        box[axis + 3] = (cell[axis] + 1.0) * size[axis];
    }
    forest_.set(id, {0, 0, 0, key.space, key.layer, key.lod}, size, box, id);
}

void VisibleChunks::search(Volume volume, const Choice &choice, const shows::Shows *shows, Finds &finds) {
    changes_.drain(chunk_id(chunks_.bricks().id_limit(), 0), [&](ChunkId id) { refresh(id); });
    if (parting_ != no_id) refresh(parting_);
    parting_ = chunks_.parting();
    volume.sharpen();
    for (std::size_t number = 0; number < schema_.layers.size(); ++number) {
        if (!choice.layers[number]) continue;
        const pack::LayerInfo &layer = schema_.layers[number];
        Volume flat = volume;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (layer.cell_size[axis] == 0) flat.flatten(axis, choice.unsliced_min, choice.unsliced_max);
        }
        const std::size_t first = finds.values.size();
        for (std::uint32_t lod = 0; lod < layer.lod_count; ++lod) {
            const Key tree{0, 0, 0, choice.space, static_cast<std::uint8_t>(number), static_cast<std::uint8_t>(lod)};
            forest_.search(tree, flat, finds);
        }
        if (shows != nullptr && shows->is_enabled(number) && !choice.hidden_too) drop_hidden(*shows, finds, first);
    }
}

} // namespace ows::visibility
