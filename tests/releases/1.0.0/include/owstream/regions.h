/**
 * owstream: simulating a world on many threads, under locks on regions.
 *
 * A region is a block of cells. A lock names regions, and the kinds of component that it reads and writes there, as
 * bits. Two locks conflict only where one's writes meet the other's reads or writes in a region that they share. The
 * rules at the top of owstream.h apply.
 *
 * Update never waits for a lock. The world's own edits, such as ows_tile_set, return OWS_ERROR_LOCKED where a lock
 * holds what they would change. Release every lock before the world is closed or abandoned.
 */
#ifndef OWSTREAM_REGIONS_H
#define OWSTREAM_REGIONS_H

#include <owstream/scope.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    /** Cells of one layer in one region. */
    OWS_MAX_REGION_CELLS = 4096,
    OWS_MAX_LOCKED_REGIONS = 1048576
};

/** floor(position / region size), and 0 on an unsliced axis. */
typedef struct ows_region {
    int32_t x, y, z;
    uint32_t space;
} ows_region;

typedef struct ows_region_setup_desc {
    uint32_t struct_size;
    uint32_t layer_count;
    /** Bit i of a mask stands for level 0 of `layers[i]`. The bits after them are for components of your own. */
    const uint32_t *layers;
    /** In world units: whole cells of each layer, and 0 where they are unsliced. Default: their largest cell. */
    double size[3];
    /** The threads that ows_region_run uses, with its caller. Default: one for each core. */
    uint32_t threads;
    uint32_t reserved;
} ows_region_setup_desc;

/** Divides the world into regions, once, before any lock. Threads: one caller per world. Blocks: never. */
OWS_API ows_status ows_region_setup(ows_world *world, const ows_region_setup_desc *desc, ows_error *error);

typedef struct ows_lock_desc {
    uint32_t struct_size;
    uint32_t region_count;
    const ows_region *regions;
    uint64_t reads;
    uint64_t writes; /**< What may be written may be read too. */
} ows_lock_desc;

/**
 * Locks all the regions at once. The scope sees the chunks that are resident now, and they stay until it is unlocked.
 *
 * Conflicting locks are granted in the order that they were asked for. With a time-out of 0 it only tries, and returns
 * OWS_ERROR_LOCKED. So that nothing can deadlock, it also only tries on a thread that holds a lock, or is in a kernel
 * or in one of update's callbacks. Threads: any. Blocks: up to the time-out.
 */
OWS_API ows_status ows_region_lock(ows_world *world, const ows_lock_desc *desc, double timeout_s, ows_scope **out_scope,
                                   ows_error *error);

enum {
    /** Drop the edits. */
    OWS_UNLOCK_DISCARD = 1
};

/**
 * Hands the scope's edits to the world as one batch, in the open frame, and frees the scope. Later locks see them at
 * once, and the next update sends their events.
 *
 * If the batch is refused, as with OWS_ERROR_BUDGET, the lock is still held: unlock again after an update, or discard.
 * Threads: any. Blocks: never.
 */
OWS_API ows_status ows_region_unlock(ows_scope *scope, uint32_t flags, ows_error *error);

/** Works on one region. It may write that one, and read the 8 round it (26 in 3D). Return OWS_OK to go on. */
typedef ows_status (*ows_kernel_fn)(void *user, ows_scope *scope, const ows_region *region);

typedef struct ows_run_desc {
    uint32_t struct_size;
    uint32_t reserved;
    ows_kernel_fn kernel;
    void *user;
    uint64_t reads;
    uint64_t writes;
} ows_run_desc;

/**
 * Runs a kernel in parallel over each region whose cells, in the layers of the masks, are all resident or absent.
 *
 * It takes 4 passes in 2D and 8 in 3D, so that neighbours never run together, and a pass sees the edits of those
 * before it. The result does not depend on the number of threads. All the edits are one batch: if a kernel fails or
 * the batch is refused, that status is returned and nothing changes. `out_count`, the regions, may be null.
 * `timeout_s` is for getting its lock, as in ows_region_lock. Threads: any. Blocks: until all have run.
 */
OWS_API ows_status ows_region_run(ows_world *world, const ows_run_desc *desc, double timeout_s, uint32_t *out_count,
                                  ows_error *error);

#ifdef __cplusplus
}
#endif

#endif
