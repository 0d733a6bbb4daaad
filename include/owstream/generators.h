/**
 * owstream: generators, which make the chunks that neither a pack nor the save has.
 *
 * The rules at the top of owstream.h apply. The seed is ows_world_desc.seed.
 */
#ifndef OWSTREAM_GENERATORS_H
#define OWSTREAM_GENERATORS_H

#include <owstream/scope.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Makes the chunk at `key` by writing it, filling its tiles or spawning its entities through `scope`. If it writes
 * nothing, the chunk is absent. The result must depend only on the seed, the key and what it reads through the scope.
 *
 * It runs on workers, several at once, and may run again for the same key. Return OWS_OK; or OWS_ERROR_CORRUPT, which
 * fails the chunk for good; or any other status, after which it is tried again. ows_scope_fail adds a reason.
 */
typedef ows_status (*ows_generate_fn)(void *user, ows_scope *scope, const ows_key *key, uint64_t seed);

enum {
    OWS_MAX_GENERATOR_REACH = 16,
    /** Generators that read each other's layers, in a row. */
    OWS_MAX_GENERATOR_CHAIN = 16
};

/** Another layer that a generator reads. It sees that as packed or generated, and never as edited. */
typedef struct ows_generator_input {
    uint32_t layer;
    /** How many of that layer's cells it may read beyond those that its own cell overlaps, at the same level. */
    uint32_t reach;
    uint32_t reserved[2];
} ows_generator_input;

enum {
    /** Save each chunk when it is first generated, as if it were edited, so that it never need be again. */
    OWS_GENERATOR_KEEP = 1,
    /** Take over a save that was made with another `version`. What it holds is kept, and may no longer match. */
    OWS_GENERATOR_UPGRADE = 2,
    /**
     * The `id` of each entity that it spawns is a key of its own, from 1 to 2^62 - 1 and unique in the cell. The same
     * key gives the same id in every version. Without this, the keys are 1, 2, 3... in the order of spawning.
     */
    OWS_GENERATOR_ENTITY_KEYS = 4
};

typedef struct ows_generator_desc {
    uint32_t struct_size;
    /** A plain, tile or entity layer, of the packs or added, that has no source. */
    uint32_t layer;
    ows_generate_fn generate;
    void *user;
    /**
     * The largest chunk that it makes. This much budget is reserved while it runs. Default: 64 KiB, or in a tile layer
     * enough for one tile at each position.
     */
    uint32_t max_chunk_bytes;
    /** Change it whenever the generator comes to make something else. The save keeps it. */
    uint32_t version;
    const ows_generator_input *inputs;
    uint32_t input_count;
    uint32_t flags;
} ows_generator_desc;

/**
 * Gives a layer a generator. Returns OWS_ERROR_MISMATCH if the save was made with another version of it, and refuses
 * inputs that lead back to the layer.
 *
 * Allowed until the first observer is added. Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_generator_add(ows_world *world, const ows_generator_desc *desc, ows_error *error);

/**
 * Generates and saves the cells from `min` to `max` inclusive that neither a pack nor the save has, with no observer.
 *
 * Both keys have the same space, layer and level. What is done when it fails or is cancelled stays done. `on_progress`
 * may be null. Not for callbacks. Threads: one caller per world. Blocks: until all is generated and committed.
 */
OWS_API ows_status ows_generator_fill(ows_world *world, const ows_key *min, const ows_key *max,
                                      ows_progress_fn on_progress, void *user, ows_error *error);

#ifdef __cplusplus
}
#endif

#endif
