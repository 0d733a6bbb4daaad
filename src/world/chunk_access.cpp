#include "world/chunk_access.hpp"

namespace ows::world {

std::vector<std::uint32_t> ChunkView::assets() const {
    std::vector<std::uint32_t> numbers(asset_numbers.size() / sizeof(std::uint32_t));
    std::ranges::copy(asset_numbers, std::as_writable_bytes(std::span(numbers)).begin());
    // A patch has removed these.
    std::erase(numbers, no_id);
    return numbers;
}

io::Payload *newest_resident(const Chunks &chunks, ChunkId id) noexcept {
    const residency::BrickState &state = chunks.state(brick_of(id));
    // One that the host has just made out of nothing is its own already, though its load is still to be delivered.
    const bool is_the_hosts = state.resident.has(slot_of(id)) || state.rare().written.has(slot_of(id));
    return is_the_hosts && state.loaded.has(slot_of(id)) ? chunks.slots().newest(id) : nullptr;
}

ChunkId ResidentChunks::id_of(const Key &key) noexcept {
    if (last_brick_ != no_id) {
        const interest::Brick &brick = chunks_.bricks()[last_brick_];
        if (brick.shape.brick_of(key) == brick.key) return chunk_id(last_brick_, brick.shape.slot_of(key));
    }
    const ChunkId id = chunks_.find(key);
    if (id != no_id) last_brick_ = brick_of(id);
    return id;
}

ChunkView view_resident(const Chunks &chunks, ChunkId id) noexcept {
    if (id == no_id) return {};
    const residency::BrickState &state = chunks.state(brick_of(id));
    // Outside the windows, what is known depends on the index and the cache, which a host could not foresee.
    if (!state.resident.has(slot_of(id)) && !chunks.bricks()[brick_of(id)].wanted.has(slot_of(id))) return {};
    if (io::Payload *payload = newest_resident(chunks, id)) {
        ChunkView found = ChunkView::of(*payload);
        found.marked = state.rare().frozen.has(slot_of(id));
        return found;
    }
    return {state.absent().has(slot_of(id)) ? ChunkView::State::absent : ChunkView::State::not_loaded};
}

void ResidentChunks::write(std::vector<save::Write> &writes) {
    last_brick_ = no_id;
    edits_.write(writes);
}

} // namespace ows::world
