#include "capi/recording.hpp"
#include "features/assets/reasons.hpp"
#include "world/explain.hpp"

#include <limits>

using namespace ows::capi;

ows_status ows_chunk_get_info(const ows_world *world, const ows_key *key, ows_chunk_info *out_info, ows_error *error) {
    return with_world(world, error, [&](const ows_world &self) {
        const ows::world::Chunks &chunks = self.streamer().chunks();
        ows_chunk_info info =
            ows::world::explain(chunks, self.streamer().observers(), read_key(self, key), self.reason);
        if (self.assets != nullptr)
            ows::assets::add_to_reason(self.reason, *self.assets, chunks, self.schema(), *key, info.state);
        info.reason = self.reason.c_str();
        if (self.origins().has_rows(*key)) info.data = nullptr;
        write_struct(out_info, info, "ows_chunk_info");
    });
}

ows_status ows_chunk_retain(ows_world *world, const ows_key *key, uint64_t *out_handle, ows_error *error) {
    return with_world_or_refuse(world, error, [&](ows_world &self) {
        non_null(out_handle, "out_handle") = 0;
        *out_handle = self.retain(read_key(self, key));
    });
}

ows_status ows_handle_release(ows_world *world, uint64_t handle, ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        if (self.retains().release(handle)) return;
        if ((self.assets != nullptr && self.assets->release(handle)) ||
            self.streamer().forecaster().remove_portal(handle))
            return record_line(self, "#[\"release\",@]\n", handle);
        throw ows::Error(OWS_ERROR_STALE_HANDLE, "That handle is stale.");
    });
}

ows_status ows_chunk_set_cost(ows_world *world, const ows_key *key, uint64_t host_bytes, uint32_t flags,
                              ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        ows::require(host_bytes <= std::numeric_limits<uint32_t>::max(), "One chunk's cost must be under 4 GiB.");
        ows::require(flags <= OWS_COST_DROP_BYTES, "flags holds one that this library does not know.");
        const ows::ChunkId id = self.resident_chunk(read_key(self, key));
        ows::require(flags == 0 || !self.origins().has_rows(*key), "A cell of this layer has no bytes to drop.");
        self.chunks().set_cost(id, static_cast<uint32_t>(host_bytes), flags != 0);
        record_for_chunk(self, "#[\"cost\",^,@,@,@]\n", *key, host_bytes, flags);
    });
}
