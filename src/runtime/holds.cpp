// What the host holds beyond events: retained bytes, acquired assets and its own costs.

#include "runtime/delivery.hpp"

namespace ows::runtime {

core::ChunkId Delivery::delivered_chunk(const Key &key) const {
    const core::ChunkId id = parts_.core.find(key);
    if (id != core::no_id && parts_.core.bricks().cell(id).shown != core::Shown::no) return id;
    throw Error(OWS_ERROR_ABSENT, "The " + parts_.catalog.schema().describe(key) + " is not resident.");
}

std::uint64_t Delivery::retain(const Key &key) {
    // During its evict a chunk is no longer resident, but its bytes are still the host's.
    const auto leaving =
        std::find_if(outgoing_.rbegin(), outgoing_.rend(), [&](const Outgoing &o) { return o.key == key; });
    const core::ChunkId id = parts_.core.find(key);
    const bool resident = id != core::no_id && parts_.core.bricks().cell(id).shown != core::Shown::no;
    Payload *payload =
        resident || leaving == outgoing_.rend() ? parts_.slots.held(delivered_chunk(key)).shown : leaving->payload;
    require(!parts_.has_rows(key), "A cell of this layer has no bytes to retain.");
    if (payload == nullptr) throw Error(OWS_ERROR_STATE, "That chunk's bytes were dropped with OWS_COST_DROP_BYTES.");
    const std::uint64_t handle = retained_.insert(payload);
    Payloads::share(payload);
    if (payload->retains++ == 0) retained_bytes_ += payload->size;
    return handle;
}

std::uint64_t Delivery::acquire(std::uint32_t asset) {
    const std::uint64_t handle = acquired_.insert(asset);
    parts_.core.assets().hold(asset, false);
    return handle;
}

void Delivery::release_assets() {
    acquired_.for_each([this](std::uint64_t handle, std::uint32_t) { release(handle); });
}

bool Delivery::release(std::uint64_t handle) {
    if (const std::uint32_t *asset = acquired_.find(handle)) {
        parts_.core.assets().release(*asset);
        acquired_.erase(handle);
        return true;
    }
    Payload *const *found = retained_.find(handle);
    if (found == nullptr) return false;
    Payload *payload = *found;
    retained_.erase(handle);
    if (--payload->retains == 0) retained_bytes_ -= payload->size;
    parts_.payloads.release(payload);
    return true;
}

void Delivery::set_cost(const Key &key, std::uint32_t bytes, bool drop_bytes) {
    const core::ChunkId id = delivered_chunk(key);
    require(!drop_bytes || !parts_.has_rows(key), "A cell of this layer has no bytes to drop.");
    if (Payload *&shown = parts_.slots.held(id).shown; drop_bytes && shown != nullptr) {
        dropped_[id] = true;
        resident_bytes_ -= shown->size;
        parts_.payloads.release(std::exchange(shown, nullptr));
    }
    parts_.core.chunks().set_cost(id, bytes, drop_bytes);
}

} // namespace ows::runtime
