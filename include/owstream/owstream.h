/**
 * owstream: headless world streaming.
 *
 * Open a world, add an observer, and each frame move it and call ows_world_update.
 *
 * Rules for the whole API:
 * - Zero every struct, and set the fields that you need: zero means the default, and `reserved` must stay zero.
 * - A struct that starts with `struct_size` may grow: write its sizeof there. Other structs keep their size.
 * - Strings are UTF-8. The library copies what it keeps.
 * - Every call that returns a status takes `error` last, and fills it unless it returns OWS_OK. It may be null.
 * - A parameter `timeout_s` is in seconds: 0 does not wait, and INFINITY waits for as long as it takes.
 * - After OWS_ERROR_NO_MEMORY either the call has changed nothing, or the world has stopped. A stopped world gives that
 *   result for all but poll, close, abandon, run_jobs, completing a request and dropping a lock. Close it: that
 *   delivers the evicts and saves the last frame, or fails and says that the frame was not whole.
 * - One thread calls a world at a time, except where a function says otherwise. Worlds share nothing.
 * - Callbacks that run inside update may call every function but update, wait, poll, flush, snapshot,
 *   close and abandon. Those on a worker may call only their scope, and the functions marked "Threads: any".
 */
#ifndef OWSTREAM_OWSTREAM_H
#define OWSTREAM_OWSTREAM_H

#include <stdint.h>

/* On Windows, define OWS_STATIC to link the static library.
 * The DLL takes its exports from a list, so that the static library has none. */
#if defined(OWS_STATIC) || (defined(_WIN32) && defined(OWS_BUILDING))
#define OWS_API
#elif defined(_WIN32)
#define OWS_API __declspec(dllimport)
#else
#define OWS_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Results ------------------------------------------------------------------------------- */

/** Failures are negative. Treat one that you do not know as you do the others. */
typedef int32_t ows_status;
enum {
    OWS_OK = 0,
    OWS_POLL_FIRST = 1,          /**< Poll the waiting events, then make the same call again. */
    OWS_STARTED = 2,             /**< It goes on in the background, and an event tells how it ends. */
    OWS_UPLOAD_FIRST = 3,        /**< Finish some of your uploads, then make the same call again. */
    OWS_ERROR_ARGUMENT = -1,     /**< A null pointer, NaN, or a value past a limit. */
    OWS_ERROR_STALE_HANDLE = -2, /**< The handle was released, or belongs to another world. */
    OWS_ERROR_STATE = -3,        /**< The call is not allowed now, such as update inside a callback. */
    OWS_ERROR_ABSENT = -4,       /**< There is no such file, name or chunk. */
    OWS_ERROR_CORRUPT = -5,      /**< The data is damaged. Trying again will not help. */
    OWS_ERROR_UNAVAILABLE = -6,  /**< A read or a write failed. Trying again may help. */
    OWS_ERROR_UNSUPPORTED = -7,  /**< The file or the struct needs a newer or fuller build of the library. */
    OWS_ERROR_MISMATCH = -8,     /**< Files that do not belong together. */
    OWS_ERROR_BUDGET = -9,       /**< It does not fit in the memory budget. */
    OWS_ERROR_TIMEOUT = -10,
    OWS_ERROR_CANCELLED = -11,
    OWS_ERROR_NO_MEMORY = -12,
    OWS_ERROR_INTERNAL = -13,  /**< A fault in the library, or a C++ exception from a callback. */
    OWS_ERROR_LOCKED = -14,    /**< Another has the save open, or a lock holds the region, or a lease is lacking. */
    OWS_ERROR_NOT_LOADED = -15 /**< The chunk is not resident, so what it holds is unknown. */
};

/** What went wrong, as a sentence for a person. */
typedef struct ows_error {
    ows_status status;
    char message[1020];
} ows_error;

enum {
    /** Asks for none, or zero, in a field where 0 means the default. */
    OWS_NONE = -1,
    OWS_MAX_LAYERS = 255,
    /** The `layer` of an asset's key, whose `x` is the asset's number. The chunk functions take such keys too. */
    OWS_ASSET_LAYER = 255,
    OWS_MAX_SPACES = 65535,
    OWS_MAX_OBSERVERS = 65535,
    OWS_MAX_PATCHES = 255,
    OWS_MAX_LODS = 16,
    OWS_MAX_POOLS = 4,
    OWS_MAX_NAME_BYTES = 1024,
    OWS_MAX_CHUNK_BYTES = 1073741824,
    /** One saved chunk, record or entity; and all records together. */
    OWS_MAX_SAVED_BYTES = 268435456,
    /** Cells in the box round one observer's window in one layer. */
    OWS_MAX_WINDOW_CELLS = 8388608
};

/** The library's version, such as "1.2.3". Threads: any. Blocks: never. */
OWS_API const char *ows_version(void);

/** A status as a short phrase; never null. Threads: any. Blocks: never. */
OWS_API const char *ows_status_text(ows_status status);

/* ---- Events -------------------------------------------------------------------------------- */

typedef struct ows_world ows_world;
typedef uint64_t ows_observer;

/**
 * Names one chunk: the bytes of one cell of one layer. A cell is floor(position / cell size), and 0 on an unsliced
 * axis. From its load event to its evict, a chunk is "resident" and has been "delivered".
 */
typedef struct ows_key {
    int32_t x, y, z;
    uint16_t space;
    uint8_t layer;
    uint8_t lod; /**< Level of detail. Each level doubles the cell size. */
} ows_key;

