#include "runtime/chunk_access.hpp"

#include "runtime/outdated.hpp"
#include "runtime/records.hpp"

namespace ows::runtime {
namespace {

Payload *newest_of(const Parts &parts, core::ChunkId id, const core::Cell &cell) noexcept {
    if (cell.content != core::Content::loaded && cell.content != core::Content::preparing) return nullptr;
    // One that the host has just made out of nothing is its own already, though its load is still to be delivered.
    return cell.shown != core::Shown::no || cell.written ? parts.slots.held(id).newest : nullptr;
}

} // namespace

std::vector<std::uint32_t> ChunkView::assets() const {
    std::vector<std::uint32_t> numbers(asset_numbers.size() / sizeof(std::uint32_t));
    std::ranges::copy(asset_numbers, std::as_writable_bytes(std::span(numbers)).begin());
    // A patch has removed these.
    std::erase(numbers, core::no_id);
    return numbers;
}

Payload *newest_resident(const Parts &parts, const Key &key, bool &absent) noexcept {
    absent = false;
    const core::ChunkId id = parts.core.find(key);
    if (id == core::no_id) return nullptr;
    const core::Cell &cell = parts.core.bricks().cell(id);
    absent = cell.content == core::Content::absent;
    return newest_of(parts, id, cell);
}

core::ChunkId ResidentChunks::id_of(const Key &key) noexcept {
    if (last_brick_ != core::no_id) {
        const core::Brick &brick = parts_.core.bricks()[last_brick_];
        if (brick.shape.brick_of(key) == brick.key) return core::chunk_id(last_brick_, brick.shape.slot_of(key));
    }
    const core::ChunkId id = parts_.core.find(key);
    if (id != core::no_id) last_brick_ = core::brick_of(id);
    return id;
}

ChunkView ResidentChunks::find(const Key &key) {
    const core::ChunkId id = id_of(key);
    if (id == core::no_id) return {};
    const core::Cell &cell = parts_.core.bricks().cell(id);
    // Outside the windows, what is known depends on the index and the cache, which a host could not foresee.
    if (cell.wanted == 0 && cell.shown == core::Shown::no) return {};
    if (Payload *payload = newest_of(parts_, id, cell)) {
        ChunkView found = ChunkView::of(*payload);
        found.marked = cell.pinned;
        return found;
    }
    return {cell.content == core::Content::absent ? ChunkView::State::absent : ChunkView::State::not_loaded};
}

void ResidentChunks::write(std::vector<Write> &writes) {
    last_brick_ = core::no_id;
    note_deleted_records(parts_.catalog.schema(), writes);
    note_outdated(parts_, edits_, writes);
    edits_.write(writes);
}

} // namespace ows::runtime
