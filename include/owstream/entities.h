/**
 * owstream: entities, which the library moves between cells and saves.
 *
 * This is not an entity-component system: keep your own, and put what must last in each entity's bytes. The rules at
 * the top of owstream.h apply. Changes join the same frames as ows_world_write, and each batch is accepted or refused
 * whole. Observers stream an entity layer like any other, and the two events below come between a cell's load and its
 * evict. The `data` of those is the library's own, and a cell with nothing stored has neither.
 */
#ifndef OWSTREAM_ENTITIES_H
#define OWSTREAM_ENTITIES_H

#include <owstream/pack.h>

#ifdef __cplusplus
extern "C" {
#endif

/** In these, `data` is an array of `count` ows_entity, valid during the event. */
enum {
    /** They are active: their cell is resident, and so are their assets. Exactly one disappearance follows for each. */
    OWS_EVENT_ENTITIES_APPEAR = 100,
    /** Their cell is leaving, or they were moved to one that is not resident, or destroyed. Edits still count. */
    OWS_EVENT_ENTITIES_DISAPPEAR = 101,
    /** A server has moved these active entities: the one that sends them, or the one that holds their zone. */
    OWS_EVENT_ENTITIES_MOVE = 103,
    /** It may have changed more than their positions. */
    OWS_EVENT_ENTITIES_EDIT = 104
};

enum {
    /**
     * The packs have changed, moved or removed an entity since play saved or destroyed it, and the saved one still
     * wins. `handle` is its id, and `key` the cell whose chunk had it. It comes with a mount, and after each opening
     * until the entity is edited, put, destroyed or reverted.
     */
    OWS_EVENT_ENTITY_SAVED_OVER_CHANGED = 102
};

/** An id's top two bits tell where it came from: `id >> 62`. No id is 0. */
enum { OWS_ENTITY_AUTHORED = 0, OWS_ENTITY_SPAWNED = 1, OWS_ENTITY_GENERATED = 2 };

enum {
    /** In a disappearance: it was destroyed. */
    OWS_ENTITY_DESTROYED = 1,
    /** It is outside the box round the packs' cells in its space, and stays with the last cell that was inside. */
    OWS_ENTITY_OFF_MAP = 2,
    /**
     * In a disappearance: a mount or a restore has changed it, or it has changed hands. If it is still there, it
     * appears again at once.
     */
    OWS_ENTITY_REPLACED = 4,
    /** It names an asset that the world lacks. Unless that is read-only or a client's, `assets` leaves it out. */
    OWS_ENTITY_MISSING_ASSETS = 8,
    /** This server does not hold its zone, so it cannot be changed here. See leases.h. */
    OWS_ENTITY_FOREIGN = 16
};

/**
 * Given to the library, its pointers are copied. From the library, they are valid until the next update; in a world
 * with `on_event`, only until it is edited.
 */
typedef struct ows_entity {
    uint64_t id;
    /** The cell that owns it. In an entity that you give, only `space` and `layer` are read. */
    ows_key cell;
    double position[3];
    /** Its box, relative to `position`. */
    float bounds_min[3];
    float bounds_max[3];
    const char *type; /**< A name of your choice. Null is read as "". */
    const char *const *assets;
    const void *data; /**< Your own bytes. 8-byte aligned when they come from the library. */
    uint32_t size;
    uint32_t asset_count;
    uint32_t flags; /**< Set by the library. */
    /** In a layer with OWS_LAYER_BY_BOUNDS: it is there from at least this much further off than the radius. */
    float distance;
    uint32_t reserved[2];
} ows_entity;

typedef struct ows_entity_layer_desc {
    uint32_t struct_size;
    uint32_t reserved;
    const char *name;
    double cell_size[3]; /**< As in ows_layer_desc. */
    /**
     * An entity that has only moved is saved this seldom, and when it disappears, and by a flush or a snapshot. After a
     * crash it is where it was last saved. Default: with every commit.
     */
    double position_interval_s;
    uint32_t flags; /**< OWS_LAYER_BY_BOUNDS, or 0. */
    uint32_t reserved2;
} ows_entity_layer_desc;

/**
 * Adds an entity layer that no pack has, or finds it. `out_layer` may be null.
 *
 * Allowed until the first observer is added. If the save has the layer with another cell size or other flags, call it
 * before the first update, and it moves the saved entities into the new cells.
 * Threads: one caller per world. Blocks: only for that, on the disk.
 */
OWS_API ows_status ows_entity_layer_add(ows_world *world, const ows_entity_layer_desc *desc, uint32_t *out_layer,
                                        ows_error *error);

/**
 * Makes entities, anywhere, and writes their ids, which never repeat in a save's history. Their own `id` is ignored.
 *
 * They appear once their cell is resident. Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_entity_spawn(ows_world *world, const ows_entity *entities, uint32_t count, uint64_t *out_ids,
                                    ows_error *error);

/**
 * Replaces everything but the layer of the entities with these ids. One that needs an asset that is not resident
 * disappears until it is. One with OWS_ENTITY_MISSING_ASSETS keeps those names if its `assets` are given back
 * unchanged.
 *
 * Here and below, the id of an entity that is not active may give OWS_ERROR_ABSENT; one spawned in this frame never
 * does. Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_entity_edit(ows_world *world, const ows_entity *entities, uint32_t count, ows_error *error);

/** Moves entities to `positions` (x, y, z each). Threads: one caller per world. Blocks: never. */
OWS_API ows_status ows_entity_move(ows_world *world, const uint64_t *ids, const double *positions, uint32_t count,
                                   ows_error *error);

/** Destroys entities for good. Threads: one caller per world. Blocks: never. */
OWS_API ows_status ows_entity_destroy(ows_world *world, const uint64_t *ids, uint32_t count, ows_error *error);

enum {
    /** Makes or replaces the entity with this `id`, which may be any that the world could have given. */
    OWS_ENTITY_PUT = 0,
    /** Destroys it for good. Only `id` is read, here and below. */
    OWS_ENTITY_DESTROY = 1,
    /** Forgets what play did to it, so that it is as its pack or generator has it. A spawned one is gone. */
    OWS_ENTITY_REVERT = 2,
    /**
     * Replaces only the bytes of an active entity, and also reads `data` and `size`. Until it is moved or edited, all
     * else of it follows its pack or generator. One that is not active may give OWS_ERROR_ABSENT.
     */
    OWS_ENTITY_PUT_DATA = 3
};

typedef struct ows_entity_write {
    uint32_t kind;
    uint32_t reserved;
    ows_entity entity;
} ows_entity_write;

/**
 * Changes entities by id, whether they are loaded or not, in order. An id that no entity has is no error, but for
 * OWS_ENTITY_PUT_DATA.
 *
 * An active one that is reverted disappears as destroyed, and then appears anew. Threads: one caller per world.
 * Blocks: never.
 */
OWS_API ows_status ows_entity_apply(ows_world *world, const ows_entity_write *writes, uint32_t count, ows_error *error);

/**
 * Respawns a cell: reverts the entities that its pack or generator has, wherever they are, and all that lie in it.
 *
 * Threads: one caller per world. Blocks: unless the cell is resident, on the disk and while its generator runs.
 */
OWS_API ows_status ows_entity_revert_cell(ows_world *world, const ows_key *cell, ows_error *error);

/**
 * Finds an entity that is loaded or that play has changed, or returns OWS_ERROR_ABSENT.
 *
 * One that has only its bytes saved, and is not loaded, is looked for in the cell that it had then.
 * Its pointers last as those of ows_entity_read_cell do. Threads: one caller per world. Blocks: on the disk.
 */
OWS_API ows_status ows_entity_locate(ows_world *world, uint64_t id, ows_entity *out_entity, ows_error *error);

/** Finds an active entity, or returns OWS_ERROR_ABSENT. Threads: one caller per world. Blocks: never. */
OWS_API ows_status ows_entity_find(const ows_world *world, uint64_t id, ows_entity *out_entity, ows_error *error);

/**
 * Lists the active entities, `capacity` at a time, until `out_count` is 0. Start with `*cursor` at 0.
 *
 * They may be moved, edited and destroyed on the way. Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_entity_list(const ows_world *world, uint64_t *cursor, ows_entity *entities, uint32_t capacity,
                                   uint32_t *out_count, ows_error *error);

/* ---- For tools ----------------------------------------------------------------------------- */

/**
 * Reads the entities of one cell now, with all changes applied; ows_chunk_list gives the cells that may have any.
 *
 * A damaged one gives OWS_ERROR_CORRUPT; with OWS_SAVE_SALVAGE it is left out, and an event names it.
 * The array lasts until the next such read or change. Threads: one caller per world. Blocks: on the disk.
 */
OWS_API ows_status ows_entity_read_cell(ows_world *world, const ows_key *cell, const ows_entity **out_entities,
                                        uint32_t *out_count, ows_error *error);

/**
 * Adds all the entities of one cell to a layer whose format is "owstream.entities".
 *
 * Each must lie in that cell, and have an id from 1 to 2^62 - 1 that no other in the pack has. With
 * OWS_LAYER_BY_BOUNDS, the large ones go to coarser cells, which may also be given themselves.
 * Threads: one caller per pack. Blocks: on the disk.
 */
OWS_API ows_status ows_pack_add_entities(ows_pack *pack, const ows_key *cell, const ows_entity *entities,
                                         uint32_t count, ows_error *error);

#ifdef __cplusplus
}
#endif

#endif