/** Kinds of event. Ignore those that you do not know. */
enum {
    /** A chunk has arrived. Exactly one OWS_EVENT_EVICT follows, at close too. */
    OWS_EVENT_LOAD = 1,
    /** A chunk is leaving. `data` is still valid during this event. */
    OWS_EVENT_EVICT = 2,
    /** A wanted chunk or asset is corrupt, or unavailable and being retried: see `status` and `text`. */
    OWS_EVENT_FAIL = 3,
    /** A resident chunk has new bytes. The old ones are still valid during this event. */
    OWS_EVENT_CHANGE = 4,
    /** The required chunks, or your declared costs, have come to exceed the budget by `size` bytes. */
    OWS_EVENT_OVER_BUDGET = 5,
    /** An asset has arrived, before anything that needs it. `text` is its name. Exactly one evict follows. */
    OWS_EVENT_ASSET_LOAD = 6,
    /** An asset is leaving, after everything that needed it. */
    OWS_EVENT_ASSET_EVICT = 7,
    /**
     * The flush or snapshot with the ticket `handle` has ended with `status`. With a `handle` of 0, background
     * commits have begun to fail (see `text`; the data is kept, and they are retried), or work again.
     */
    OWS_EVENT_SAVED = 8,
    /** The packs' chunk under this saved one has changed since it was saved. The saved one still wins. */
    OWS_EVENT_SAVED_OVER_CHANGED = 9,
    /** The floating origin has moved. `data` is three doubles: subtract them from every local position. */
    OWS_EVENT_ORIGIN_SHIFT = 10,
    /**
     * Draw this resident chunk from now on. Sent, like OWS_EVENT_HIDE, with `key` and `prepared`, in each layer where
     * an observer has asked for levels of detail, or that has rules or a state (see streaming.h). After every update,
     * each point that a usable chunk covers has exactly one chunk shown.
     */
    OWS_EVENT_SHOW = 11,
    /** Stop drawing it. A shown chunk is always hidden before its evict. */
    OWS_EVENT_HIDE = 12,
    /** If the observer `handle` keeps going, a required chunk will be late. `data` is a double: the seconds left. */
    OWS_EVENT_LATE_WARNING = 13,
    /** The recording or the trace could not be written, and has stopped: see `text`. */
    OWS_EVENT_RECORDING_FAILED = 14,
    /**
     * A part of the save is damaged, and the world goes on without it: `text` names it. For an entity, `handle` is its
     * id. `key` is the cell, if the world has that. A damaged chunk gives OWS_EVENT_FAIL when it loads.
     */
    OWS_EVENT_SAVE_DAMAGED = 15,
    /** A mount has given a resident asset new bytes. The old ones are still valid during this event. */
    OWS_EVENT_ASSET_CHANGE = 16,
    /**
     * The mount, restore or switch with the ticket `handle` has ended with `status`, and all its events have come.
     * After a failure, `text` says why, and nothing has changed.
     */
    OWS_EVENT_MOUNTED = 17,
    OWS_EVENT_RESTORED = 18,
    OWS_EVENT_SWITCHED = 19
};

/**
 * `data` is immutable, 16-byte aligned and valid through the chunk's evict or next change. `text` is
 * valid during the event. For a polled event, "during" lasts until the next update, wait or close.
 */
typedef struct ows_event {
    uint32_t kind;
    ows_status status;
    ows_key key;
    const void *data;
    uint64_t size;
    void *prepared;   /**< What ows_world_desc.prepare made of these bytes. */
    const char *text; /**< Never null. */
    uint64_t handle;  /**< For kinds that concern a handle; otherwise 0. */
    uint64_t count;   /**< For kinds whose `data` is an array; otherwise 0. */
    /** Of a load or a change, an asset's too: the lower, the sooner it is needed. Use it only to sort uploads. */
    uint64_t urgency;
    uint64_t reserved[2];
} ows_event;

typedef void (*ows_event_fn)(void *user, ows_world *world, const ows_event *event);

/* ---- Parts that a host may bring ----------------------------------------------------------- */

/** Memory for chunks and reads. Both calls may come from any thread. */
typedef struct ows_allocator {
    uint32_t struct_size;
    uint32_t reserved;
    void *user;
    /** Returns a 16-byte aligned block, or null: the load is then retried later. */
    void *(*allocate)(void *user, uint64_t size);
    void (*deallocate)(void *user, void *block, uint64_t size);
} ows_allocator;

enum {
    /** A call such as ows_world_open is blocked on this request: do not leave it for a later frame. */
    OWS_REQUEST_BLOCKING = 1
};

/**
 * A read that the library asks of a file reader or a chunk source. Answer it exactly once with
 * ows_request_complete, at once or later and from any thread. Copy the struct to keep it.
 */
typedef struct ows_request {
    ows_world *world;
    uint64_t id;
    ows_key key;     /**< Chunk source: the chunk. */
    uint64_t file;   /**< File reader: what `open` gave. */
    uint64_t offset; /**< File reader: where to read. */
    uint64_t size;   /**< File reader: the bytes to read. Chunk source: the most that it may give. */
    void *buffer;    /**< File reader: room for `size` bytes, yours until you complete the request. */
    uint32_t flags;
    uint32_t reserved[3];
} ows_request;

typedef void (*ows_request_fn)(void *user, const ows_request *request);

/** Your own file system. Called on workers and inside blocking calls, never inside update. */
typedef struct ows_file_reader {
    uint32_t struct_size;
    uint32_t reserved;
    void *user;
    /** Returns OWS_OK, OWS_ERROR_ABSENT (for a folder too) or OWS_ERROR_UNAVAILABLE. */
    ows_status (*open)(void *user, const char *path, uint64_t *out_file, uint64_t *out_size);
    ows_request_fn read;
    void (*close)(void *user, uint64_t file);
} ows_file_reader;

/**
 * Answers a request with OWS_OK, OWS_ERROR_ABSENT, OWS_ERROR_CORRUPT or OWS_ERROR_UNAVAILABLE.
 *
 * With OWS_OK, `data` is copied, unless it is the request's own buffer. A file read that is shorter
 * than asked counts as a cut file. With a failure, `data` may be `size` bytes of text that say why.
 * Threads: any. Blocks: never.
 */
OWS_API ows_status ows_request_complete(ows_world *world, uint64_t request, ows_status result, const void *data,
                                        uint64_t size, ows_error *error);

/* ---- Worlds -------------------------------------------------------------------------------- */

