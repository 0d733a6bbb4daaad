/* What the manual's fragments of C take for granted: a game's own variables and functions. */
#include <owstream/clients.h>
#include <owstream/generators.h>
#include <owstream/inspect.h>
#include <owstream/leases.h>
#include <owstream/regions.h>
#include <owstream/streaming.h>
#include <owstream/visibility.h>
#include <stddef.h>
#include <stdio.h>

enum { TILE_BYTES = 1024 };

static ows_world *world;
static ows_pack *pack;
static ows_error error;
static const ows_event *event;
static ows_key key, cell;
static ows_entity changed, entities[4];
static uint32_t count, layer, terrain_layer, tree_layer, ground, plants, animals;
static uint32_t terrain, collision, caves, objects, districts, intact, burnt, video;
static ows_observer camera;
static uint64_t ticket, size, ids[4];
static const void *bytes;
static double positions[12];
static float view_projection[16];
static uint8_t tiles[TILE_BYTES];
static int32_t x, y, player, loot;
static int32_t height, column, row, cx, cy, i, j, steps[2], samples[4];

static void create_object(void *game, const ows_entity *entity) {}
static void draw_object(uint64_t id) {}
static void export_chunk(const void *data, uint64_t data_size) {}
static void free_upload(void *game, const ows_key *chunk) {}
static void graze(ows_scope *scope) {}
static void handle_events(ows_world *polled) {}
static int32_t hill_at(uint64_t seed, int32_t tile_x, int32_t tile_y) { return 0; }
static const void *my_tiles(void *game, const ows_key *chunk) { return NULL; }
static void next_generation(const int32_t *before, int32_t *after) {}
static ows_status plant_trees(void *user, ows_scope *scope, const ows_key *chunk, uint64_t seed) { return OWS_OK; }
static uint64_t profiler_begin(const char *name) { return 0; }
static void profiler_end(uint64_t zone) {}
static void queue_upload(void *game, const ows_event *load, uint64_t urgency) {}
static void remove_object(void *game, uint64_t id) {}
static void send_to(ows_observer client, const void *data, uint64_t data_size) {}
static void set_visible(void *mesh, int visible) {}
