/**
 * owstream: which resident chunks and active entities lie in a frustum, a box or a sphere.
 *
 * The rules at the top of owstream.h apply. A query sees every event and change so far, and may be made inside a
 * callback. The first one builds an index, and each later one first catches up with what has changed.
 */
#ifndef OWSTREAM_VISIBILITY_H
#define OWSTREAM_VISIBILITY_H

#include <owstream/owstream.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { OWS_VOLUME_FRUSTUM = 0, OWS_VOLUME_BOX = 1, OWS_VOLUME_SPHERE = 2 };

/**
 * Depth is how far the centre of a thing's box is in front of a frustum's near plane, or from the centre of a box or a
 * sphere. Equal depths go by id or key, lowest first.
 */
enum { OWS_ORDER_ANY = 0, OWS_ORDER_NEAR_FIRST = 1, OWS_ORDER_FAR_FIRST = 2 };

enum {
    /** In layers with show and hide events, give the resident chunks that are hidden too. */
    OWS_QUERY_HIDDEN_TOO = 1
};

/** A closed volume in world units, so touching counts. Only the fields of the chosen `volume` are read. */
typedef struct ows_query_desc {
    uint32_t struct_size;
    uint32_t volume;
    /** A frustum: six times a, b, c, d, as for ows_observer_set_view. Only sorting needs the fifth to be the near. */
    double planes[24];
    /** A box. Its sides may be infinite. */
    double min[3];
    double max[3];
    /** A sphere. */
    double center[3];
    double radius;

    /** What chunks fill of an unsliced axis, such as the lowest and the highest ground. Default, if both are 0: all. */
    double unsliced_min;
    double unsliced_max;

    const uint32_t *layers;
    uint32_t layer_count; /**< Default: all layers. */
    uint32_t space;
    uint32_t order;
    uint32_t flags;
} ows_query_desc;

/**
 * Finds the resident chunks whose cell shares a point with the volume. With levels of detail, those that are shown.
 *
 * `out_count` is how many there are in all, and the first `capacity` of them are written.
 * Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_query_chunks(ows_world *world, const ows_query_desc *query, ows_key *keys, uint32_t capacity,
                                    uint32_t *out_count, ows_error *error);

/**
 * Finds the ids of the active entities whose box, `position` plus bounds, shares a point with a box or a sphere, or is
 * not wholly behind any one plane of a frustum. An entity's cell plays no part, and all three axes count.
 *
 * `out_count` is as above. Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_query_entities(ows_world *world, const ows_query_desc *query, uint64_t *ids, uint32_t capacity,
                                      uint32_t *out_count, ows_error *error);

enum {
    /** Clip depth runs from 0 to 1, as in Direct3D, Vulkan and Metal. Without this, from -1 to 1, as in OpenGL. */
    OWS_MATRIX_ZERO_TO_ONE = 1,
    /** The near plane is at depth 1. */
    OWS_MATRIX_REVERSED_DEPTH = 2,
    /**
     * The translation is in elements 3, 7 and 11: row major for `matrix * vector`. Without this it is in 12, 13 and 14:
     * column major for `matrix * vector` (OpenGL), or row major for `vector * matrix` (Direct3D).
     */
    OWS_MATRIX_TRANSPOSED = 4
};

/**
 * Turns a view-projection matrix into 24 numbers: the planes left, right, bottom, top, near and far, in world units.
 *
 * The matrix works on positions relative to `origin` (x, y, z; null for zero), such as the floating origin or the
 * camera. Normals have length 1, but an infinite far plane is (0, 0, 0, 1). Threads: any. Blocks: never.
 */
OWS_API ows_status ows_frustum_from_matrix(const float *matrix, uint32_t flags, const double *origin,
                                           double *out_planes, ows_error *error);

/** The same for a matrix of doubles. Threads: any. Blocks: never. */
OWS_API ows_status ows_frustum_from_matrix_double(const double *matrix, uint32_t flags, const double *origin,
                                                  double *out_planes, ows_error *error);

#ifdef __cplusplus
}
#endif

#endif