/** How a world's http and https URLs are fetched. */
typedef struct ows_http_desc {
    uint32_t struct_size;
    uint32_t header_count;
    /** Each is "Name: value". They go only to the host that a URL names, and never to one that it redirects to. */
    const char *const *headers;
    /** A folder that keeps what was fetched, for later runs and for when there is no network. Default: none. */
    const char *cache;
    /** The most that the cache holds. Default: 1 GiB. */
    uint64_t cache_bytes;
    /** A file of the certificates to trust. Default: the system's. */
    const char *ca_file;
    /** A request that makes no progress for this long is given up, and tried again. Default: 15 s. */
    double timeout_s;
    /**
     * For simulation. Is asked, as a file reader would be, before each read of a URL for streaming. Complete the
     * request with no data when the read is to end: the job then fetches the bytes, and blocks on them. May be null.
     */
    ows_request_fn pace;
    void *user;
} ows_http_desc;

enum {
    /**
     * Look at `save` as of one frame, even while another process plays it. Changes are refused; a snapshot is allowed.
     * With no pack, it may be of any world. Entities also name the assets that the world lacks.
     */
    OWS_SAVE_READ_ONLY = 1,
    /** Open what is left of a save that has lost flushed frames, or of a damaged snapshot. Events name the loss. */
    OWS_SAVE_SALVAGE = 2
};

enum {
    /**
     * For tools: `path` may be a patch, which is then opened without its base. It can be described, listed and
     * verified. Its deltas cannot be read, and the assets that only its base holds have OWS_ASSET_GONE.
     */
    OWS_OPEN_WITHOUT_BASE = 1
};

/** The levels of ows_world_desc.on_log. */
enum {
    OWS_LOG_INFO = 1,    /**< Something has begun or ended as it should. */
    OWS_LOG_WARNING = 2, /**< Something is wrong, and may come right by itself. */
    OWS_LOG_ERROR = 3    /**< Something is lost, or has failed for good. */
};

typedef struct ows_world_desc {
    uint32_t struct_size;
    uint32_t patch_count;
    /** A pack or a folder of slices, or the http or https URL of one. Null for a world whose layers are all added. */
    const char *path;
    /** Packs laid over `path`; later ones win. */
    const char *const *patches;

    /** The most chunk bytes that the library holds. Default: 256 MiB. */
    uint64_t budget_bytes;

    /** Runs inside update, on its thread, with no lock held. Null: fetch events with ows_world_poll. */
    ows_event_fn on_event;
    /** Passed to every callback in this struct. */
    void *user;
    /**
     * Update starts no further callback once they have run this long, and spreads a burst of its own work over later
     * updates. Default: 2 ms. INFINITY: no limit.
     */
    double frame_budget_s;

    /** A chunk stays until it is this many cells outside every window... Default: 1. Or OWS_NONE. */
    double hysteresis_cells;
    /** ...and has been for this long. Default: 2 s. Or OWS_NONE. */
    double hysteresis_s;

    /** Runs on a worker before each load or change, an asset's too, to build a mesh, say. See ows_event.prepared. */
    void *(*prepare)(void *user, const ows_key *key, const void *data, uint64_t size);
    /**
     * Takes back each non-null result of `prepare` exactly once: after its evict or change, or when its
     * load was cancelled. Runs on the thread that is calling the world (after abandon, on any), and must
     * not call the world.
     */
    void (*dispose)(void *user, const ows_key *key, void *prepared);

    /** Threads to start. Default: from 2 to 8, by the number of cores. OWS_NONE: see ows_world_run_jobs. */
    int32_t workers;
    /** The most requests that your file reader and sources have open at once. Default: 64. */
    uint32_t max_requests;
    /** Tells your job system that ows_world_run_jobs has work. Called from any thread; keep it short. */
    void (*on_jobs)(void *user, ows_world *world);

    /** Memory for the index of places that no observer is near. Default: budget / 128, at least 2 MiB. */
    uint64_t index_cache_bytes;

    const ows_allocator *allocator;
    const ows_file_reader *file_reader;
    /** Seconds on a steady clock, read from any thread, for simulation. Time-outs stay on the real clock. */
    double (*clock)(void *user);

    /**
     * The file that keeps what play changes, or the postgresql:// URL of a database for that. The file, or the tables,
     * are made if they are not there. Null: changes last until close.
     */
    const char *save;
    /** A snapshot (or a closed save) to start from. It is left as it is, and replaces what `save` held. */
    const char *snapshot;
    /** The longest that a change waits for its commit to start. Default: 1 s. OWS_NONE: the next update. */
    double commit_interval_s;
    /** The part of the budget that loads leave free for writes, once there is a save. Default: an eighth. */
    uint64_t write_headroom_bytes;
    /**
     * Asks for the chunks marked with ows_chunk_mark, just before a commit: answer with ows_world_write. It runs on the
     * thread that is calling the world, also when events are polled.
     */
    void (*on_marked)(void *user, ows_world *world, const ows_key *keys, uint32_t count);

    /** How far ahead motion is followed. Default: learnt from the device. OWS_NONE: nothing loads ahead of a window. */
    double lookahead_s;

    /** What generators make the world from. A save keeps it, and refuses another. Default: the save's, or else 0. */
    uint64_t seed;
    /** For URLs. May be null. */
    const ows_http_desc *http;

    /**
     * The most that ows_stats.total_bytes may be: at least 8 MiB. Default: no limit.
     *
     * Chunks and cells of entities give way as they do under the budget, with OWS_EVENT_OVER_BUDGET and
     * OWS_READINESS_CANNOT_FIT if the required part does not fit, and the caches shrink. OWS_ERROR_BUDGET refuses a
     * write or a spawn that does not fit, and an observer if the state of the windows alone would take more than half
     * of the limit. Bookkeeping may pass the limit for an update or two, until chunks have made way.
     */
    uint64_t total_limit_bytes;

    /** OWS_SAVE_READ_ONLY and OWS_SAVE_SALVAGE. */
    uint32_t save_flags;
    /** OWS_OPEN_WITHOUT_BASE, or 0. */
    uint32_t pack_flags;
    /**
     * Reports the conversion of an old save, the copying of `snapshot`, and the moving of saved entities into cells of
     * another size, during open. Non-zero cancels it.
     */
    int32_t (*on_progress)(void *user, uint64_t done, uint64_t total);

    /**
     * Is given a sentence for a console when something notable happens, and not for each load. `text` is valid during
     * the call. It runs on the thread that is calling the world, from open to close, and must not call the world.
     */
    void (*on_log)(void *user, uint32_t level, const char *text);
    /**
     * For a profiler; set both or neither. They run on the thread that calls the world and on every thread that runs
     * jobs, several at once, and must not call the world. A zone ends on the thread where it began, and before the zone
     * round it. `name` lasts as long as the library is loaded. `token` is what the zone's beginning returned.
     */
    uint64_t (*on_zone_begin)(void *user, const char *name);
    void (*on_zone_end)(void *user, const char *name, uint64_t token);

    /**
     * Makes this world one of several servers on its save: see leases.h. The world is cut into zones of this size, with
     * 0 on an axis that is not cut. Default: no zones, and this world has the save to itself.
     */
    double zone_size[3];
    /** What the other servers see as the holder of this one's leases, such as its address. Default: "". */
    const char *server_name;
    /** A server that the database has not heard from for this long loses its leases. Default: 10 s. */
    double lease_s;
} ows_world_desc;

