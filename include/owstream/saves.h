/**
 * owstream: looking into a save, and looking after it.
 *
 * The rules at the top of owstream.h apply. Playing with a save needs nothing from this header.
 */
#ifndef OWSTREAM_SAVES_H
#define OWSTREAM_SAVES_H

#include <owstream/pack.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    /** The chunk was deleted, so that the packs' does not show. */
    OWS_SAVED_DELETED = 1
};

/** What the save holds of one cell. */
typedef struct ows_saved_cell {
    ows_key key;
    /** When its chunk or one of its entities was last written, in seconds since 1970 (UTC). */
    int64_t written_s;
    uint32_t size; /**< Of its chunk, or 0. */
    /** The `version` that the layer's generator had when the chunk was written, or 0. */
    uint32_t generator_version;
    uint32_t entity_count; /**< The changed entities that lie in it, as of the last commit. */
    uint32_t flags;
    uint64_t reserved;
} ows_saved_cell;

/**
 * Lists the cells that play has changed, from `min` to `max` inclusive in every field, that follow `after` (null:
 * from the start). The list has ended when `out_count` is 0.
 *
 * Threads: one caller per world. Blocks: on the disk.
 */
OWS_API ows_status ows_save_list(ows_world *world, const ows_key *min, const ows_key *max, const ows_key *after,
                                 ows_saved_cell *cells, uint32_t capacity, uint32_t *out_count, ows_error *error);

/** Kinds of task. The first three and a copy change nothing, and also work on a save of format 2 that is in play. */
enum {
    /** Only fills the report. */
    OWS_SAVE_TASK_INFO = 0,
    /** Reads all of it. Returns OWS_ERROR_CORRUPT, with the report filled, if anything is damaged. */
    OWS_SAVE_TASK_VERIFY = 1,
    /** Writes all that is sound to the new save `output`, and names the rest. */
    OWS_SAVE_TASK_REPAIR = 2,
    /** Rewrites it in the newest format, with no free space. Refuses a damaged one. */
    OWS_SAVE_TASK_COMPACT = 3,
    /**
     * Forgets the chosen cells, so that the packs and the generators show there again. An entity that was destroyed by
     * id before it was ever loaded lies in no cell, so only a task with no space, layer or box chooses it.
     */
    OWS_SAVE_TASK_REVERT = 4,
    /** Makes the chosen cells as they are in `backup`. Each entity that lies there, in either, becomes as it was. */
    OWS_SAVE_TASK_RESTORE = 5,
    /** Copies one frame of it to `output`, as from a file to a database or back. What is damaged stays so. */
    OWS_SAVE_TASK_COPY = 6
};

enum {
    /** Fill the report as the task would, and write nothing. */
    OWS_SAVE_TASK_DRY_RUN = 1
};

enum { OWS_DAMAGED_CHUNK = 0, OWS_DAMAGED_ENTITY = 1, OWS_DAMAGED_RECORD = 2, OWS_DAMAGED_OTHER = 3 };

/** One damaged thing. Its pointers are valid during the callback. */
typedef struct ows_save_damage {
    uint32_t kind;
    int32_t cell[3]; /**< Of a chunk or an entity, like the next three. */
    const char *space;
    const char *layer;
    uint32_t lod;
    uint32_t reserved;
    uint64_t entity;
    const char *record;
    const char *message; /**< A sentence that names the file, the thing and the cause. No pointer here is null. */
} ows_save_damage;

typedef struct ows_save_task {
    uint32_t struct_size;
    uint32_t kind;
    const char *save;   /**< Like the next two: a file, or a postgresql:// URL. */
    const char *output; /**< For a repair or a copy. It may replace another save, but not this one. */
    const char *backup; /**< For a restore: a snapshot or a save of the same world. */

    /** A revert or a restore chooses the cells that meet all of these. Null or 0 sets no condition. */
    const char *space;
    const char *layer;
    /** Six numbers: the least x, y and z and the greatest, in the world's units. Cells that overlap it are chosen. */
    const double *box;
    /** For a revert: cells that were last written before this time, in seconds since 1970 (UTC). */
    int64_t before_s;

    void (*on_damage)(void *user, const ows_save_damage *damage);
    ows_progress_fn on_progress;
    void *user;
    uint32_t flags;
    uint32_t reserved;
} ows_save_task;

/** The save as the task leaves it; for a repair or a copy, the new one. */
typedef struct ows_save_report {
    uint32_t struct_size;
    uint32_t format;
    uint64_t frame;      /**< The number of commits in its history. */
    int64_t written_s;   /**< The time of the last. Both are 0 in format 1. */
    uint64_t file_bytes; /**< With its log. A dry run gives the present size. */
    uint64_t free_bytes; /**< Of those: what compacting would give back at least. */
    uint64_t chunks;     /**< Deleted ones too. */
    uint64_t entities;   /**< Destroyed ones too, where the packs or a generator would bring them back. */
    uint64_t records;    /**< The library's own too. */
    uint64_t damaged;    /**< The calls of `on_damage`. */
    uint64_t changed_chunks;
    uint64_t changed_entities;
    char world[1032]; /**< The name of its world. */
} ows_save_report;

/**
 * Runs a task on a save, with no world and no pack. One that changes it does so whole or not at all, leaves it in the
 * newest format, and returns OWS_ERROR_LOCKED while it is open elsewhere.
 *
 * `out_report` may be null. Threads: any. Blocks: until it is done.
 */
OWS_API ows_status ows_save_run(const ows_save_task *task, ows_save_report *out_report, ows_error *error);

#ifdef __cplusplus
}
#endif

#endif
