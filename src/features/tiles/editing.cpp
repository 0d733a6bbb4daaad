#include "features/tiles/editor.hpp"
#include "features/tiles/tiles.hpp"

namespace ows::tiles {
namespace {

struct PlacedEdit {
    Key cell;
    std::uint32_t position;
    const ows_tile_edit *edit;

    // Edits of one stack stay in their order.
    friend bool operator<(const PlacedEdit &a, const PlacedEdit &b) noexcept {
        return std::tie(a.cell, a.position, a.edit) < std::tie(b.cell, b.position, b.edit);
    }
};

[[noreturn]] void refuse_edit(const ows_tile_edit &edit, const std::string &reason) {
    throw Error(OWS_ERROR_ARGUMENT,
                "Cannot edit the tile at " + cell_text({edit.x, edit.y, edit.z, 0, 0, 0}) + ": " + reason + ".");
}

void check_edit(const Grid &grid, const ows_tile_edit &edit) {
    if (!grid.holds({edit.x, edit.y, edit.z})) {
        refuse_edit(edit,
                    "on an unsliced axis, coordinates run from 0 to chunk_tiles - 1, and the layer has " + grid.text());
    }
    if (edit.reserved != 0 || edit.tile.reserved != 0) refuse_edit(edit, "the reserved fields must be 0");
    if (edit.kind > OWS_TILE_CLEAR) refuse_edit(edit, "its kind is not one that this library knows");
    if (edit.kind > OWS_TILE_PUSH) return;
    if (edit.tile.id < 0) refuse_edit(edit, "an id must not be negative");
    if (edit.tile.flags > all_flags) refuse_edit(edit, "flags end at bit 30");
    if (edit.tile.flips > all_flips) refuse_edit(edit, "flips must be from 0 to 15");
}

std::vector<PlacedEdit> place_edits(const Layer &layer, std::span<const ows_tile_edit> edits) {
    std::vector<PlacedEdit> placed;
    placed.reserve(edits.size());
    for (const ows_tile_edit &edit : edits) {
        check_edit(layer.grid, edit);
        const Point at{edit.x, edit.y, edit.z};
        const Key cell = layer.grid.cell_of(at, layer.key);
        placed.push_back({cell, layer.grid.position_of(at, cell), &edit});
    }
    if (!std::is_sorted(placed.begin(), placed.end())) std::sort(placed.begin(), placed.end());
    return placed;
}

// The edits are sorted, and of one chunk.
void apply_edits(Editor &editor, std::span<const PlacedEdit> edits) {
    for (auto next = edits.begin(); next != edits.end();) {
        const std::uint32_t position = next->position;
        std::vector<Stored> &stack = editor.take_stack(position);
        for (; next != edits.end() && next->position == position; ++next) {
            const std::uint32_t kind = next->edit->kind;
            if (kind == OWS_TILE_REPLACE || kind == OWS_TILE_CLEAR) stack.clear();
            if (kind == OWS_TILE_REPLACE || kind == OWS_TILE_PUSH) stack.push_back(to_stored(next->edit->tile));
            if (kind == OWS_TILE_POP && !stack.empty()) stack.pop_back();
        }
        editor.put_stack(position);
    }
}

void check_fill(const Grid &grid, const Box &box, const std::int32_t *ids, const std::int32_t *flags) {
    if (grid.clip(box) != box) {
        throw Error(OWS_ERROR_ARGUMENT, "The box reaches beyond the layer, which has " + grid.text() +
                                            ". On an unsliced axis, coordinates run from 0 to chunk_tiles - 1.");
    }
    std::int32_t least_id = 0;
    std::int32_t flag_bits = 0;
    const std::size_t count = box.volume();
    for (std::size_t i = 0; i < count; ++i) least_id = std::min(least_id, ids[i]);
    for (std::size_t i = 0; flags != nullptr && i < count; ++i) flag_bits |= flags[i] & (ids[i] >= 0 ? -1 : 0);
    require(least_id >= OWS_TILE_NOT_LOADED,
            "An id must not be negative, but for OWS_TILE_EMPTY and OWS_TILE_NOT_LOADED.");
    require(flag_bits >= 0, "A tile's flags end at bit 30.");
}

// Calls visit(position in the chunk, index in the box, length) for each row that they share.
template <class Visit>
void for_each_shared_row(const Grid &grid, const Box &box, const Key &cell, Visit &&visit) {
    grid.for_each_slab(box, cell, [&](const Slab &slab) {
        for (std::size_t row = 0; row < slab.height; ++row) {
            visit(slab.position + (row * slab.position_step), ((slab.row + row) * box.size(0)) + slab.column,
                  slab.width);
        }
    });
}

void apply_fill(Editor &editor, const Grid &grid, const Box &box, const Key &cell, const std::int32_t *ids,
                const std::int32_t *flags) {
    for_each_shared_row(grid, box, cell, [&](std::size_t position, std::size_t index, std::size_t length) {
        editor.fill(position, {ids + index, length}, flags != nullptr ? flags + index : nullptr);
    });
}

format::Bytes encode_within_limit(const Layer &layer, const Key &cell, Editor &editor) {
    format::Bytes bytes = editor.encode();
    if (bytes.size() > OWS_MAX_SAVED_BYTES) layer.refuse(OWS_ERROR_ARGUMENT, cell, "would take more than 256 MiB");
    return bytes;
}

// The new versions of some chunks, which are written together.
class TileBatch {
public:
    TileBatch(const Layer &layer, world::ChunkAccess &chunks) noexcept : layer_(layer), chunks_(chunks) {}

