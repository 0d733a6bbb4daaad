/**
 * owstream: what each client of a server sees.
 *
 * On the server, subscribe each player's observer, and poll it every tick for a packet of what has entered, changed in
 * or left its windows. Send the packets in order over your own reliable connection. On the client, give them to its own
 * world, which then streams those layers from them. The rules at the top of owstream.h apply.
 */
#ifndef OWSTREAM_CLIENTS_H
#define OWSTREAM_CLIENTS_H

#include <owstream/entities.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The server ---------------------------------------------------------------------------- */

typedef struct ows_subscription_desc {
    uint32_t struct_size;
    uint32_t layer_count;
    /** The layers to send. Default: those that the observer wants now. */
    const uint32_t *layers;
} ows_subscription_desc;

/**
 * Begins to follow what an observer's client has, which is nothing at first. A null `desc` ends that, and so does
 * removing the observer. Call it again for a client that has reconnected.
 *
 * Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_observer_subscribe(ows_world *world, ows_observer observer, const ows_subscription_desc *desc,
                                          ows_error *error);

/** Kinds of change. Ignore those that you do not know. */
enum {
    /** The cell is resident, or known to be absent, and in a window. In a layer of entities, those have come first. */
    OWS_CHANGE_CELL_ENTER = 1,
    OWS_CHANGE_CELL_EDIT = 2,
    /** It is beyond the hysteresis distance of the windows, or the server has had to give it up. */
    OWS_CHANGE_CELL_LEAVE = 3,
    /** The entity is active, and its cell is in a window. */
    OWS_CHANGE_ENTITY_ENTER = 4,
    /** More than its position may have changed. */
    OWS_CHANGE_ENTITY_EDIT = 5,
    OWS_CHANGE_ENTITY_LEAVE = 6
};

enum {
    /** The cell has no chunk. A cell of entities never has one. */
    OWS_CHANGED_TO_ABSENT = 1,
    /** The packet has only the tiles that have changed. */
    OWS_CHANGED_TILES = 2,
    /** The entity has left because it was destroyed. */
    OWS_CHANGED_TO_DESTROYED = 4
};

typedef struct ows_change {
    uint32_t kind;
    uint32_t flags;
    ows_key key;     /**< The cell, or the entity's. It is zero for an entity that leaves. */
    uint64_t entity; /**< Its id, or 0 for a cell. */
} ows_change;

typedef struct ows_move {
    uint64_t entity;
    double position[3];
} ows_move;

enum {
    /** More waits for a later poll: it did not fit, or a worker is still compressing it. */
    OWS_PACKET_MORE = 1
};

/** Its pointers are valid until the next ows_observer_poll on this world. */
typedef struct ows_packet {
    uint32_t struct_size;
    uint32_t flags;
    /** The bytes to send. `size` is 0 if there is no news. */
    const void *data;
    uint64_t size;
    /** What those bytes say, for your own rules or your own protocol: first the changes, and then the moves. */
    const ows_change *changes;
    const ows_move *moves;
    uint32_t change_count;
    uint32_t move_count;
} ows_packet;

/**
 * Takes the news for one subscribed observer, as of the events that the world has delivered. It counts as sent.
 *
 * If not all fits in `max_bytes`, the nearest goes first, and half of each packet goes round all that waits, so that
 * nothing waits for ever. What waits is merged with later changes. Only a packet of a single chunk, entity or cell's
 * moves, or the first one, which describes the layers, may be larger. A `max_bytes` of 0 takes nothing.
 * Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_observer_poll(ows_world *world, ows_observer observer, uint64_t max_bytes,
                                     ows_packet *out_packet, ows_error *error);

/**
 * Lists up to `capacity` of the observers whose windows hold a cell, subscribed or not, as of the last update.
 *
 * `out_count` is how many there are in all. Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_cell_list_observers(const ows_world *world, const ows_key *cell, ows_observer *observers,
                                           uint32_t capacity, uint32_t *out_count, ows_error *error);

/* ---- The client ---------------------------------------------------------------------------- */

/**
 * Takes in one whole packet of ows_observer_poll, or none of it.
 *
 * The first packet adds the server's layers, or takes over those of the same names, so it must come before the first
 * observer. From then on their cells are OWS_CHUNK_AWAITED until the server has sent them, and cannot be edited here.
 * The first packet of a new subscription starts afresh. A damaged packet gives OWS_ERROR_CORRUPT, and one that is out
 * of turn, or whose layers do not fit, OWS_ERROR_MISMATCH. Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_world_receive(ows_world *world, const void *data, uint64_t size, ows_error *error);

#ifdef __cplusplus
}
#endif

#endif
