-- Written from include/owstream by `tools/dev abi`. The headers document these names.
return [==[
typedef int32_t ows_status;
enum {
  OWS_OK = 0,
  OWS_POLL_FIRST = 1,
  OWS_STARTED = 2,
  OWS_UPLOAD_FIRST = 3,
  OWS_ERROR_ARGUMENT = -1,
  OWS_ERROR_STALE_HANDLE = -2,
  OWS_ERROR_STATE = -3,
  OWS_ERROR_ABSENT = -4,
  OWS_ERROR_CORRUPT = -5,
  OWS_ERROR_UNAVAILABLE = -6,
  OWS_ERROR_UNSUPPORTED = -7,
  OWS_ERROR_MISMATCH = -8,
  OWS_ERROR_BUDGET = -9,
  OWS_ERROR_TIMEOUT = -10,
  OWS_ERROR_CANCELLED = -11,
  OWS_ERROR_NO_MEMORY = -12,
  OWS_ERROR_INTERNAL = -13,
  OWS_ERROR_LOCKED = -14,
  OWS_ERROR_NOT_LOADED = -15
};
typedef struct ows_error {
  ows_status status;
  char message[1020];
} ows_error;
enum {
  OWS_NONE = -1,
  OWS_MAX_LAYERS = 255,
  OWS_ASSET_LAYER = 255,
  OWS_MAX_SPACES = 65535,
  OWS_MAX_OBSERVERS = 65535,
  OWS_MAX_PATCHES = 255,
  OWS_MAX_LODS = 16,
  OWS_MAX_POOLS = 4,
  OWS_MAX_NAME_BYTES = 1024,
  OWS_MAX_CHUNK_BYTES = 1073741824,
  OWS_MAX_SAVED_BYTES = 268435456,
  OWS_MAX_WINDOW_CELLS = 8388608
};
const char *ows_version(void);
const char *ows_status_text(ows_status status);
typedef struct ows_world ows_world;
typedef uint64_t ows_observer;
typedef struct ows_key {
  int32_t x;
  int32_t y;
  int32_t z;
  uint16_t space;
  uint8_t layer;
  uint8_t lod;
} ows_key;
enum {
  OWS_EVENT_LOAD = 1,
  OWS_EVENT_EVICT = 2,
  OWS_EVENT_FAIL = 3,
  OWS_EVENT_CHANGE = 4,
  OWS_EVENT_OVER_BUDGET = 5,
  OWS_EVENT_ASSET_LOAD = 6,
  OWS_EVENT_ASSET_EVICT = 7,
  OWS_EVENT_SAVED = 8,
  OWS_EVENT_SAVED_OVER_CHANGED = 9,
  OWS_EVENT_ORIGIN_SHIFT = 10,
  OWS_EVENT_SHOW = 11,
  OWS_EVENT_HIDE = 12,
  OWS_EVENT_LATE_WARNING = 13,
  OWS_EVENT_RECORDING_FAILED = 14,
  OWS_EVENT_SAVE_DAMAGED = 15,
  OWS_EVENT_ASSET_CHANGE = 16,
  OWS_EVENT_MOUNTED = 17,
  OWS_EVENT_RESTORED = 18,
  OWS_EVENT_SWITCHED = 19
};
typedef struct ows_event {
  uint32_t kind;
  ows_status status;
  ows_key key;
  const void *data;
  uint64_t size;
  void *prepared;
  const char *text;
  uint64_t handle;
  uint64_t count;
  uint64_t urgency;
  uint64_t reserved[2];
} ows_event;
typedef void (*ows_event_fn)(void *user, ows_world *world, const ows_event *event);
typedef struct ows_allocator {
  uint32_t struct_size;
  uint32_t reserved;
  void *user;
  void *(*allocate)(void *user, uint64_t size);
  void (*deallocate)(void *user, void *block, uint64_t size);
} ows_allocator;
enum {
  OWS_REQUEST_BLOCKING = 1
};
typedef struct ows_request {
  ows_world *world;
  uint64_t id;
  ows_key key;
  uint64_t file;
  uint64_t offset;
  uint64_t size;
  void *buffer;
  uint32_t flags;
  uint32_t reserved[3];
} ows_request;
typedef void (*ows_request_fn)(void *user, const ows_request *request);
typedef struct ows_file_reader {
  uint32_t struct_size;
  uint32_t reserved;
  void *user;
  ows_status (*open)(void *user, const char *path, uint64_t *out_file, uint64_t *out_size);
  ows_request_fn read;
  void (*close)(void *user, uint64_t file);
} ows_file_reader;
ows_status ows_request_complete(ows_world *world, uint64_t request, ows_status result, const void *data, uint64_t size, ows_error *error);
typedef struct ows_http_desc {
  uint32_t struct_size;
  uint32_t header_count;
  const char * const *headers;
  const char *cache;
  uint64_t cache_bytes;
  const char *ca_file;
  double timeout_s;
  ows_request_fn pace;
  void *user;
} ows_http_desc;
enum {
  OWS_SAVE_READ_ONLY = 1,
  OWS_SAVE_SALVAGE = 2
};
enum {
  OWS_OPEN_WITHOUT_BASE = 1
};
enum {
  OWS_LOG_INFO = 1,
  OWS_LOG_WARNING = 2,
  OWS_LOG_ERROR = 3
};
typedef struct ows_world_desc {
  uint32_t struct_size;
  uint32_t patch_count;
  const char *path;
  const char * const *patches;
  uint64_t budget_bytes;
  ows_event_fn on_event;
  void *user;
  double frame_budget_s;
  double hysteresis_cells;
  double hysteresis_s;
  void *(*prepare)(void *user, const ows_key *key, const void *data, uint64_t size);
  void (*dispose)(void *user, const ows_key *key, void *prepared);
  int32_t workers;
  uint32_t max_requests;
  void (*on_jobs)(void *user, ows_world *world);
  uint64_t index_cache_bytes;
  const ows_allocator *allocator;
  const ows_file_reader *file_reader;
  double (*clock)(void *user);
  const char *save;
  const char *snapshot;
  double commit_interval_s;
  uint64_t write_headroom_bytes;
  void (*on_marked)(void *user, ows_world *world, const ows_key *keys, uint32_t count);
  double lookahead_s;
  uint64_t seed;
  const ows_http_desc *http;
  uint64_t total_limit_bytes;
  uint32_t save_flags;
  uint32_t pack_flags;
  int32_t (*on_progress)(void *user, uint64_t done, uint64_t total);
  void (*on_log)(void *user, uint32_t level, const char *text);
  uint64_t (*on_zone_begin)(void *user, const char *name);
  void (*on_zone_end)(void *user, const char *name, uint64_t token);
  double zone_size[3];
  const char *server_name;
  double lease_s;
} ows_world_desc;
ows_status ows_world_open(const ows_world_desc *desc, ows_world **out_world, ows_error *error);
ows_status ows_world_update(ows_world *world, double time_s, ows_error *error);
ows_status ows_world_poll(ows_world *world, ows_event *events, uint32_t capacity, uint32_t *out_count, ows_error *error);
ows_status ows_world_run_jobs(ows_world *world, uint32_t max_jobs, uint32_t *out_count, ows_error *error);
ows_status ows_world_close(ows_world *world, double timeout_s, ows_error *error);
ows_status ows_world_abandon(ows_world *world, void (*on_released)(void *user), void *user, ows_error *error);
ows_status ows_world_set_budget(ows_world *world, uint64_t budget_bytes, ows_error *error);
ows_status ows_world_invalidate(ows_world *world, const ows_key *min, const ows_key *max, ows_error *error);
ows_status ows_world_mount(ows_world *world, const char *path, uint64_t *out_ticket, ows_error *error);
ows_status ows_world_restore(ows_world *world, const char *path, uint64_t *out_ticket, ows_error *error);
typedef struct ows_portal {
  double from[3];
  double to[3];
  uint32_t from_space;
  uint32_t to_space;
  double radius;
  uint64_t reserved[2];
} ows_portal;
ows_status ows_portal_add(ows_world *world, const ows_portal *portal, uint64_t *out_handle, ows_error *error);
ows_status ows_world_set_recording(ows_world *world, const char *path, ows_error *error);
typedef struct ows_world_info {
  uint32_t struct_size;
  uint32_t layer_count;
  uint32_t space_count;
  uint32_t asset_count;
  const char *name;
  const void *metadata;
  uint64_t metadata_size;
  const ows_portal *portals;
  uint64_t portal_count;
  uint64_t seed;
  uint32_t pool_count;
  uint32_t pack_count;
} ows_world_info;
ows_status ows_world_get_info(const ows_world *world, ows_world_info *out_info, ows_error *error);
typedef struct ows_stats {
  uint32_t struct_size;
  uint32_t observers;
  uint64_t budget_bytes;
  uint64_t used_bytes;
  uint64_t peak_bytes;
  uint64_t resident_bytes;
  uint64_t cached_bytes;
  uint64_t retained_bytes;
  uint64_t host_bytes;
  uint64_t shortfall_bytes;
  uint64_t slack_bytes;
  uint64_t staging_bytes;
  uint64_t index_cache_bytes;
  uint64_t window_bytes;
  uint64_t resident_chunks;
  uint64_t cached_chunks;
  uint64_t loading_chunks;
  uint64_t pending_jobs;
  uint64_t loads;
  uint64_t evictions;
  uint64_t failures;
  uint64_t reads;
  uint64_t read_bytes;
  uint64_t wasted_bytes;
  uint64_t unsaved_bytes;
  uint64_t commits;
  double latency_s;
  double bytes_per_s;
  double lookahead_s;
  uint64_t generated_chunks;
  uint64_t generator_cache_bytes;
  uint64_t total_bytes;
  uint64_t unsaved_entities;
  uint64_t save_bytes;
  double commit_s;
  double since_commit_s;
  double unsaved_age_s;
} ows_stats;
ows_status ows_world_get_stats(const ows_world *world, ows_stats *out_stats, ows_error *error);
typedef struct ows_layer_desc {
  uint32_t struct_size;
  uint32_t max_chunk_bytes;
  const char *name;
  double cell_size[3];
  ows_request_fn source;
  void *user;
  uint32_t lod_count;
  uint32_t reserved;
} ows_layer_desc;
ows_status ows_layer_add(ows_world *world, const ows_layer_desc *desc, uint32_t *out_layer, ows_error *error);
ows_status ows_layer_find(const ows_world *world, const char *name, uint32_t *out_layer, ows_error *error);
enum {
  OWS_LAYER_BY_BOUNDS = 1
};
enum {
  OWS_LAYER_ON = 0,
  OWS_LAYER_PRELOADED = 1,
  OWS_LAYER_OFF = 2
};
typedef struct ows_layer_info {
  uint32_t struct_size;
  uint32_t lod_count;
  const char *name;
  const char *format;
  const void *metadata;
  uint64_t metadata_size;
  double cell_size[3];
  int32_t min_cell[3];
  int32_t max_cell[3];
  uint32_t flags;
  uint32_t state;
} ows_layer_info;
ows_status ows_layer_get_info(const ows_world *world, uint32_t layer, ows_layer_info *out_info, ows_error *error);
ows_status ows_space_add(ows_world *world, const char *name, uint32_t *out_space, ows_error *error);
ows_status ows_space_find(const ows_world *world, const char *name, uint32_t *out_space, ows_error *error);
typedef struct ows_space_info {
  uint32_t struct_size;
  uint32_t reserved;
  const char *name;
  double min[3];
  double max[3];
} ows_space_info;
ows_status ows_space_get_info(const ows_world *world, uint32_t space, ows_space_info *out_info, ows_error *error);
enum {
  OWS_SHAPE_SPHERE = 0,
  OWS_SHAPE_BOX = 1
};
enum {
  OWS_LAYER_SKIP = 1
};
typedef struct ows_layer_radius {
  uint32_t layer;
  uint32_t flags;
  double radius;
  double required_radius;
  uint32_t lod_count;
  int32_t priority;
  uint32_t reserved[2];
} ows_layer_radius;
enum {
  OWS_WINDOW_HEIGHT = 1
};
typedef struct ows_window_shape {
  uint32_t layer;
  uint32_t flags;
  double axis_radii[3];
  double lod_radii[15];
  double ground[2];
  uint64_t reserved[4];
} ows_window_shape;
enum {
  OWS_OBSERVER_LISTED_ONLY = 1
};
typedef struct ows_observer_desc {
  uint32_t struct_size;
  uint32_t space;
  double position[3];
  double radius;
  double required_radius;
  uint32_t shape;
  int32_t priority;
  const ows_layer_radius *layers;
  uint32_t layer_count;
  uint32_t lod_count;
  const ows_window_shape *shapes;
  uint32_t shape_count;
  uint32_t flags;
  const char *name;
} ows_observer_desc;
ows_status ows_observer_add(ows_world *world, const ows_observer_desc *desc, ows_observer *out_observer, ows_error *error);
ows_status ows_observer_set(ows_world *world, ows_observer observer, const ows_observer_desc *desc, ows_error *error);
ows_status ows_observer_move(ows_world *world, ows_observer observer, double x, double y, double z, ows_error *error);
ows_status ows_observer_teleport(ows_world *world, ows_observer observer, uint32_t space, double x, double y, double z, ows_error *error);
ows_status ows_observer_set_velocity(ows_world *world, ows_observer observer, const double *velocity, ows_error *error);
enum {
  OWS_WAYPOINT_TELEPORT = 1
};
typedef struct ows_waypoint {
  double position[3];
  double time_s;
  uint32_t space;
  uint32_t flags;
  uint64_t reserved[2];
} ows_waypoint;
ows_status ows_observer_set_route(ows_world *world, ows_observer observer, const ows_waypoint *waypoints, uint32_t count, ows_error *error);
ows_status ows_observer_set_view(ows_world *world, ows_observer observer, const double *planes, ows_error *error);
ows_status ows_observer_remove(ows_world *world, ows_observer observer, ows_error *error);
enum {
  OWS_READINESS_PENDING = 0,
  OWS_READINESS_READY = 1,
  OWS_READINESS_FAILED = 2,
  OWS_READINESS_CANNOT_FIT = 3
};
typedef struct ows_observer_info {
  uint32_t struct_size;
  uint32_t readiness;
  double progress;
  uint64_t required_cells;
  uint64_t missing_cells;
  double position[3];
  uint32_t space;
  uint32_t reserved;
  double velocity[3];
  const char *name;
} ows_observer_info;
ows_status ows_observer_get_info(const ows_world *world, ows_observer observer, ows_observer_info *out_info, ows_error *error);
ows_status ows_observer_wait(ows_world *world, ows_observer observer, double timeout_s, ows_error *error);
enum {
  OWS_CHUNK_UNWANTED = 0,
  OWS_CHUNK_LOCATING = 1,
  OWS_CHUNK_ABSENT = 2,
  OWS_CHUNK_QUEUED = 3,
  OWS_CHUNK_NO_ROOM = 4,
  OWS_CHUNK_LOADING = 5,
  OWS_CHUNK_UNDELIVERED = 6,
  OWS_CHUNK_RESIDENT = 7,
  OWS_CHUNK_LINGERING = 8,
  OWS_CHUNK_EVICTING = 9,
  OWS_CHUNK_CACHED = 10,
  OWS_CHUNK_RETRYING = 11,
  OWS_CHUNK_CORRUPT = 12,
  OWS_CHUNK_NEEDS_ASSETS = 13,
  OWS_CHUNK_UPLOADING = 14,
  OWS_CHUNK_AWAITED = 15
};
typedef struct ows_chunk_info {
  uint32_t struct_size;
  uint32_t state;
  uint32_t wanted_by;
  uint32_t required_by;
  const void *data;
  uint64_t size;
  void *prepared;
  uint64_t host_bytes;
  const char *reason;
  uint64_t urgency;
  uint64_t pool_bytes[4];
} ows_chunk_info;
ows_status ows_chunk_get_info(const ows_world *world, const ows_key *key, ows_chunk_info *out_info, ows_error *error);
ows_status ows_chunk_retain(ows_world *world, const ows_key *key, uint64_t *out_handle, ows_error *error);
ows_status ows_handle_release(ows_world *world, uint64_t handle, ows_error *error);
enum {
  OWS_COST_DROP_BYTES = 1
};
ows_status ows_chunk_set_cost(ows_world *world, const ows_key *key, uint64_t host_bytes, uint32_t flags, ows_error *error);
ows_status ows_asset_find(const ows_world *world, const char *name, ows_key *out_key, ows_error *error);
enum {
  OWS_ASSET_GONE = 4
};
typedef struct ows_asset_info {
  uint32_t struct_size;
  uint32_t asset_count;
  const uint32_t *assets;
  const char *name;
  uint64_t size;
  uint32_t flags;
  uint32_t stored_size;
} ows_asset_info;
ows_status ows_asset_get_info(const ows_world *world, uint32_t asset, ows_asset_info *out_info, ows_error *error);
ows_status ows_asset_acquire(ows_world *world, const char *name, uint64_t *out_handle, ows_error *error);
enum {
  OWS_WRITE_CHUNK = 0,
  OWS_WRITE_DELETE_CHUNK = 1,
  OWS_WRITE_REVERT_CHUNK = 2,
  OWS_WRITE_RECORD = 3,
  OWS_WRITE_DELETE_RECORD = 4
};
typedef struct ows_write {
  uint32_t kind;
  uint32_t asset_count;
  ows_key key;
  const char *name;
  const void *data;
  uint64_t size;
  const char * const *assets;
  uint64_t reserved[2];
} ows_write;
ows_status ows_world_write(ows_world *world, const ows_write *writes, uint32_t count, ows_error *error);
ows_status ows_chunk_peek(const ows_world *world, const ows_key *key, const void **out_data, uint64_t *out_size, ows_error *error);
ows_status ows_chunk_list_outdated(const ows_world *world, ows_key *keys, uint32_t capacity, uint32_t *out_count, ows_error *error);
ows_status ows_record_read(const ows_world *world, const char *name, const void **out_data, uint64_t *out_size, ows_error *error);
ows_status ows_chunk_mark(ows_world *world, const ows_key *key, ows_error *error);
ows_status ows_world_flush(ows_world *world, double timeout_s, uint64_t *out_ticket, ows_error *error);
ows_status ows_world_snapshot(ows_world *world, const char *path, double timeout_s, uint64_t *out_ticket, ows_error *error);
ows_status ows_origin_follow(ows_world *world, ows_observer observer, uint32_t layer, double distance, ows_error *error);
ows_status ows_origin_to_local(const ows_world *world, const double *positions, float *out_local, uint32_t count, ows_error *error);
ows_status ows_origin_to_world(const ows_world *world, const float *local, double *out_positions, uint32_t count, ows_error *error);
typedef struct ows_layer_stats {
  uint32_t struct_size;
  uint32_t reserved;
  uint64_t resident_chunks;
  uint64_t resident_bytes;
  uint64_t cached_chunks;
  uint64_t cached_bytes;
  uint64_t loading_chunks;
  uint64_t uploading_chunks;
  uint64_t pool_bytes[4];
  uint64_t loads;
  uint64_t evictions;
  uint64_t failures;
  double upload_s;
} ows_layer_stats;
ows_status ows_layer_get_stats(const ows_world *world, uint32_t layer, ows_layer_stats *out_stats, ows_error *error);
typedef struct ows_phase_times {
  uint32_t struct_size;
  uint32_t reserved;
  double update_s;
  double collect_s;
  double chores_s;
  double save_s;
  double windows_s;
  double schedule_s;
  double events_s;
} ows_phase_times;
ows_status ows_world_get_phase_times(ows_world *world, ows_phase_times *out_times, ows_error *error);
typedef struct ows_observer_entry {
  ows_observer observer;
  const char *name;
  double position[3];
  uint32_t space;
  uint32_t readiness;
  uint64_t required_cells;
  uint64_t missing_cells;
  uint64_t wanted_cells;
  uint64_t missing_wanted_cells;
  uint64_t usable_chunks;
  uint64_t usable_bytes;
  uint64_t reserved[4];
} ows_observer_entry;
ows_status ows_observer_list(const ows_world *world, ows_observer_entry *entries, uint32_t capacity, uint32_t *out_count, ows_error *error);
enum {
  OWS_CELLS_REQUIRED = 1,
  OWS_CELLS_MISSING = 2
};
typedef struct ows_cell_query {
  uint32_t struct_size;
  uint32_t flags;
  ows_key min;
  ows_key max;
  ows_observer observer;
} ows_cell_query;
typedef struct ows_cell_entry {
  ows_key key;
  uint32_t state;
  uint32_t size;
  uint64_t reserved;
} ows_cell_entry;
ows_status ows_cell_list(const ows_world *world, const ows_cell_query *query, ows_cell_entry *entries, uint32_t capacity, uint32_t *out_count, ows_error *error);
ows_status ows_world_set_trace(ows_world *world, const char *path, ows_error *error);
typedef int32_t (*ows_progress_fn)(void *user, uint64_t done, uint64_t total);
typedef struct ows_pack ows_pack;
typedef struct ows_pack_desc {
  uint32_t struct_size;
  uint32_t slice_cells;
  const char *path;
  const char *name;
  const void *metadata;
  uint64_t metadata_size;
  int32_t compression;
  uint32_t threads;
  ows_progress_fn on_progress;
  void *user;
  const char *base;
} ows_pack_desc;
ows_status ows_pack_create(const ows_pack_desc *desc, ows_pack **out_pack, ows_error *error);
ows_status ows_pack_add_space(ows_pack *pack, const char *name, uint32_t *out_space, ows_error *error);
typedef struct ows_pack_layer_desc {
  uint32_t struct_size;
  uint32_t reserved;
  const char *name;
  double cell_size[3];
  const char *format;
  const void *metadata;
  uint64_t metadata_size;
  uint32_t element_bytes;
  uint32_t row_elements;
  uint32_t flags;
  uint32_t state;
} ows_pack_layer_desc;
ows_status ows_pack_add_layer(ows_pack *pack, const ows_pack_layer_desc *desc, uint32_t *out_layer, ows_error *error);
typedef struct ows_pool_cost {
  const char *pool;
  uint64_t bytes;
} ows_pool_cost;
enum {
  OWS_PACK_CHUNK_DELETED = 1
};
typedef struct ows_pack_chunk_desc {
  uint32_t struct_size;
  uint32_t flags;
  ows_key key;
  const void *data;
  uint64_t size;
  const char * const *assets;
  uint32_t asset_count;
  uint32_t reserved;
  const ows_pool_cost *costs;
  uint64_t cost_count;
} ows_pack_chunk_desc;
ows_status ows_pack_add_chunk(ows_pack *pack, const ows_pack_chunk_desc *desc, ows_error *error);
enum {
  OWS_PACK_ASSET_RESIDENT = 1,
  OWS_PACK_ASSET_EXTERNAL = 2
};
typedef struct ows_pack_asset_desc {
  uint32_t struct_size;
  uint32_t flags;
  const char *name;
  const void *data;
  uint64_t size;
  const char * const *assets;
  uint32_t asset_count;
  uint32_t reserved;
  const ows_pool_cost *costs;
  uint64_t cost_count;
} ows_pack_asset_desc;
ows_status ows_pack_add_asset(ows_pack *pack, const ows_pack_asset_desc *desc, ows_error *error);
ows_status ows_pack_add_portal(ows_pack *pack, const ows_portal *portal, ows_error *error);
enum {
  OWS_PACK_RECORD_DELETED = 1
};
typedef struct ows_pack_record_desc {
  uint32_t struct_size;
  uint32_t flags;
  const char *name;
  const void *data;
  uint64_t size;
} ows_pack_record_desc;
ows_status ows_pack_add_record(ows_pack *pack, const ows_pack_record_desc *desc, ows_error *error);
ows_status ows_pack_finish(ows_pack *pack, ows_error *error);
void ows_pack_discard(ows_pack *pack);
ows_status ows_pack_diff(const ows_pack_desc *desc, ows_world *old_world, ows_world *new_world, ows_error *error);
typedef struct ows_pack_level {
  uint32_t layer;
  uint32_t lod;
  uint64_t chunks;
  uint64_t deltas;
  uint64_t deletions;
  uint64_t raw_bytes;
  uint64_t stored_bytes;
  uint64_t largest_bytes;
  uint64_t reserved[2];
} ows_pack_level;
enum {
  OWS_PACK_HAS_TOTALS = 1,
  OWS_PACK_IS_UPDATE = 2
};
typedef struct ows_pack_info {
  uint32_t struct_size;
  uint32_t flags;
  const char *path;
  uint64_t version;
  uint64_t base_version;
  const char *base_name;
  uint64_t file_bytes;
  uint64_t manifest_bytes;
  uint64_t index_bytes;
  uint32_t slice_cells;
  uint32_t slice_count;
  uint64_t slice_bytes;
  uint64_t entries;
  const ows_pack_level *levels;
  uint32_t level_count;
  uint32_t assets;
  uint32_t delta_assets;
  uint32_t external_assets;
  uint32_t deleted_assets;
  uint32_t records;
  uint32_t deleted_records;
  uint32_t reserved;
  uint64_t asset_raw_bytes;
  uint64_t asset_stored_bytes;
} ows_pack_info;
ows_status ows_world_get_pack_info(const ows_world *world, uint32_t pack, ows_pack_info *out_info, ows_error *error);
ows_status ows_world_add_saved_layers(ows_world *world, ows_error *error);
typedef struct ows_chunk_entry {
  ows_key key;
  uint32_t size;
  uint32_t stored_size;
  uint64_t reserved;
} ows_chunk_entry;
ows_status ows_chunk_list(ows_world *world, const ows_key *after, ows_chunk_entry *entries, uint32_t capacity, uint32_t *out_count, ows_error *error);
ows_status ows_chunk_read(ows_world *world, const ows_key *key, const void **out_data, uint64_t *out_size, ows_error *error);
ows_status ows_chunk_read_assets(ows_world *world, const char * const **out_names, uint32_t *out_count, ows_error *error);
ows_status ows_record_list(const ows_world *world, const char *after, const char **names, uint32_t capacity, uint32_t *out_count, ows_error *error);
typedef void (*ows_damage_fn)(void *user, const ows_key *key, const char *message);
ows_status ows_world_verify(ows_world *world, ows_damage_fn on_damage, ows_progress_fn on_progress, void *user, ows_error *error);
enum {
  OWS_RULES_UPLOADS = 1
};
typedef struct ows_layer_rules {
  uint32_t struct_size;
  uint32_t flags;
  const uint32_t *stands_for;
  uint64_t stands_for_count;
} ows_layer_rules;
ows_status ows_layer_set_rules(ows_world *world, uint32_t layer, const ows_layer_rules *rules, ows_error *error);
ows_status ows_chunk_set_usable(ows_world *world, const ows_key *key, ows_error *error);
ows_status ows_pool_set(ows_world *world, const char *name, uint64_t budget_bytes, uint32_t *out_pool, ows_error *error);
typedef struct ows_pool_info {
  uint32_t struct_size;
  uint32_t reserved;
  const char *name;
  uint64_t budget_bytes;
  uint64_t used_bytes;
  uint64_t peak_bytes;
  uint64_t required_bytes;
} ows_pool_info;
ows_status ows_pool_get_info(const ows_world *world, uint32_t pool, ows_pool_info *out_info, ows_error *error);
ows_status ows_chunk_set_pool_cost(ows_world *world, const ows_key *key, uint32_t pool, uint64_t bytes, ows_error *error);
ows_status ows_asset_request(ows_world *world, const char *name, int32_t priority, uint64_t *out_handle, ows_error *error);
typedef struct ows_layer_state {
  uint32_t layer;
  uint32_t state;
} ows_layer_state;
ows_status ows_layer_switch(ows_world *world, const ows_layer_state *states, uint32_t count, uint64_t *out_ticket, ows_error *error);
enum {
  OWS_VOLUME_FRUSTUM = 0,
  OWS_VOLUME_BOX = 1,
  OWS_VOLUME_SPHERE = 2
};
enum {
  OWS_ORDER_ANY = 0,
  OWS_ORDER_NEAR_FIRST = 1,
  OWS_ORDER_FAR_FIRST = 2
};
enum {
  OWS_QUERY_HIDDEN_TOO = 1
};
typedef struct ows_query_desc {
  uint32_t struct_size;
  uint32_t volume;
  double planes[24];
  double min[3];
  double max[3];
  double center[3];
  double radius;
  double unsliced_min;
  double unsliced_max;
  const uint32_t *layers;
  uint32_t layer_count;
  uint32_t space;
  uint32_t order;
  uint32_t flags;
} ows_query_desc;
ows_status ows_query_chunks(ows_world *world, const ows_query_desc *query, ows_key *keys, uint32_t capacity, uint32_t *out_count, ows_error *error);
ows_status ows_query_entities(ows_world *world, const ows_query_desc *query, uint64_t *ids, uint32_t capacity, uint32_t *out_count, ows_error *error);
enum {
  OWS_MATRIX_ZERO_TO_ONE = 1,
  OWS_MATRIX_REVERSED_DEPTH = 2,
  OWS_MATRIX_TRANSPOSED = 4
};
ows_status ows_frustum_from_matrix(const float *matrix, uint32_t flags, const double *origin, double *out_planes, ows_error *error);
ows_status ows_frustum_from_matrix_double(const double *matrix, uint32_t flags, const double *origin, double *out_planes, ows_error *error);
enum {
  OWS_EVENT_ENTITIES_APPEAR = 100,
  OWS_EVENT_ENTITIES_DISAPPEAR = 101,
  OWS_EVENT_ENTITIES_MOVE = 103,
  OWS_EVENT_ENTITIES_EDIT = 104
};
enum {
  OWS_EVENT_ENTITY_SAVED_OVER_CHANGED = 102
};
enum {
  OWS_ENTITY_AUTHORED = 0,
  OWS_ENTITY_SPAWNED = 1,
  OWS_ENTITY_GENERATED = 2
};
enum {
  OWS_ENTITY_DESTROYED = 1,
  OWS_ENTITY_OFF_MAP = 2,
  OWS_ENTITY_REPLACED = 4,
  OWS_ENTITY_MISSING_ASSETS = 8,
  OWS_ENTITY_FOREIGN = 16
};
typedef struct ows_entity {
  uint64_t id;
  ows_key cell;
  double position[3];
  float bounds_min[3];
  float bounds_max[3];
  const char *type;
  const char * const *assets;
  const void *data;
  uint32_t size;
  uint32_t asset_count;
  uint32_t flags;
  float distance;
  uint32_t reserved[2];
} ows_entity;
typedef struct ows_entity_layer_desc {
  uint32_t struct_size;
  uint32_t reserved;
  const char *name;
  double cell_size[3];
  double position_interval_s;
  uint32_t flags;
  uint32_t reserved2;
} ows_entity_layer_desc;
ows_status ows_entity_layer_add(ows_world *world, const ows_entity_layer_desc *desc, uint32_t *out_layer, ows_error *error);
ows_status ows_entity_spawn(ows_world *world, const ows_entity *entities, uint32_t count, uint64_t *out_ids, ows_error *error);
ows_status ows_entity_edit(ows_world *world, const ows_entity *entities, uint32_t count, ows_error *error);
ows_status ows_entity_move(ows_world *world, const uint64_t *ids, const double *positions, uint32_t count, ows_error *error);
ows_status ows_entity_destroy(ows_world *world, const uint64_t *ids, uint32_t count, ows_error *error);
enum {
  OWS_ENTITY_PUT = 0,
  OWS_ENTITY_DESTROY = 1,
  OWS_ENTITY_REVERT = 2,
  OWS_ENTITY_PUT_DATA = 3
};
typedef struct ows_entity_write {
  uint32_t kind;
  uint32_t reserved;
  ows_entity entity;
} ows_entity_write;
ows_status ows_entity_apply(ows_world *world, const ows_entity_write *writes, uint32_t count, ows_error *error);
ows_status ows_entity_revert_cell(ows_world *world, const ows_key *cell, ows_error *error);
ows_status ows_entity_locate(ows_world *world, uint64_t id, ows_entity *out_entity, ows_error *error);
ows_status ows_entity_find(const ows_world *world, uint64_t id, ows_entity *out_entity, ows_error *error);
ows_status ows_entity_list(const ows_world *world, uint64_t *cursor, ows_entity *entities, uint32_t capacity, uint32_t *out_count, ows_error *error);
ows_status ows_entity_read_cell(ows_world *world, const ows_key *cell, const ows_entity **out_entities, uint32_t *out_count, ows_error *error);
ows_status ows_pack_add_entities(ows_pack *pack, const ows_key *cell, const ows_entity *entities, uint32_t count, ows_error *error);
enum {
  OWS_SAVED_DELETED = 1
};
typedef struct ows_saved_cell {
  ows_key key;
  int64_t written_s;
  uint32_t size;
  uint32_t generator_version;
  uint32_t entity_count;
  uint32_t flags;
  uint64_t reserved;
} ows_saved_cell;
ows_status ows_save_list(ows_world *world, const ows_key *min, const ows_key *max, const ows_key *after, ows_saved_cell *cells, uint32_t capacity, uint32_t *out_count, ows_error *error);
enum {
  OWS_SAVE_TASK_INFO = 0,
  OWS_SAVE_TASK_VERIFY = 1,
  OWS_SAVE_TASK_REPAIR = 2,
  OWS_SAVE_TASK_COMPACT = 3,
  OWS_SAVE_TASK_REVERT = 4,
  OWS_SAVE_TASK_RESTORE = 5,
  OWS_SAVE_TASK_COPY = 6
};
enum {
  OWS_SAVE_TASK_DRY_RUN = 1
};
enum {
  OWS_DAMAGED_CHUNK = 0,
  OWS_DAMAGED_ENTITY = 1,
  OWS_DAMAGED_RECORD = 2,
  OWS_DAMAGED_OTHER = 3
};
typedef struct ows_save_damage {
  uint32_t kind;
  int32_t cell[3];
  const char *space;
  const char *layer;
  uint32_t lod;
  uint32_t reserved;
  uint64_t entity;
  const char *record;
  const char *message;
} ows_save_damage;
typedef struct ows_save_task {
  uint32_t struct_size;
  uint32_t kind;
  const char *save;
  const char *output;
  const char *backup;
  const char *space;
  const char *layer;
  const double *box;
  int64_t before_s;
  void (*on_damage)(void *user, const ows_save_damage *damage);
  ows_progress_fn on_progress;
  void *user;
  uint32_t flags;
  uint32_t reserved;
} ows_save_task;
typedef struct ows_save_report {
  uint32_t struct_size;
  uint32_t format;
  uint64_t frame;
  int64_t written_s;
  uint64_t file_bytes;
  uint64_t free_bytes;
  uint64_t chunks;
  uint64_t entities;
  uint64_t records;
  uint64_t damaged;
  uint64_t changed_chunks;
  uint64_t changed_entities;
  char world[1032];
} ows_save_report;
ows_status ows_save_run(const ows_save_task *task, ows_save_report *out_report, ows_error *error);
enum {
  OWS_TILE_EMPTY = -1,
  OWS_TILE_NOT_LOADED = -2
};
enum {
  OWS_TILE_WALKABLE = 1,
  OWS_TILE_SWIMMABLE = 2,
  OWS_TILE_FLYABLE = 4,
  OWS_TILE_JUMPABLE = 8,
  OWS_TILE_TRANSFORMABLE = 16,
  OWS_TILE_FIRST_GAME_FLAG = 256
};
enum {
  OWS_FLIP_X = 1,
  OWS_FLIP_Y = 2,
  OWS_FLIP_DIAGONAL = 4,
  OWS_FLIP_HEX_120 = 8
};
typedef struct ows_tile {
  int32_t id;
  uint32_t flags;
  int16_t offset[3];
  uint8_t flips;
  uint8_t reserved;
} ows_tile;
typedef struct ows_tile_layer_desc {
  uint32_t struct_size;
  uint32_t chunk_tiles[3];
  const char *name;
  double tile_size[3];
  const void *metadata;
  uint64_t metadata_size;
  uint32_t state;
  uint32_t reserved;
} ows_tile_layer_desc;
ows_status ows_tile_layer_add(ows_world *world, const ows_tile_layer_desc *desc, uint32_t *out_layer, ows_error *error);
ows_status ows_tile_layer_get_desc(const ows_world *world, uint32_t layer, ows_tile_layer_desc *out_desc, ows_error *error);
ows_status ows_tile_get(const ows_world *world, uint32_t space, uint32_t layer, int32_t x, int32_t y, int32_t z, ows_tile *stack, uint32_t capacity, uint32_t *out_depth, ows_error *error);
typedef struct ows_tile_box {
  uint32_t space;
  uint32_t layer;
  int32_t min[3];
  uint32_t size[3];
  uint32_t reserved[2];
} ows_tile_box;
enum {
  OWS_PLANE_ID = 0,
  OWS_PLANE_FLAGS = 1,
  OWS_PLANE_FLIPS = 2,
  OWS_PLANE_DEPTH = 3,
  OWS_PLANE_OFFSET_X = 4,
  OWS_PLANE_OFFSET_Y = 5,
  OWS_PLANE_OFFSET_Z = 6
};
ows_status ows_tile_copy(const ows_world *world, const ows_tile_box *box, uint32_t plane, uint32_t depth, int32_t *out_values, ows_error *error);
ows_status ows_tile_copy_collisions(const ows_world *world, const ows_tile_box *box, uint32_t passable, uint8_t *out_bits, ows_error *error);
enum {
  OWS_TILE_REPLACE = 0,
  OWS_TILE_PUSH = 1,
  OWS_TILE_POP = 2,
  OWS_TILE_CLEAR = 3
};
typedef struct ows_tile_edit {
  int32_t x;
  int32_t y;
  int32_t z;
  uint32_t kind;
  ows_tile tile;
  uint32_t reserved;
} ows_tile_edit;
ows_status ows_tile_set(ows_world *world, uint32_t space, uint32_t layer, const ows_tile_edit *edits, uint32_t count, ows_error *error);
ows_status ows_tile_fill(ows_world *world, const ows_tile_box *box, const int32_t *ids, const int32_t *flags, ows_error *error);
ows_status ows_tile_read_cell(ows_world *world, const ows_key *cell, const ows_tile_edit **out_tiles, uint32_t *out_count, ows_error *error);
ows_status ows_pack_add_tile_layer(ows_pack *pack, const ows_tile_layer_desc *desc, uint32_t *out_layer, ows_error *error);
typedef struct ows_pack_tiles_desc {
  uint32_t struct_size;
  uint32_t edit_count;
  ows_key cell;
  const int32_t *ids;
  const int32_t *flags;
  const ows_tile_edit *edits;
  const char * const *assets;
  uint32_t asset_count;
  uint32_t reserved;
} ows_pack_tiles_desc;
ows_status ows_pack_add_tiles(ows_pack *pack, const ows_pack_tiles_desc *desc, ows_error *error);
typedef struct ows_subscription_desc {
  uint32_t struct_size;
  uint32_t layer_count;
  const uint32_t *layers;
} ows_subscription_desc;
ows_status ows_observer_subscribe(ows_world *world, ows_observer observer, const ows_subscription_desc *desc, ows_error *error);
enum {
  OWS_CHANGE_CELL_ENTER = 1,
  OWS_CHANGE_CELL_EDIT = 2,
  OWS_CHANGE_CELL_LEAVE = 3,
  OWS_CHANGE_ENTITY_ENTER = 4,
  OWS_CHANGE_ENTITY_EDIT = 5,
  OWS_CHANGE_ENTITY_LEAVE = 6
};
enum {
  OWS_CHANGED_TO_ABSENT = 1,
  OWS_CHANGED_TILES = 2,
  OWS_CHANGED_TO_DESTROYED = 4
};
typedef struct ows_change {
  uint32_t kind;
  uint32_t flags;
  ows_key key;
  uint64_t entity;
} ows_change;
typedef struct ows_move {
  uint64_t entity;
  double position[3];
} ows_move;
enum {
  OWS_PACKET_MORE = 1
};
typedef struct ows_packet {
  uint32_t struct_size;
  uint32_t flags;
  const void *data;
  uint64_t size;
  const ows_change *changes;
  const ows_move *moves;
  uint32_t change_count;
  uint32_t move_count;
} ows_packet;
ows_status ows_observer_poll(ows_world *world, ows_observer observer, uint64_t max_bytes, ows_packet *out_packet, ows_error *error);
ows_status ows_cell_list_observers(const ows_world *world, const ows_key *cell, ows_observer *observers, uint32_t capacity, uint32_t *out_count, ows_error *error);
ows_status ows_world_receive(ows_world *world, const void *data, uint64_t size, ows_error *error);
enum {
  OWS_EVENT_LEASE_BEGIN = 105,
  OWS_EVENT_LEASE_END = 106,
  OWS_EVENT_RECORD_CHANGE = 107
};
enum {
  OWS_EVENT_LEASES_LOST = 108
};
enum {
  OWS_WISH_AUTO = 0,
  OWS_WISH_PIN = 1,
  OWS_WISH_REFUSE = 2
};
ows_status ows_lease_set(ows_world *world, const ows_key *zone, const char *record, uint32_t wish, ows_error *error);
enum {
  OWS_LEASE_UNKNOWN = 0,
  OWS_LEASE_FREE = 1,
  OWS_LEASE_TAKEN = 2,
  OWS_LEASE_HELD = 3,
  OWS_LEASE_PASSING = 4
};
typedef struct ows_lease_info {
  uint32_t struct_size;
  uint32_t state;
  const char *holder;
} ows_lease_info;
ows_status ows_lease_get_info(const ows_world *world, const ows_key *zone, const char *record, ows_lease_info *out_info, ows_error *error);
typedef struct ows_scope ows_scope;
ows_status ows_scope_read(ows_scope *scope, const ows_key *key, const void **out_data, uint64_t *out_size, ows_error *error);
ows_status ows_scope_write(ows_scope *scope, const ows_write *writes, uint32_t count, ows_error *error);
ows_status ows_scope_get_tile(ows_scope *scope, uint32_t space, uint32_t layer, int32_t x, int32_t y, int32_t z, ows_tile *stack, uint32_t capacity, uint32_t *out_depth, ows_error *error);
ows_status ows_scope_copy_tiles(ows_scope *scope, const ows_tile_box *box, uint32_t plane, uint32_t depth, int32_t *out_values, ows_error *error);
ows_status ows_scope_set_tiles(ows_scope *scope, uint32_t space, uint32_t layer, const ows_tile_edit *edits, uint32_t count, ows_error *error);
ows_status ows_scope_fill_tiles(ows_scope *scope, const ows_tile_box *box, const int32_t *ids, const int32_t *flags, ows_error *error);
ows_status ows_scope_read_entities(ows_scope *scope, const ows_key *cell, const ows_entity **out_entities, uint32_t *out_count, ows_error *error);
ows_status ows_scope_spawn_entities(ows_scope *scope, const ows_entity *entities, uint32_t count, ows_error *error);
ows_status ows_scope_edit_entities(ows_scope *scope, const ows_entity *entities, uint32_t count, ows_error *error);
ows_status ows_scope_destroy_entities(ows_scope *scope, const uint64_t *ids, uint32_t count, ows_error *error);
ows_status ows_scope_fail(ows_scope *scope, ows_status status, const char *text, ows_error *error);
ows_status ows_scope_check(const ows_scope *scope, ows_error *error);
typedef ows_status (*ows_generate_fn)(void *user, ows_scope *scope, const ows_key *key, uint64_t seed);
enum {
  OWS_MAX_GENERATOR_REACH = 16,
  OWS_MAX_GENERATOR_CHAIN = 16
};
typedef struct ows_generator_input {
  uint32_t layer;
  uint32_t reach;
  uint32_t reserved[2];
} ows_generator_input;
enum {
  OWS_GENERATOR_KEEP = 1,
  OWS_GENERATOR_UPGRADE = 2,
  OWS_GENERATOR_ENTITY_KEYS = 4
};
typedef struct ows_generator_desc {
  uint32_t struct_size;
  uint32_t layer;
  ows_generate_fn generate;
  void *user;
  uint32_t max_chunk_bytes;
  uint32_t version;
  const ows_generator_input *inputs;
  uint32_t input_count;
  uint32_t flags;
} ows_generator_desc;
ows_status ows_generator_add(ows_world *world, const ows_generator_desc *desc, ows_error *error);
ows_status ows_generator_fill(ows_world *world, const ows_key *min, const ows_key *max, ows_progress_fn on_progress, void *user, ows_error *error);
enum {
  OWS_MAX_REGION_CELLS = 4096,
  OWS_MAX_LOCKED_REGIONS = 1048576
};
typedef struct ows_region {
  int32_t x;
  int32_t y;
  int32_t z;
  uint32_t space;
} ows_region;
typedef struct ows_region_setup_desc {
  uint32_t struct_size;
  uint32_t layer_count;
  const uint32_t *layers;
  double size[3];
  uint32_t threads;
  uint32_t reserved;
} ows_region_setup_desc;
ows_status ows_region_setup(ows_world *world, const ows_region_setup_desc *desc, ows_error *error);
typedef struct ows_lock_desc {
  uint32_t struct_size;
  uint32_t region_count;
  const ows_region *regions;
  uint64_t reads;
  uint64_t writes;
} ows_lock_desc;
ows_status ows_region_lock(ows_world *world, const ows_lock_desc *desc, double timeout_s, ows_scope **out_scope, ows_error *error);
enum {
  OWS_UNLOCK_DISCARD = 1
};
ows_status ows_region_unlock(ows_scope *scope, uint32_t flags, ows_error *error);
typedef ows_status (*ows_kernel_fn)(void *user, ows_scope *scope, const ows_region *region);
typedef struct ows_run_desc {
  uint32_t struct_size;
  uint32_t reserved;
  ows_kernel_fn kernel;
  void *user;
  uint64_t reads;
  uint64_t writes;
} ows_run_desc;
ows_status ows_region_run(ows_world *world, const ows_run_desc *desc, double timeout_s, uint32_t *out_count, ows_error *error);
]==]