/** Opens a world. Threads: any. Blocks: while it reads each pack's manifest, and the save's index. */
OWS_API ows_status ows_world_open(const ows_world_desc *desc, ows_world **out_world, ows_error *error);

/**
 * Applies the observers' moves, starts and collects reads, and runs callbacks, most urgent first.
 *
 * `time_s` is your clock in seconds, from any start; it paces hysteresis and retries. A step backwards
 * counts as no time passing. Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_world_update(ows_world *world, double time_s, ows_error *error);

/**
 * Moves up to `capacity` events, most urgent first, into your array. For a world without `on_event`.
 *
 * Events that do not fit wait for the next call; none is dropped. With levels of detail, poll until none is left.
 * Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_world_poll(ows_world *world, ows_event *events, uint32_t capacity, uint32_t *out_count,
                                  ows_error *error);

/**
 * Runs up to `max_jobs` pending jobs (0: until none is left) on the calling thread. `out_count` may be null.
 *
 * A world without workers needs this, from your job system or once a frame; waits and close run jobs
 * themselves. No call may be under way or follow once close has succeeded.
 * Threads: any. Blocks: while the jobs read and decode.
 */
OWS_API ows_status ows_world_run_jobs(ows_world *world, uint32_t max_jobs, uint32_t *out_count, ows_error *error);

/**
 * Removes the observers, delivers the last evicts, flushes, waits for reads in flight, and frees the world.
 *
 * Give it time, such as 30 s. On any result but OWS_OK the world lives on: after OWS_POLL_FIRST poll and call again;
 * after a failure call again, take a snapshot elsewhere, or abandon it. A null world is fine.
 * Threads: one caller per world. Blocks: up to the time-out.
 */
OWS_API ows_status ows_world_close(ows_world *world, double timeout_s, ows_error *error);

/**
 * Gives up on a world that will not close. No further event is delivered, and what is unsaved is lost.
 *
 * Open requests may, and should, still be completed. After the last one, `on_released` (which may be null)
 * is called once, on any thread and perhaps before this returns: from then on nothing touches your
 * allocator or callbacks, and the world and its bytes are gone.
 * Threads: one caller per world. Blocks: never on a read.
 */
OWS_API ows_status ows_world_abandon(ows_world *world, void (*on_released)(void *user), void *user, ows_error *error);

/** Changes the budget. The next updates give up what no longer fits. Threads: one caller per world. Blocks: never. */
OWS_API ows_status ows_world_set_budget(ows_world *world, uint64_t budget_bytes, ows_error *error);

/**
 * Says that the content of every key from `min` to `max` (inclusive, in each field) has changed.
 *
 * Reads in flight and cached results are dropped, absent and corrupt cells are tried again, and resident
 * chunks come again as OWS_EVENT_CHANGE. Saved edits still win. If a pack with one of these layers has been
 * rewritten on the disk, it gives OWS_ERROR_MISMATCH: that takes ows_world_mount.
 * Threads: one caller per world. Blocks: while it looks at the start of each such pack.
 */
OWS_API ows_status ows_world_invalidate(ows_world *world, const ows_key *min, const ows_key *max, ows_error *error);

/**
 * Lays a pack or a patch over the running world. If the world has a pack of that path, the file now there replaces it.
 *
 * It returns OWS_STARTED, and reads in the background. Then one update delivers the chunks, assets and entities that
 * differ, and OWS_EVENT_MOUNTED with the ticket. It may bring new assets and spaces, but no new layer or level.
 * `out_ticket` may be null. Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_world_mount(ows_world *world, const char *path, uint64_t *out_ticket, ows_error *error);

/**
 * Quick-loads: makes the running world, and its save, as they are in the snapshot at `path`.
 *
 * It returns OWS_STARTED, and reads in the background while play goes on. Then one update makes and delivers the
 * changes, as one frame, and OWS_EVENT_RESTORED with the ticket. What it puts back must fit in the budget.
 * `out_ticket` may be null. Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_world_restore(ows_world *world, const char *path, uint64_t *out_ticket, ows_error *error);

/** A way from one place to another, in any space. An observer that nears it has the far side read ahead. */
typedef struct ows_portal {
    double from[3];
    double to[3];
    uint32_t from_space;
    uint32_t to_space;
    /** How near counts, beyond what the observer's motion covers. Default: the observer's radius. */
    double radius;
    uint64_t reserved[2];
} ows_portal;

/** Adds a one-way portal, until ows_handle_release. Threads: one caller per world. Blocks: never. */
OWS_API ows_status ows_portal_add(ows_world *world, const ows_portal *portal, uint64_t *out_handle, ows_error *error);

