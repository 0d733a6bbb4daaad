#include "capi/world.hpp"
#include "world/cell_listing.hpp"

#include <limits>

using namespace ows::capi;

ows_status ows_cell_list(const ows_world *world, const ows_cell_query *query, ows_cell_entry *entries,
                         uint32_t capacity, uint32_t *out_count, ows_error *error) {
    return with_world(world, error, [&](const ows_world &self) {
        non_null(out_count, "out_count") = 0;
        const ows_cell_query given = read_struct(query, "ows_cell_query");
        ows::require(given.flags <= (OWS_CELLS_REQUIRED | OWS_CELLS_MISSING),
                     "flags holds one that this library does not know.");
        check_box(given.min, given.max);
        const uint64_t count = self.streamer().list_cells(given, read_array(entries, capacity, "entries"));
        *out_count = static_cast<uint32_t>(std::min<uint64_t>(count, std::numeric_limits<uint32_t>::max()));
    });
}
