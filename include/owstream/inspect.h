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

/* ---- Observers ----------------------------------------------------------------------------- */

/** A field that ows_observer_info has too means the same here. */
typedef struct ows_observer_entry {
    ows_observer observer;
    const char *name;
    double position[3];
    uint32_t space;
    uint32_t readiness;
    uint64_t required_cells;
    uint64_t missing_cells;

    /* These are over its whole windows, in every layer and level. Assets are in no window. */
    uint64_t wanted_cells;
    uint64_t missing_wanted_cells; /**< Neither usable nor known to be absent. */
    uint64_t usable_chunks;        /**< In a layer of entities, an empty cell may count too. */
    uint64_t usable_bytes; /**< What those take in the budget, with declared costs, even if others share them. */
    uint64_t reserved[4];
} ows_observer_entry;

/**
 * Lists up to `capacity` observers, each with what it holds and lacks at its latest position, in no particular order.
 *
 * `out_count` is how many there are in all. The cost follows the cells in the windows of those that are listed.
 * Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_observer_list(const ows_world *world, ows_observer_entry *entries, uint32_t capacity,
                                     uint32_t *out_count, ows_error *error);

/* ---- Cells --------------------------------------------------------------------------------- */

enum {
    /**
     * Only those in the observer's required part, and the assets that every observer waits for. At a coarser level of
     * detail, which readiness does not count, that part is grown as the level's window is.
     */
    OWS_CELLS_REQUIRED = 1,
    /** Only those that are wanted, and neither usable nor known to be absent. */
    OWS_CELLS_MISSING = 2
};

typedef struct ows_cell_query {
    uint32_t struct_size;
    uint32_t flags;
    /** The box, inclusive in each field. It takes in assets if `max.layer` is OWS_ASSET_LAYER. */
    ows_key min;
    ows_key max;
    /** Only the cells in this observer's windows, at its latest position. Default: those of the whole world. */
    ows_observer observer;
} ows_cell_query;

typedef struct ows_cell_entry {
    ows_key key;
    uint32_t state; /**< As in ows_chunk_info. */
    uint32_t size;  /**< The bytes that it takes, or will take, in the budget. 0 while that is unknown. */
    uint64_t reserved;
} ows_cell_entry;

/**
 * Lists up to `capacity` cells of a box that are wanted or in memory, each with its state, in no particular order.
 *
 * `out_count` is how many there are in all. The cost follows what is in play, however large the box is.
 * Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_cell_list(const ows_world *world, const ows_cell_query *query, ows_cell_entry *entries,
                                 uint32_t capacity, uint32_t *out_count, ows_error *error);

/* ---- Traces -------------------------------------------------------------------------------- */

/**
 * Writes what happens from now on to a text file that `owstream report` makes a page of; a null `path` stops it.
 *
 * A trace is a recording, as of ows_world_set_recording, that also tells how each frame ended. For that, each update
 * checks every observer's readiness. Threads: one caller per world. Blocks: while it makes the file.
 */
OWS_API ows_status ows_world_set_trace(ows_world *world, const char *path, ows_error *error);

#ifdef __cplusplus
}
#endif

#endif