/**
 * Records the game from now on to a text file that `owstream replay` plays again; a null `path` stops it.
 *
 * It has the observers' moves, the set-up and its changes, and what each chunk cost. It replaces the file, and adds to
 * it in the background at least twice a second, so a crash loses little. Threads: one caller per world. Blocks: while
 * it makes the file.
 */
OWS_API ows_status ows_world_set_recording(ows_world *world, const char *path, ows_error *error);

/** Pointers in this and the other info structs last as long as the world, unless a field says otherwise. */
typedef struct ows_world_info {
    uint32_t struct_size;
    uint32_t layer_count;
    uint32_t space_count;
    uint32_t asset_count;
    const char *name;
    const void *metadata;
    uint64_t metadata_size;
    const ows_portal *portals; /**< Those of the packs. */
    uint64_t portal_count;
    uint64_t seed;
    uint32_t pool_count;
    uint32_t pack_count; /**< The first pack, its patches, and what has been mounted. See ows_world_get_pack_info. */
} ows_world_info;

/** Describes the world. Threads: one caller per world. Blocks: never. */
OWS_API ows_status ows_world_get_info(const ows_world *world, ows_world_info *out_info, ows_error *error);

typedef struct ows_stats {
    uint32_t struct_size;
    uint32_t observers;

    uint64_t budget_bytes;
    uint64_t used_bytes;      /**< All that counts against the budget. Only `host_bytes` can push it over. */
    uint64_t peak_bytes;      /**< The most that `used_bytes` has been. */
    uint64_t resident_bytes;  /**< Delivered and not yet evicted. */
    uint64_t cached_bytes;    /**< In memory and in no window: evicted, or read ahead. */
    uint64_t retained_bytes;  /**< Held through ows_chunk_retain, resident or not. */
    uint64_t host_bytes;      /**< Declared through ows_chunk_set_cost. */
    uint64_t shortfall_bytes; /**< How much more budget the required chunks and declared costs need. */

    uint64_t slack_bytes;       /**< Beside the budget: rounding and spare blocks in the block pool. */
    uint64_t staging_bytes;     /**< Beside the budget: buffers of reads in flight. */
    uint64_t index_cache_bytes; /**< Beside the budget: the index of places that no observer is near. */
    uint64_t window_bytes;      /**< Beside the budget: the index and state of the cells round observers. */

    uint64_t resident_chunks;
    uint64_t cached_chunks;
    uint64_t loading_chunks;
    uint64_t pending_jobs; /**< Reads and decodes that are queued, running or not yet collected by update. */

    /* Totals since the world was opened. */
    uint64_t loads;
    uint64_t evictions;
    uint64_t failures;
    uint64_t reads;
    uint64_t read_bytes;
    uint64_t wasted_bytes;  /**< Of `read_bytes`: gaps in merged reads, and chunks dropped undelivered. */
    uint64_t unsaved_bytes; /**< Of `used_bytes`: written, and not yet durable. */
    uint64_t commits;       /**< Transactions that have reached the disk. */

    /* What has been learnt of the device; 0 until it has. */
    double latency_s;
    double bytes_per_s;
    double lookahead_s;

    uint64_t generated_chunks;      /**< Runs of generators since the world was opened. */
    uint64_t generator_cache_bytes; /**< Beside the budget: the chunks that generators have read as neighbours. */

    /**
     * All that the world holds: `used_bytes`, all that is beside the budget, and the bookkeeping, such as the entities'
     * records, the save's caches, the names and the observers. See ows_world_desc.total_limit_bytes.
     */
    uint64_t total_bytes;
    /** Those with a change that is not yet durable. A move adds nothing to `unsaved_bytes`. */
    uint64_t unsaved_entities;

    /** The size of `save` and its log on the disk, as of its opening or its last commit. 0 without a save. */
    uint64_t save_bytes;
    /* These are seconds on ows_world_desc.clock, or else on the steady clock; 0 while there is no such thing. */
    double commit_s;       /**< How long the last commit that reached the disk took, with its wait for a worker. */
    double since_commit_s; /**< How long ago it ended. */
    double unsaved_age_s;  /**< How long ago the oldest frame ended whose changes are not yet durable. */
} ows_stats;

/** Reports memory and work. Threads: one caller per world. Blocks: never. */
OWS_API ows_status ows_world_get_stats(const ows_world *world, ows_stats *out_stats, ows_error *error);

/* ---- Layers and spaces --------------------------------------------------------------------- */

typedef struct ows_layer_desc {
    uint32_t struct_size;
    /** The largest chunk that `source` gives. This much budget is reserved before each request. */
    uint32_t max_chunk_bytes;
    const char *name;
    /** In world units. 0 leaves an axis unsliced: (64, 64, 0) is 2D or Z-up, and (64, 0, 64) is Y-up. */
    double cell_size[3];
    /** Asked, on a worker, for each chunk of this layer that no pack has. May be null. */
    ows_request_fn source;
    void *user;
    /** The levels of detail that `source` has. Default: 1. */
    uint32_t lod_count;
    uint32_t reserved;
} ows_layer_desc;

/**
 * Adds a layer, or gives a pack's layer of the same name and cell size a source. `out_layer` may be null.
 *
 * Allowed until the first observer is added. Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_layer_add(ows_world *world, const ows_layer_desc *desc, uint32_t *out_layer, ows_error *error);

/** Finds a layer's number, as used in keys. Threads: one caller per world. Blocks: never. */
OWS_API ows_status ows_layer_find(const ows_world *world, const char *name, uint32_t *out_layer, ows_error *error);

enum {
    /** A layer of entities that streams each by its bounds and its `distance`, and not by its position alone. */
    OWS_LAYER_BY_BOUNDS = 1
};

/** What a layer is for the whole world. See ows_layer_switch. */
enum {
    OWS_LAYER_ON = 0,
    /** Its chunks are delivered, but none is required or shown, and its entities do not appear. */
    OWS_LAYER_PRELOADED = 1,
    /** No observer wants it. */
    OWS_LAYER_OFF = 2
};