    template <class Change>
    void edit(const Key &cell, Change &&change) {
        const world::ChunkView found = chunks_.find(cell);
        if (found.state == world::ChunkView::State::not_loaded) {
            layer_.refuse(OWS_ERROR_NOT_LOADED, cell, "is not loaded, so its tiles cannot be edited");
        }
        Editor editor(layer_.grid, layer_.open_and_check(cell, found.bytes));
        change(editor);
        format::Bytes bytes = encode_within_limit(layer_, cell, editor);
        if (!found.marked && std::ranges::equal(bytes, found.bytes)) return;
        writes_.push_back({save::Action::put, {}, cell, {}, found.assets()});
        contents_.push_back(std::move(bytes));
    }

    void write() {
        for (std::size_t i = 0; i < writes_.size(); ++i) writes_[i].bytes = contents_[i];
        if (!writes_.empty()) chunks_.write(writes_);
    }

private:
    const Layer &layer_;
    world::ChunkAccess &chunks_;
    std::vector<save::Write> writes_;
    std::vector<format::Bytes> contents_;
};

} // namespace

void set(const Layer &layer, world::ChunkAccess &chunks, std::span<const ows_tile_edit> edits) {
    const std::vector<PlacedEdit> placed = place_edits(layer, edits);
    TileBatch batch(layer, chunks);
    for (auto first = placed.begin(); first != placed.end();) {
        const auto end = std::find_if(first, placed.end(), [&](const auto &edit) { return edit.cell != first->cell; });
        batch.edit(first->cell, [&](Editor &editor) { apply_edits(editor, {first, end}); });
        first = end;
    }
    batch.write();
}

void fill(const Layer &layer, world::ChunkAccess &chunks, const Box &box, const std::int32_t *ids,
          const std::int32_t *flags) {
    if (box.empty()) return;
    check_fill(layer.grid, box, ids, flags);
    TileBatch batch(layer, chunks);
    layer.grid.for_each_cell(box, layer.key, [&](const Key &cell) {
        bool touched = false;
        for_each_shared_row(layer.grid, box, cell, [&](std::size_t, std::size_t index, std::size_t length) {
            touched = touched || std::any_of(ids + index, ids + index + length,
                                             [](std::int32_t id) { return id != OWS_TILE_NOT_LOADED; });
        });
        if (touched) batch.edit(cell, [&](Editor &editor) { apply_fill(editor, layer.grid, box, cell, ids, flags); });
    });
    batch.write();
}

format::Bytes build(const Layer &layer, const Key &cell, const std::int32_t *ids, const std::int32_t *flags,
                    std::span<const ows_tile_edit> edits) {
    format::Bytes filled;
    if (ids != nullptr) {
        const Box box = layer.grid.box_of(cell);
        check_fill(layer.grid, box, ids, flags);
        Editor editor(layer.grid, {});
        editor.fill(0, {ids, box.volume()}, flags);
        filled = editor.encode();
    }
    if (edits.empty()) return filled;
    const std::vector<PlacedEdit> placed = place_edits(layer, edits);
    for (const PlacedEdit &edit : {placed.front(), placed.back()}) {
        if (edit.cell != cell) refuse_edit(*edit.edit, "it does not lie in chunk " + cell_text(cell));
    }
    Editor editor(layer.grid, layer.open(cell, filled));
    apply_edits(editor, placed);
    return encode_within_limit(layer, cell, editor);
}

} // namespace ows::tiles
