/**
 * owstream: seeing inside a running world, for debug overlays, consoles and profilers.
 *
 * The rules at the top of owstream.h apply. Nothing here changes what a world does.
 */
#ifndef OWSTREAM_INSPECT_H
#define OWSTREAM_INSPECT_H

#include <owstream/owstream.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Statistics ---------------------------------------------------------------------------- */

/** A field that ows_stats has too means the same here. For OWS_ASSET_LAYER, each asset counts as a chunk. */
typedef struct ows_layer_stats {
    uint32_t struct_size;
    uint32_t reserved;

    uint64_t resident_chunks;
    uint64_t resident_bytes;
    uint64_t cached_chunks;
    uint64_t cached_bytes;
    uint64_t loading_chunks;
    uint64_t uploading_chunks; /**< Delivered, and waiting for ows_chunk_set_usable. */
    uint64_t pool_bytes[4];    /**< Its part of each pool's `used_bytes`, by number. */

    /* Totals of its events since the world was opened. */
    uint64_t loads;
    uint64_t evictions;
    uint64_t failures;

    /** What has been learnt of the time from a load to ows_chunk_set_usable, on the clock that update is given. */
    double upload_s;
} ows_layer_stats;

/**
 * Reports the memory and the work of a layer, or of OWS_ASSET_LAYER.
 *
 * Its cost grows with the number of cells in play. Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_layer_get_stats(const ows_world *world, uint32_t layer, ows_layer_stats *out_stats,
                                       ows_error *error);

/** Where one update's time went, in seconds on ows_world_desc.clock, or else on the steady clock. */
typedef struct ows_phase_times {
    uint32_t struct_size;
    uint32_t reserved;
    double update_s;   /**< The sum of the others. */
    double collect_s;  /**< Taking in the jobs that have come back. */
    double chores_s;   /**< Mounts, restores, switches, entities, and tidying up. */
    double save_s;     /**< Ending the frame and starting its commit, with `on_marked`. */
    double windows_s;  /**< Applying the observers' moves, and forecasting. */
    double schedule_s; /**< Making room, and starting loads. */
    double events_s;   /**< Delivering events, with `on_event`. 0 in a world that is polled. */
} ows_phase_times;

/**
 * Reports the phases of the last ows_world_update that has returned.
 *
 * Timing them takes readings of the clock, so a world does it only from the first such call on, and that call gives
 * zeros. Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_world_get_phase_times(ows_world *world, ows_phase_times *out_times, ows_error *error);

#ifdef __cplusplus
}
#endif

#endif