typedef struct ows_layer_info {
    uint32_t struct_size;
    uint32_t lod_count;
    const char *name;
    /** What the chunks hold; may be empty. docs/terrain.md has the layout of "owstream.heights". */
    const char *format;
    const void *metadata;
    uint64_t metadata_size;
    double cell_size[3];
    /** The box round the packs' level 0 cells in all spaces, inclusive. Without any, min exceeds max. */
    int32_t min_cell[3];
    int32_t max_cell[3];
    uint32_t flags; /**< OWS_LAYER_BY_BOUNDS, or 0. */
    uint32_t state; /**< As it is now: a switch that is under way does not count. */
} ows_layer_info;

/** Describes a layer. Threads: one caller per world. Blocks: never. */
OWS_API ows_status ows_layer_get_info(const ows_world *world, uint32_t layer, ows_layer_info *out_info,
                                      ows_error *error);

/**
 * Adds a space, or finds the one of that name. Space 0 always exists, and is named "main".
 *
 * Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_space_add(ows_world *world, const char *name, uint32_t *out_space, ows_error *error);

/** Finds a space's number, as used in keys. Threads: one caller per world. Blocks: never. */
OWS_API ows_status ows_space_find(const ows_world *world, const char *name, uint32_t *out_space, ows_error *error);

typedef struct ows_space_info {
    uint32_t struct_size;
    uint32_t reserved;
    const char *name;
    /** The box round the packs' level 0 cells in world units; 0 on unsliced axes, and without any cell. */
    double min[3];
    double max[3];
} ows_space_info;

/** Describes a space. Threads: one caller per world. Blocks: never. */
OWS_API ows_status ows_space_get_info(const ows_world *world, uint32_t space, ows_space_info *out_info,
                                      ows_error *error);

/* ---- Observers ----------------------------------------------------------------------------- */

enum { OWS_SHAPE_SPHERE = 0, OWS_SHAPE_BOX = 1 };

enum {
    /** The observer wants nothing of this layer. */
    OWS_LAYER_SKIP = 1
};

/** An observer's radii in one layer, where they differ from its general ones. */
typedef struct ows_layer_radius {
    uint32_t layer;
    uint32_t flags;
    double radius;
    double required_radius; /**< As in ows_observer_desc, and so is `lod_count`. */
    uint32_t lod_count;
    int32_t priority; /**< Added to the observer's, in this layer. From -100 to 100, and so is the sum. */
    uint32_t reserved[2];
} ows_layer_radius;

enum {
    /** The observer's distance from the ground counts, so that from high up it wants only coarse levels. */
    OWS_WINDOW_HEIGHT = 1
};

/** The shape of an observer's window in one layer, where its radius is not enough to tell. */
typedef struct ows_window_shape {
    uint32_t layer;
    uint32_t flags;
    /** How far it reaches along each axis. The required part and the levels keep that shape. Default: the radius. */
    double axis_radii[3];
    /** How far each level of detail reaches, from level 1: no less than the one before. Default: twice that. */
    double lod_radii[15];
    /** With OWS_WINDOW_HEIGHT: the lowest and the highest ground, on the layer's unsliced axis. */
    double ground[2];
    uint64_t reserved[4];
} ows_window_shape;

enum {
    /** The observer wants only the layers that `layers` lists. */
    OWS_OBSERVER_LISTED_ONLY = 1
};

typedef struct ows_observer_desc {
    uint32_t struct_size;
    uint32_t space;
    double position[3];
    /** It wants each cell that comes this near, in world units, inclusive. For a box: on each axis. */
    double radius;
    /** The part that readiness counts and that loads first. Default: `radius`. OWS_NONE: no part. */
    double required_radius;
    uint32_t shape;
    /** From -100 to 100. Higher loads first, and keeps its chunks when the budget is short. */
    int32_t priority;
    const ows_layer_radius *layers;
    uint32_t layer_count;
    /** The levels of detail to use, as far as a layer has them. Each reaches twice as far as the last. Default: 1. */
    uint32_t lod_count;
    const ows_window_shape *shapes;
    uint32_t shape_count;
    uint32_t flags;
    /** For people: in reasons, lists, recordings and reports. It need not be unique, and may be null. */
    const char *name;
} ows_observer_desc;

/**
 * Adds an observer. Like every change to observers, it takes effect in the next update, all at once.
 *
 * This and ows_observer_set give OWS_ERROR_BUDGET for windows too large for ows_world_desc.total_limit_bytes.
 * Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_observer_add(ows_world *world, const ows_observer_desc *desc, ows_observer *out_observer,
                                    ows_error *error);

/** Replaces an observer's whole description. Threads: one caller per world. Blocks: never. */
OWS_API ows_status ows_observer_set(ows_world *world, ows_observer observer, const ows_observer_desc *desc,
                                    ows_error *error);

/** Moves an observer. Threads: one caller per world. Blocks: never. */
OWS_API ows_status ows_observer_move(ows_world *world, ows_observer observer, double x, double y, double z,
                                     ows_error *error);

/** Puts an observer in any space, with no motion implied. Threads: one caller per world. Blocks: never. */
OWS_API ows_status ows_observer_teleport(ows_world *world, ows_observer observer, uint32_t space, double x, double y,
                                         double z, ows_error *error);

/**
 * Gives an observer's velocity (x, y, z, in units a second), until the next such call. With null, as at first, it is
 * estimated from the moves. Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_observer_set_velocity(ows_world *world, ows_observer observer, const double *velocity,
                                             ows_error *error);

enum {
    /** The observer jumps here from the waypoint before, as it does into another space. */
    OWS_WAYPOINT_TELEPORT = 1
};

typedef struct ows_waypoint {
    double position[3];
    /** When it will be there, on the clock that update is given. If all are 0, it goes at the speed that it has. */
    double time_s;
    uint32_t space;
    uint32_t flags;
    uint64_t reserved[2];
} ows_waypoint;

