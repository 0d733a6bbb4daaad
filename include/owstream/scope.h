/**
 * owstream: reading and editing part of a world on another thread.
 *
 * A generator (generators.h), a lock and a kernel (regions.h) are each given a scope. Its functions are those of the
 * world, but they reach only what the scope covers, and edits wait in the scope until it ends: then they are accepted
 * whole, or not at all. Its reads see its own edits. The rules at the top of owstream.h apply.
 *
 * Reaching outside the scope is OWS_ERROR_ARGUMENT, but for reading outside a kernel's neighbours or a lock's regions,
 * which is as if nothing were loaded there. Once a generator's chunk is no longer wanted, every call on its scope
 * returns OWS_ERROR_CANCELLED.
 */
#ifndef OWSTREAM_SCOPE_H
#define OWSTREAM_SCOPE_H

#include <owstream/entities.h>
#include <owstream/tiles.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ows_scope ows_scope;

/**
 * Gives a chunk's bytes, or returns OWS_ERROR_ABSENT or OWS_ERROR_NOT_LOADED.
 *
 * They are 16-byte aligned, and last until the scope writes that chunk or ends.
 * Threads: one caller per scope, here and below. Blocks: in a generator, while a neighbour is read or generated.
 */
OWS_API ows_status ows_scope_read(ows_scope *scope, const ows_key *key, const void **out_data, uint64_t *out_size,
                                  ows_error *error);

/** As ows_world_write, for OWS_WRITE_CHUNK and OWS_WRITE_DELETE_CHUNK. Threads: as above. Blocks: never. */
OWS_API ows_status ows_scope_write(ows_scope *scope, const ows_write *writes, uint32_t count, ows_error *error);

/** As ows_tile_get. Threads: as above. Blocks: as ows_scope_read. */
OWS_API ows_status ows_scope_get_tile(ows_scope *scope, uint32_t space, uint32_t layer, int32_t x, int32_t y, int32_t z,
                                      ows_tile *stack, uint32_t capacity, uint32_t *out_depth, ows_error *error);

/** As ows_tile_copy. Threads: as above. Blocks: as ows_scope_read. */
OWS_API ows_status ows_scope_copy_tiles(ows_scope *scope, const ows_tile_box *box, uint32_t plane, uint32_t depth,
                                        int32_t *out_values, ows_error *error);

/** As ows_tile_set. Threads: as above. Blocks: never. */
OWS_API ows_status ows_scope_set_tiles(ows_scope *scope, uint32_t space, uint32_t layer, const ows_tile_edit *edits,
                                       uint32_t count, ows_error *error);

/** As ows_tile_fill. Threads: as above. Blocks: never. */
OWS_API ows_status ows_scope_fill_tiles(ows_scope *scope, const ows_tile_box *box, const int32_t *ids,
                                        const int32_t *flags, ows_error *error);

/**
 * Gives a cell's entities in order of id, or returns OWS_ERROR_NOT_LOADED. They last until the scope reads that cell
 * again or ends.
 *
 * Until the scope ends, one that is moved stays listed in its old cell, and one that is spawned is not listed. So a
 * pass meets each entity exactly once. Threads: as above. Blocks: as ows_scope_read.
 */
OWS_API ows_status ows_scope_read_entities(ows_scope *scope, const ows_key *cell, const ows_entity **out_entities,
                                           uint32_t *out_count, ows_error *error);

/**
 * As ows_entity_spawn, but they get their ids when the scope ends. A generator's must lie in its cell.
 *
 * Threads: as above. Blocks: never.
 */
OWS_API ows_status ows_scope_spawn_entities(ows_scope *scope, const ows_entity *entities, uint32_t count,
                                            ows_error *error);

/** As ows_entity_edit, for entities in the scope's cells. They may move anywhere. Threads: as above. Blocks: never. */
OWS_API ows_status ows_scope_edit_entities(ows_scope *scope, const ows_entity *entities, uint32_t count,
                                           ows_error *error);

/** As ows_entity_destroy, for entities in the scope's cells. Threads: as above. Blocks: never. */
OWS_API ows_status ows_scope_destroy_entities(ows_scope *scope, const uint64_t *ids, uint32_t count, ows_error *error);

/**
 * Says why a generator or a kernel fails, and returns `status`, which must be a failure, for that callback to return.
 *
 * The first 700 bytes of `text` then appear in OWS_EVENT_FAIL, or in the error of the call that ran the callback.
 * Threads: as above. Blocks: never.
 */
OWS_API ows_status ows_scope_fail(ows_scope *scope, ows_status status, const char *text, ows_error *error);

/** Returns OWS_ERROR_CANCELLED once the work is no longer wanted. Ask in long loops. Threads: any. Blocks: never. */
OWS_API ows_status ows_scope_check(const ows_scope *scope, ows_error *error);

#ifdef __cplusplus
}
#endif

#endif
