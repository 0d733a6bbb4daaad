#include "runtime/chunk_access.hpp"

#include "runtime/outdated.hpp"
#include "runtime/records.hpp"

namespace ows::runtime {

std::vector<std::uint32_t> Glimpse::assets() const {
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
    if (cell.content != core::Content::loaded && cell.content != core::Content::preparing) return nullptr;
    Payload *newest = parts.slots.held(id).newest;
    // One that the host has just made out of nothing is its own already, though its load is still to be delivered.
    return cell.shown != core::Shown::no || cell.written ? newest : nullptr;
}

Glimpse ResidentChunks::find(const Key &key) {
    bool absent = false;
    if (Payload *payload = newest_resident(parts_, key, absent)) return Glimpse::of(*payload);
    return {absent ? Glimpse::State::absent : Glimpse::State::not_loaded};
}

void ResidentChunks::write(std::vector<Write> &writes) {
    note_deleted_records(parts_.catalog.schema(), writes);
    note_outdated(parts_, edits_, writes);
    edits_.write(writes);
}

} // namespace ows::runtime
