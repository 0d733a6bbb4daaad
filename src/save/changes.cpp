#include "save/changes.hpp"

#include <algorithm>

namespace ows::save {

std::vector<const Changes::Chunk *> last_chunk_changes(const Changes &changes,
                                                       const std::function<BrickShape(const Key &)> &shape_of) {
    std::vector<std::tuple<Key, std::uint32_t, const Changes::Chunk *>> sorted;
    sorted.reserve(changes.chunks.size());
    for (const Changes::Chunk &chunk : changes.chunks) {
        require(chunk.bytes.size() <= OWS_MAX_SAVED_BYTES && chunk.assets.size() <= 65535,
                "A chunk is too large to save.");
        const BrickShape shape = shape_of(chunk.key);
        sorted.emplace_back(shape.brick_of(chunk.key), shape.slot_of(chunk.key), &chunk);
    }
    std::sort(sorted.begin(), sorted.end());
    std::vector<const Changes::Chunk *> last;
    last.reserve(sorted.size());
    for (const auto &[brick, slot, chunk] : sorted) {
        if (!last.empty() && last.back()->key == chunk->key) last.pop_back();
        last.push_back(chunk);
    }
    return last;
}

} // namespace ows::save
