/**
 * owstream: uploads, pools, optional assets, far proxies and world states.
 *
 * The rules at the top of owstream.h apply. A 3D game needs most of this, and a first program none of it.
 */
#ifndef OWSTREAM_STREAMING_H
#define OWSTREAM_STREAMING_H

#include <owstream/owstream.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Uploads and proxies ------------------------------------------------------------------- */

enum {
    /**
     * After its load, a chunk is not usable until ows_chunk_set_usable. One that is about to be required may be
     * delivered before it is in a window, by as long as uploads have been taking. Not for a layer of entities.
     */
    OWS_RULES_UPLOADS = 1
};

typedef struct ows_layer_rules {
    uint32_t struct_size;
    uint32_t flags;
    /**
     * The layers for which this one is the far proxy. Each of its cells is shown in place of all theirs under it, until
     * those are all usable. Its cells must be 1, 2, 4, 8 or 16 times theirs, and none may have levels of detail.
     */
    const uint32_t *stands_for;
    uint64_t stands_for_count;
} ows_layer_rules;

/**
 * Gives a layer, or OWS_ASSET_LAYER, its rules. From then on a layer's chunks have OWS_EVENT_SHOW and OWS_EVENT_HIDE.
 *
 * Entities appear and disappear instead. Allowed once for each layer, until the first observer is added.
 * Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_layer_set_rules(ows_world *world, uint32_t layer, const ows_layer_rules *rules,
                                       ows_error *error);

/**
 * Says that a delivered chunk or asset has been uploaded. Shows, hides, readiness and its users wait for this.
 *
 * It stays usable through changes, until its evict. Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_chunk_set_usable(ows_world *world, const ows_key *key, ows_error *error);

/* ---- Pools --------------------------------------------------------------------------------- */

/**
 * Sets the budget of a pool of your own memory, such as "video", and adds the pool if no pack names it.
 *
 * Nothing is delivered unless its cost fits. A pool has no limit until this call, and after a cut the next updates
 * give up what no longer fits. `out_pool` may be null. Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_pool_set(ows_world *world, const char *name, uint64_t budget_bytes, uint32_t *out_pool,
                                ows_error *error);

typedef struct ows_pool_info {
    uint32_t struct_size;
    uint32_t reserved;
    const char *name;
    uint64_t budget_bytes; /**< 0 for no limit. */
    uint64_t used_bytes;   /**< By what is delivered, or on its way. */
    uint64_t peak_bytes;
    /** What required chunks and needed assets cost in it, whether they fit or not, as far as their costs are known. */
    uint64_t required_bytes;
} ows_pool_info;

/** Describes a pool by its number. Threads: one caller per world. Blocks: never. */
OWS_API ows_status ows_pool_get_info(const ows_world *world, uint32_t pool, ows_pool_info *out_info, ows_error *error);

/**
 * Declares a delivered chunk's or asset's cost in a pool (under 4 GiB), for one whose pack states none.
 *
 * If that does not fit, it gives OWS_ERROR_BUDGET: put off the upload, and call again once updates have made room. The
 * cost is remembered while an observer is near, and reserved before the chunk is delivered again.
 * Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_chunk_set_pool_cost(ows_world *world, const ows_key *key, uint32_t pool, uint64_t bytes,
                                           ows_error *error);

/* ---- Optional assets ----------------------------------------------------------------------- */

/**
 * Asks for an asset that would be nice to have, such as a finer mip, until ows_handle_release.
 *
 * It loads after the chunks of all windows, and before requests of a lower `priority` (from -100 to 100). A short
 * budget or pool evicts it, and it comes again when there is room. Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_asset_request(ows_world *world, const char *name, int32_t priority, uint64_t *out_handle,
                                     ows_error *error);

/* ---- World states -------------------------------------------------------------------------- */

typedef struct ows_layer_state {
    uint32_t layer;
    uint32_t state; /**< OWS_LAYER_ON, OWS_LAYER_PRELOADED or OWS_LAYER_OFF. */
} ows_layer_state;

/**
 * Changes the states of layers for the whole world, all in one update, once those that come on are usable.
 *
 * It returns OWS_STARTED, and OWS_EVENT_SWITCHED follows with the ticket. One that is called while another is under way
 * joins that. The states are saved with this frame. A proxy and the layers that it stands for share one state.
 * `out_ticket` may be null. Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_layer_switch(ows_world *world, const ows_layer_state *states, uint32_t count,
                                    uint64_t *out_ticket, ows_error *error);

#ifdef __cplusplus
}
#endif

#endif