/**
 * Tells the path ahead, such as a rail or a navigation route, in place of any earlier one. A `count` of 0 gives none.
 *
 * It is followed while the observer is near it. Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_observer_set_route(ows_world *world, ows_observer observer, const ows_waypoint *waypoints,
                                          uint32_t count, ows_error *error);

/**
 * Makes what a camera sees load first. `planes` is six times a, b, c, d in world units, where a point is in view if
 * ax + by + cz + d >= 0 for each; null for no view. Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_observer_set_view(ows_world *world, ows_observer observer, const double *planes,
                                         ows_error *error);

/** Removes an observer. Threads: one caller per world. Blocks: never. */
OWS_API ows_status ows_observer_remove(ows_world *world, ows_observer observer, ows_error *error);

/** Readiness. Failed and cannot-fit are reported once nothing else that is required is on its way. */
enum {
    OWS_READINESS_PENDING = 0,
    OWS_READINESS_READY = 1,     /**< Every required chunk that exists has been delivered, and is usable. */
    OWS_READINESS_FAILED = 2,    /**< A required chunk is corrupt. */
    OWS_READINESS_CANNOT_FIT = 3 /**< The required chunks need more than the budget. */
};

typedef struct ows_observer_info {
    uint32_t struct_size;
    uint32_t readiness;
    double progress; /**< From 0 to 1: the share of required cells that are delivered or absent. */
    uint64_t required_cells;
    uint64_t missing_cells; /**< Required, and neither delivered nor known to be absent. */
    double position[3];
    uint32_t space;
    uint32_t reserved;
    double velocity[3]; /**< As given or estimated. */
    const char *name;   /**< Empty if it has none. Valid until the next call that may change the world. */
} ows_observer_info;

/** Tells how ready an observer is at its latest position. Threads: one caller per world. Blocks: never. */
OWS_API ows_status ows_observer_get_info(const ows_world *world, ows_observer observer, ows_observer_info *out_info,
                                         ows_error *error);

/**
 * Updates the world, with no frame budget, until the observer is ready: for a loading screen.
 *
 * Returns OWS_ERROR_CORRUPT, OWS_ERROR_BUDGET or OWS_ERROR_TIMEOUT if it is not ready, and OWS_POLL_FIRST when a world
 * without `on_event` has events to hand over, or OWS_UPLOAD_FIRST. It also waits for mounts, restores and switches,
 * but not for the far levels of detail.
 * Threads: one caller per world. Blocks: up to the time-out.
 */
OWS_API ows_status ows_observer_wait(ows_world *world, ows_observer observer, double timeout_s, ows_error *error);

/* ---- Chunks -------------------------------------------------------------------------------- */

enum {
    OWS_CHUNK_UNWANTED = 0,    /**< In no window, and not in memory. */
    OWS_CHUNK_LOCATING = 1,    /**< Waits for its part of the index. */
    OWS_CHUNK_ABSENT = 2,      /**< The world has nothing there. */
    OWS_CHUNK_QUEUED = 3,      /**< Waits behind more urgent reads. */
    OWS_CHUNK_NO_ROOM = 4,     /**< Waits for budget. */
    OWS_CHUNK_LOADING = 5,     /**< Is being read, decoded or prepared. */
    OWS_CHUNK_UNDELIVERED = 6, /**< In memory; its event waits for frame time or a poll. */
    OWS_CHUNK_RESIDENT = 7,    /**< Delivered, and in a window. */
    OWS_CHUNK_LINGERING = 8,   /**< Delivered, and kept only by hysteresis. */
    OWS_CHUNK_EVICTING = 9,    /**< Delivered; its evict waits for frame time or a poll. */
    OWS_CHUNK_CACHED = 10,     /**< In memory, and not delivered. */
    OWS_CHUNK_RETRYING = 11,   /**< Was unavailable, and will be tried again. */
    OWS_CHUNK_CORRUPT = 12,
    OWS_CHUNK_NEEDS_ASSETS = 13, /**< In memory; its event waits for the assets that it needs. */
    OWS_CHUNK_UPLOADING = 14,    /**< Delivered, and waits for ows_chunk_set_usable. */
    OWS_CHUNK_AWAITED = 15       /**< A server sends its layer, and has not sent this cell. See clients.h. */
};

typedef struct ows_chunk_info {
    uint32_t struct_size;
    uint32_t state;
    uint32_t wanted_by;   /**< Observers whose window holds it. */
    uint32_t required_by; /**< Observers whose required part holds it. */
    const void *data;     /**< As in its last event, while it is delivered; otherwise null. */
    uint64_t size;
    void *prepared;
    uint64_t host_bytes;
    /** Why it is, or is not, in memory, and who wants it. Valid until the next call on this world. */
    const char *reason;
    uint64_t urgency;       /**< As in ows_event, but as it is now. */
    uint64_t pool_bytes[4]; /**< Its cost in each pool, by number, as far as that is known. */
} ows_chunk_info;

/** Explains any key, as of the last update. Threads: one caller per world. Blocks: never. */
OWS_API ows_status ows_chunk_get_info(const ows_world *world, const ows_key *key, ows_chunk_info *out_info,
                                      ows_error *error);

/**
 * Keeps a delivered chunk's bytes valid, and in the budget, past its evict: for an upload to the GPU, say.
 *
 * They last until ows_handle_release or close. Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_chunk_retain(ows_world *world, const ows_key *key, uint64_t *out_handle, ows_error *error);

/** Lets go of retained bytes, an asset or a portal. Threads: one caller per world. Blocks: never. */
OWS_API ows_status ows_handle_release(ows_world *world, uint64_t handle, ows_error *error);

enum {
    /** Free the library's copy of the bytes now. The chunk stays resident, and its evict has no `data`. */
    OWS_COST_DROP_BYTES = 1
};

/**
 * Declares what a delivered chunk costs in your own memory (under 4 GiB), to count against the budget.
 *
 * It is accepted even past the budget, which then stops loads and evicts the least urgent chunks. The cost
 * is remembered while an observer is near, and reserved before the chunk loads again.
 * Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_chunk_set_cost(ows_world *world, const ows_key *key, uint64_t host_bytes, uint32_t flags,
                                      ows_error *error);

/* ---- Assets -------------------------------------------------------------------------------- */

