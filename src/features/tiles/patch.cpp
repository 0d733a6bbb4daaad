#include "features/tiles/patch.hpp"

#include "features/tiles/editor.hpp"

namespace ows::tiles {
namespace {

using Positions = std::vector<std::uint32_t>;

// An edit leaves nearly all of a plane as it was, so whole runs of it are compared first.
constexpr std::uint32_t compared_run = 128;

bool has_same_run(const Plane &a, const Plane &b, std::size_t first, std::size_t count) noexcept {
    if (!a.dense() && !b.dense()) return a[0] == b[0];
    return a.kind == b.kind && std::memcmp(a.data + a.bytes(first), b.data + b.bytes(first), a.bytes(count)) == 0;
}

// It stops soon after it has found more than `most`.
void compare_bottoms(const Grid &grid, const Planes &a, const Planes &b, std::size_t most, Positions &found) {
    for (std::uint32_t first = 0; first < grid.positions() && found.size() <= most; first += compared_run) {
        const std::uint32_t count = std::min(compared_run, grid.positions() - first);
        for (std::size_t field = 0; field < field_count; ++field) {
            if (has_same_run(a[field], b[field], first, count)) continue;
            for (std::uint32_t at = first; at < first + count; ++at) {
                if (a[field][at] == b[field][at]) continue;
                // Where there is no tile, the other fields mean nothing; and a new id has been counted already.
                if (field == id_field || (a[id_field][at] != 0 && a[id_field][at] == b[id_field][at]))
                    found.push_back(at);
            }
        }
    }
}

void compare_extras(const Chunk &a, const Chunk &b, Positions &found) {
    const auto position_at = [](const Chunk &chunk, std::uint32_t extra) {
        return extra < chunk.extra_count ? chunk.extra_position(extra) : UINT32_MAX;
    };
    for (std::uint32_t in_a = 0, in_b = 0; in_a < a.extra_count || in_b < b.extra_count;) {
        const std::uint32_t at_a = position_at(a, in_a), at_b = position_at(b, in_b);
        if (at_a != at_b || stored_at(a.extras, in_a) != stored_at(b.extras, in_b))
            found.push_back(std::min(at_a, at_b));
        in_a += at_a <= at_b ? 1 : 0;
        in_b += at_b <= at_a ? 1 : 0;
    }
}

} // namespace

std::optional<Positions> differences(const Grid &grid, const Chunk &before, const Chunk &after, std::size_t most) {
    Positions found;
    compare_bottoms(grid, before.bottom, after.bottom, most, found);
    if (found.size() <= most) compare_extras(before, after, found);
    if (found.size() > most) return std::nullopt;
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
}

void write_patch(const Chunk &chunk, std::span<const std::uint32_t> positions, format::FieldWriter &patch) {
    const auto write_tile = [&](const Stored &tile) {
        for (const std::uint32_t number : tile) patch.number(number);
    };
    std::uint32_t next = 0;
    for (const std::uint32_t position : positions) {
        patch.number(position - std::exchange(next, position + 1));
        const Stored bottom = stored_at(chunk.bottom, position);
        std::uint32_t depth = bottom[id_field] != 0 ? 1 : 0;
        chunk.for_each_extra(position, 1, [&](std::size_t, std::uint32_t, std::uint32_t) { ++depth; });
        patch.number(depth);
        if (depth > 0) write_tile(bottom);
        chunk.for_each_extra(position, 1, [&](std::size_t, std::uint32_t, std::uint32_t extra) {
            write_tile(stored_at(chunk.extras, extra));
        });
    }
}

format::Bytes apply_patch(const Grid &grid, const Chunk &chunk, format::ByteView patch) {
    Editor editor(grid, chunk);
    format::FieldReader fields(patch);
    for (std::uint32_t next = 0; !fields.rest().empty();) {
        const std::uint32_t position = next + fields.up_to<std::uint32_t>(max_chunk_positions);
        format::expect(position < grid.positions(), "a tile lies outside its chunk");
        next = position + 1;
        std::vector<Stored> &stack = editor.take_stack(position);
        stack.clear();
        for (std::uint64_t depth = fields.number(); depth > 0; --depth) {
            Stored &tile = stack.emplace_back();
            for (std::size_t field = 0; field < field_count; ++field)
                tile[field] = fields.up_to<std::uint32_t>(largest_stored[field]);
            format::expect(tile[id_field] != 0, "a stack has a gap");
        }
        editor.put_stack(position);
    }
    return editor.encode();
}

} // namespace ows::tiles
