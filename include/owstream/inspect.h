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
