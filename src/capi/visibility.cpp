#include "features/visibility/visibility.hpp"
#include "capi/world.hpp"
#include "grid/projection.hpp"

#include <owstream/visibility.h>

namespace ows::capi {

using visibility::Visibility;

namespace {

Volume read_volume(const ows_query_desc &desc) {
    if (desc.volume == OWS_VOLUME_FRUSTUM) {
        require(std::ranges::all_of(desc.planes, [](double value) { return std::isfinite(value); }),
                "A frustum's planes must be finite.");
        require(std::ranges::any_of(desc.planes, [](double value) { return value != 0; }),
                "The query has no planes. Fill them in, or set `volume` to a box or a sphere.");
        return Volume::frustum(desc.planes);
    }
    if (desc.volume == OWS_VOLUME_BOX) {
        for (std::size_t axis = 0; axis < 3; ++axis)
            require(desc.min[axis] <= desc.max[axis], "A box's min must not be above its max, and neither may be NaN.");
        return Volume::box({desc.min[0], desc.min[1], desc.min[2], desc.max[0], desc.max[1], desc.max[2]});
    }
    require(desc.volume == OWS_VOLUME_SPHERE, "A query's volume must be a frustum, a box or a sphere.");
    check_positions(desc.center);
    require(desc.radius >= 0, "A sphere's radius must be 0 or more.");
    return Volume::sphere(std::to_array(desc.center), desc.radius);
}

// A query, checked.
struct VolumeQuery {
    VolumeQuery(const ows_world &world, const ows_query_desc &desc) : volume(read_volume(desc)), order(desc.order) {
        require(desc.order <= OWS_ORDER_FAR_FIRST, "A query's order must be any, near first or far first.");
        require(desc.flags <= OWS_QUERY_HIDDEN_TOO, "The query has a flag that this library does not know.");
        require(desc.unsliced_min <= desc.unsliced_max,
                "unsliced_min must not be above unsliced_max, and neither may be NaN.");
        const bool endless = desc.unsliced_min == 0 && desc.unsliced_max == 0;
        choice.unsliced_min = endless ? -std::numeric_limits<double>::infinity() : desc.unsliced_min;
        choice.unsliced_max = endless ? std::numeric_limits<double>::infinity() : desc.unsliced_max;
        choice.space = read_space(world, desc.space);
        choice.hidden_too = desc.flags == OWS_QUERY_HIDDEN_TOO;
        if (desc.layer_count == 0) choice.layers.set();
        for (const std::uint32_t layer : read_array(desc.layers, desc.layer_count, "layers")) {
            require(layer < world.schema().layers.size(),
                    "A layer of the query is not one of this world's. Find it with ows_layer_find.");
            choice.layers.set(layer);
        }
    }

    // The world's index, with nothing found yet.
    Visibility &begin(ows_world &world) const {
        if (world.visibility == nullptr)
            world.visibility =
                &world.features().add(std::make_unique<Visibility>(world.chunks(), world.schema(), world.origins()));
        Finds &finds = world.visibility->finds;
        finds.values.clear();
        finds.depths.clear();
        finds.with_depths = order != OWS_ORDER_ANY;
        return *world.visibility;
    }

    // Returns what was found, in order, as far as there is room for it.
    template <class Less>
    std::span<const std::uint64_t> finish(Visibility &index, std::size_t room, std::uint32_t &count, Less less) const {
        if (index.finds.with_depths) index.order.sort(index.finds, order == OWS_ORDER_FAR_FIRST, less);
        count = static_cast<std::uint32_t>(index.finds.values.size());
        return {index.finds.values.data(), std::min<std::size_t>(count, room)};
    }

    Volume volume;
    visibility::VisibleChunks::Choice choice;
    std::uint32_t order;
};

template <class Number>
ows_status frustum_from(const Number *matrix, uint32_t flags, const double *origin, double *out_planes,
                        ows_error *error) noexcept {
    return guarded(error, [&] {
        const std::span<const Number> elements = read_array(matrix, 16, "matrix");
        require(flags < 2 * OWS_MATRIX_TRANSPOSED, "The matrix has a flag that this library does not know.");
        Projection projection;
        projection.zero_to_one = (flags & OWS_MATRIX_ZERO_TO_ONE) != 0;
        projection.reversed = (flags & OWS_MATRIX_REVERSED_DEPTH) != 0;
        if (origin != nullptr) projection.origin = {origin[0], origin[1], origin[2]};
        check_positions(projection.origin);
        const bool by_rows = (flags & OWS_MATRIX_TRANSPOSED) != 0;
        for (std::size_t i = 0; i < 16; ++i)
            (by_rows ? projection.rows[i / 4][i % 4] : projection.rows[i % 4][i / 4]) = elements[i];
        std::ranges::copy(planes_of(projection), &non_null(out_planes, "out_planes"));
    });
}

} // namespace
} // namespace ows::capi

using namespace ows::capi;

ows_status ows_query_chunks(ows_world *world, const ows_query_desc *query, ows_key *keys, uint32_t capacity,
                            uint32_t *out_count, ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        non_null(out_count, "out_count") = 0;
        const std::span<ows_key> room = read_array(keys, capacity, "keys");
        const VolumeQuery asked(self, read_struct(query, "query"));
        Visibility &index = asked.begin(self);
        index.chunks.search(asked.volume, asked.choice, self.shows, index.finds);
        const auto key_of = [&bricks = self.chunks().bricks()](std::uint64_t id) {
            return bricks.key_of(static_cast<ows::ChunkId>(id));
        };
        const auto by_key = [&](std::uint64_t a, std::uint64_t b) { return key_of(a) < key_of(b); };
        std::ranges::transform(asked.finish(index, room.size(), *out_count, by_key), room.begin(), key_of);
    });
}

ows_status ows_query_entities(ows_world *world, const ows_query_desc *query, uint64_t *ids, uint32_t capacity,
                              uint32_t *out_count, ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        non_null(out_count, "out_count") = 0;
        const std::span<uint64_t> room = read_array(ids, capacity, "ids");
        const VolumeQuery asked(self, read_struct(query, "query"));
        if (self.entities == nullptr) return;
        Visibility &index = asked.begin(self);
        index.entities.search(*self.entities, self.schema().layers, asked.volume, asked.choice.space,
                              asked.choice.layers, index.finds);
        const std::span<const uint64_t> found = asked.finish(index, room.size(), *out_count, std::less<>());
        std::copy_n(found.data(), found.size(), room.data());
    });
}

ows_status ows_frustum_from_matrix(const float *matrix, uint32_t flags, const double *origin, double *out_planes,
                                   ows_error *error) {
    return frustum_from(matrix, flags, origin, out_planes, error);
}

ows_status ows_frustum_from_matrix_double(const double *matrix, uint32_t flags, const double *origin,
                                          double *out_planes, ows_error *error) {
    return frustum_from(matrix, flags, origin, out_planes, error);
}