/** Finds an asset's key. Threads: any. Blocks: never. */
OWS_API ows_status ows_asset_find(const ows_world *world, const char *name, ows_key *out_key, ows_error *error);

enum {
    /** The asset has only a name: a mount has removed it, or the pack that holds it is not open. */
    OWS_ASSET_GONE = 4
};

typedef struct ows_asset_info {
    uint32_t struct_size;
    uint32_t asset_count;
    const uint32_t *assets; /**< The numbers of the assets that it needs. */
    const char *name;
    uint64_t size;
    uint32_t flags;       /**< OWS_PACK_ASSET_RESIDENT of pack.h, OWS_ASSET_GONE, or 0. */
    uint32_t stored_size; /**< In its pack, checksum included. */
} ows_asset_info;

/** Describes an asset by its number. For its state and bytes, see ows_chunk_get_info. Threads: any. Blocks: never. */
OWS_API ows_status ows_asset_get_info(const ows_world *world, uint32_t asset, ows_asset_info *out_info,
                                      ows_error *error);

/**
 * Loads an asset in the background, ahead of all chunks, and keeps it until ows_handle_release.
 *
 * It is in memory once however many need it, so no event comes if it is resident already.
 * Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_asset_acquire(ows_world *world, const char *name, uint64_t *out_handle, ows_error *error);

/* ---- Saves --------------------------------------------------------------------------------- */

enum {
    OWS_WRITE_CHUNK = 0,        /**< Replaces or creates the chunk at `key`. */
    OWS_WRITE_DELETE_CHUNK = 1, /**< Makes it absent, whatever the packs or a source have. */
    OWS_WRITE_REVERT_CHUNK = 2, /**< Forgets what was saved of it, so that the packs show again. */
    OWS_WRITE_RECORD = 3,       /**< Replaces or creates the record `name`: the player, an inventory. */
    OWS_WRITE_DELETE_RECORD = 4
};

typedef struct ows_write {
    uint32_t kind;
    uint32_t asset_count;
    ows_key key;
    const char *name;
    const void *data; /**< Copied. */
    uint64_t size;
    const char *const *assets; /**< The names of the assets that the chunk needs. */
    uint64_t reserved[2];
} ows_write;

/**
 * Accepts all these writes, in order, or none of them. A resident chunk then comes again as OWS_EVENT_CHANGE.
 *
 * All that is written between the starts of two updates is one frame, and a crash restores the end of some frame.
 * After OWS_ERROR_BUDGET the next updates make room, if the budget can hold the batch at all.
 * Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_world_write(ows_world *world, const ows_write *writes, uint32_t count, ows_error *error);

/**
 * Gives a chunk's newest bytes, with writes that have not been delivered yet, so that it can be edited again.
 *
 * Returns OWS_ERROR_ABSENT, or OWS_ERROR_NOT_LOADED if they are not in memory. They last until the next write or
 * update. Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_chunk_peek(const ows_world *world, const ows_key *key, const void **out_data, uint64_t *out_size,
                                  ows_error *error);

/**
 * Lists up to `capacity` coarse chunks that have not been written since a finer one under them was, finest first.
 *
 * `out_count` is how many there are in all. Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_chunk_list_outdated(const ows_world *world, ows_key *keys, uint32_t capacity,
                                           uint32_t *out_count, ows_error *error);

/**
 * Gives a record's bytes, valid until it is next written, or returns OWS_ERROR_ABSENT.
 *
 * Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_record_read(const ows_world *world, const char *name, const void **out_data, uint64_t *out_size,
                                   ows_error *error);

/**
 * Says that you hold edits to a resident chunk in your own memory. Writing the chunk clears the mark.
 *
 * A marked chunk is not evicted, and nothing is committed until ows_world_desc.on_marked has written them all.
 * Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_chunk_mark(ows_world *world, const ows_key *key, ows_error *error);

/**
 * Ends the frame and makes everything written so far durable. OWS_OK means that no crash can lose it.
 *
 * With a time-out of 0 it returns OWS_STARTED. After that or OWS_ERROR_TIMEOUT, OWS_EVENT_SAVED follows with the
 * ticket. `out_ticket` may be null. Threads: one caller per world. Blocks: up to the time-out.
 */
OWS_API ows_status ows_world_flush(ows_world *world, double timeout_s, uint64_t *out_ticket, ows_error *error);

/**
 * Ends the frame and writes the whole save, as of that frame, to `path`, which it replaces atomically.
 *
 * It works even while commits fail. Otherwise it is as ows_world_flush.
 * Threads: one caller per world. Blocks: up to the time-out.
 */
OWS_API ows_status ows_world_snapshot(ows_world *world, const char *path, double timeout_s, uint64_t *out_ticket,
                                      ows_error *error);

/* ---- Floating origin ----------------------------------------------------------------------- */

/**
 * Keeps the origin near an observer. When that is more than `distance` from it on a sliced axis (0: two cells), the
 * next update moves it to the nearest corner of `layer`'s cells, and reports that before any other event.
 *
 * The origin starts at zero, and stays where it is for an observer of 0. Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_origin_follow(ows_world *world, ows_observer observer, uint32_t layer, double distance,
                                     ows_error *error);

/**
 * Turns `count` world positions (x, y, z each) into floats relative to the origin as of its last event.
 *
 * Threads: one caller per world. Blocks: never.
 */
OWS_API ows_status ows_origin_to_local(const ows_world *world, const double *positions, float *out_local,
                                       uint32_t count, ows_error *error);

/** The reverse; (0, 0, 0) gives the origin itself. Threads: one caller per world. Blocks: never. */
OWS_API ows_status ows_origin_to_world(const ows_world *world, const float *local, double *out_positions,
                                       uint32_t count, ows_error *error);

#ifdef __cplusplus
}
#endif

#endif
