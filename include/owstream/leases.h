/**
 * owstream: several servers on one world.
 *
 * Open each server's world on one database, with the same `zone_size`. A server leases the free zones that its
 * observers require, and only the holder can change what lies in a zone. The others stream it, and get its changes as
 * they are committed. A record has a lease of its own. On a file, every lease is there for the asking. The rules at the
 * top of owstream.h apply.
 *
 * A zone is named by a key: its `space`, and its place in zones, with `layer` and `lod` 0. A cell lies in the zone that
 * holds its centre, and in zone 0 on an axis that its layer does not slice.
 */
#ifndef OWSTREAM_LEASES_H
#define OWSTREAM_LEASES_H

#include <owstream/entities.h>

#ifdef __cplusplus
extern "C" {
#endif

/** In these, `text` is the name of a record. Where that is empty, `key` is a zone. */
enum {
    /** This server holds it, and has its newest content. */
    OWS_EVENT_LEASE_BEGIN = 105,
    /** Write what you have kept back: from the next update on, changes to it are refused. */
    OWS_EVENT_LEASE_END = 106,
    /** Another server has changed a record that this one has pinned or refused. */
    OWS_EVENT_RECORD_CHANGE = 107
};

enum {
    /**
     * This server was not heard from for `lease_s`, and has lost all its leases. What it had not committed is lost, and
     * it can change nothing more. Abandon the world, and open it again. `text` says so.
     */
    OWS_EVENT_LEASES_LOST = 108
};

/** Wishes. */
enum {
    /** Hold a zone while observers require it. Leave a record alone. */
    OWS_WISH_AUTO = 0,
    /** Hold it as soon as it is free, and keep it. */
    OWS_WISH_PIN = 1,
    /** Only follow it, and give it up if it is held. */
    OWS_WISH_REFUSE = 2
};

/**
 * Sets what this server wants of one zone or one record. The other of the two must be null. Events tell what comes of
 * it.
 *
 * Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_lease_set(ows_world *world, const ows_key *zone, const char *record, uint32_t wish,
                                 ows_error *error);

/** States of a lease. */
enum {
    /** No observer is near it and it has no wish, or the database has not answered yet. */
    OWS_LEASE_UNKNOWN = 0,
    OWS_LEASE_FREE = 1,
    /** Another server holds it. */
    OWS_LEASE_TAKEN = 2,
    /** This server holds it, and can change it. */
    OWS_LEASE_HELD = 3,
    /** This server has it, but is still loading its newest content, or is saving the last changes to give it up. */
    OWS_LEASE_PASSING = 4
};

typedef struct ows_lease_info {
    uint32_t struct_size;
    uint32_t state;
    /** The `server_name` of its holder, or "". Valid until the next update. */
    const char *holder;
} ows_lease_info;

/**
 * Tells who holds one zone or one record, as of about a tenth of a second ago. The other of the two must be null.
 *
 * Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_lease_get_info(const ows_world *world, const ows_key *zone, const char *record,
                                      ows_lease_info *out_info, ows_error *error);

#ifdef __cplusplus
}
#endif

#endif
