/* The functions that neither writing nor reading the files needs. */

#include "client.h"

static int64_t resident;
static ows_key marked;

static void count_resident(void *user, ows_world *world, const ows_event *event) {
    (void)user, (void)world;
    resident += (event->kind == OWS_EVENT_LOAD) - (event->kind == OWS_EVENT_EVICT);
}

static void write_marked(void *user, ows_world *world, const ows_key *keys, uint32_t count) {
    (void)user;
    const ows_write write = {.key = keys[0], .data = "marked", .size = 6};
    CHECK(count == 1);
    marked = keys[0];
    OK(ows_world_write(world, &write, 1, &last_error));
}

static void steer(ows_world *world, ows_observer player) {
    const double velocity[] = {4, 0, 0}, origin_at[] = {96, 16, 0};
    const ows_waypoint route[] = {{.position = {8, 8, 0}}, {.position = {90, 8, 0}}};
    const ows_portal portal = {.from = {8, 8, 0}, .to = {-99, -99, 0}};
    const ows_observer_desc desc = {.struct_size = sizeof desc, .position = {100, 10, 0}, .radius = 1};
    uint64_t handle = 0;
    OK(ows_observer_set_velocity(world, player, velocity, &last_error));
    OK(ows_observer_set_route(world, player, route, 2, &last_error));
    OK(ows_portal_add(world, &portal, &handle, &last_error));
    OK(ows_origin_follow(world, player, NOTES, 0, &last_error));
    OK(ows_observer_set(world, player, &desc, &last_error));
    OK(ows_observer_wait(world, player, TIMEOUT_S, &last_error));

    ows_observer_info info = {.struct_size = sizeof info};
    OK(ows_observer_get_info(world, player, &info, &last_error));
    CHECK(info.readiness == OWS_READINESS_READY && info.position[0] == 100 && info.velocity[0] == 4);
    float local[3];
    double back[3];
    OK(ows_origin_to_local(world, desc.position, local, 1, &last_error));
    OK(ows_origin_to_world(world, local, back, 1, &last_error));
    CHECK(local[0] == 100 - origin_at[0] && local[1] == 10 - origin_at[1] && back[0] == 100);
    OK(ows_handle_release(world, handle, &last_error));
    OK(ows_observer_remove(world, player, &last_error));
    CHECK(ows_observer_remove(world, player, NULL) == OWS_ERROR_STALE_HANDLE);
}

static void hold(ows_world *world) {
    const ows_key key = key_of(NOTES, 1, 0);
    uint64_t bytes = 0, tree = 0;
    ows_chunk_info chunk = {.struct_size = sizeof chunk};
    ows_stats stats = {.struct_size = sizeof stats};
    OK(ows_chunk_retain(world, &key, &bytes, &last_error));
    OK(ows_asset_acquire(world, "tree", &tree, &last_error));
    OK(ows_chunk_set_cost(world, &key, 1000, 0, &last_error));
    OK(ows_world_set_budget(world, 8 << 20, &last_error));
    OK(ows_chunk_get_info(world, &key, &chunk, &last_error));
    OK(ows_world_get_stats(world, &stats, &last_error));
    CHECK(chunk.state == OWS_CHUNK_RESIDENT && is_text(chunk.data, chunk.size, "patched") && chunk.host_bytes == 1000);
    CHECK(stats.budget_bytes == 8 << 20 && stats.host_bytes == 1000 && stats.retained_bytes > 0);
    OK(ows_handle_release(world, bytes, &last_error));
    OK(ows_handle_release(world, tree, &last_error));
    OK(ows_chunk_mark(world, &key, &last_error));
    OK(ows_world_snapshot(world, "copy.save", TIMEOUT_S, NULL, &last_error));
    CHECK(marked.x == 1);
}

/* The view is the box from -2 to 2 in x, -4 to 4 in y and -8 to 8 in z. */
static void look(ows_world *world, ows_observer player) {
    const float floats[16] = {[0] = 0.5F, [5] = 0.25F, [10] = 0.125F, [15] = 1};
    const double doubles[16] = {[0] = 0.5, [5] = 0.25, [10] = 0.125, [15] = 1};
    const uint32_t notes = NOTES;
    ows_query_desc query = {.struct_size = sizeof query};
    double planes[24];
    uint64_t id = 0;
    ows_key keys[8];
    uint32_t count = 0;
    OK(ows_frustum_from_matrix(floats, 0, NULL, planes, &last_error));
    OK(ows_frustum_from_matrix_double(doubles, 0, NULL, query.planes, &last_error));
    CHECK(planes[0] == 1 && planes[3] == 2 && query.planes[3] == 2);
    OK(ows_observer_set_view(world, player, planes, &last_error));
    OK(ows_query_entities(world, &query, &id, 1, &count, &last_error));
    CHECK(count == 1 && id == 1);
    query.layers = &notes;
    query.layer_count = 1;
    OK(ows_query_chunks(world, &query, keys, 8, &count, &last_error));
    CHECK(count == 4);
}

static void work_in(ows_scope *scope) {
    const ows_key note = key_of(NOTES, 0, 0), home = key_of(THINGS, 0, 0);
    const ows_tile_box box = {.layer = GROUND, .size = {1, 1, 1}};
    const ows_tile_edit push = {.kind = OWS_TILE_PUSH, .tile = {.id = 2}};
    const void *data = NULL;
    uint64_t size = 0;
    int32_t id = 1;
    ows_tile bottom;
    uint32_t count = 0;
    OK(ows_scope_read(scope, &note, &data, &size, &last_error));
    CHECK(size > 9 && is_text(data, 9, "Cell 0, 0"));
    OK(ows_scope_fill_tiles(scope, &box, &id, NULL, &last_error));
    OK(ows_scope_set_tiles(scope, 0, GROUND, &push, 1, &last_error));
    OK(ows_scope_get_tile(scope, 0, GROUND, 0, 0, 0, &bottom, 1, &count, &last_error));
    OK(ows_scope_copy_tiles(scope, &box, OWS_PLANE_ID, 1, &id, &last_error));
    CHECK(count == 2 && bottom.id == 1 && id == 2);

    const ows_entity *entities = NULL;
    const uint64_t felled = 4;
    ows_entity grown = thing_of(1);
    grown.type = "old oak";
    OK(ows_scope_read_entities(scope, &home, &entities, &count, &last_error));
    CHECK(count == 2 && entities[0].id == 1);
    OK(ows_scope_edit_entities(scope, &grown, 1, &last_error));
    OK(ows_scope_destroy_entities(scope, &felled, 1, &last_error));
    OK(ows_scope_spawn_entities(scope, &grown, 1, &last_error));
}

static ows_status count_things(void *user, ows_scope *scope, const ows_region *region) {
    const ows_key cell = key_of(THINGS, region->x, region->y);
    const ows_entity *entities = NULL;
    uint32_t count = 0;
    const ows_status status = ows_scope_read_entities(scope, &cell, &entities, &count, NULL);
    *(uint32_t *)user += count;
    return status;
}

static void simulate(ows_world *world) {
    const uint32_t layers[] = {NOTES, GROUND, THINGS};
    const ows_region_setup_desc setup = {.struct_size = sizeof setup, .layers = layers, .layer_count = 3, .threads = 1};
    const ows_region region = {0, 0, 0, 0};
    const ows_lock_desc lock = {.struct_size = sizeof lock, .regions = &region, .region_count = 1, .writes = 7};
    uint32_t things = 0;
    const ows_run_desc run = {.struct_size = sizeof run, .kernel = count_things, .user = &things, .reads = 4};
    ows_scope *scope = NULL;
    ows_entity entity;
    OK(ows_region_setup(world, &setup, &last_error));
    OK(ows_region_lock(world, &lock, TIMEOUT_S, &scope, &last_error));
    work_in(scope);
    OK(ows_region_unlock(scope, 0, &last_error));
    OK(ows_world_update(world, 0, &last_error));
    OK(ows_entity_find(world, 1, &entity, &last_error));
    CHECK(strcmp(entity.type, "old oak") == 0);
    OK(ows_region_run(world, &run, TIMEOUT_S, NULL, &last_error));
    CHECK(things == 3);
}

static void answer(void *user, const ows_request *request) {
    ++*(int *)user;
    OK(ows_request_complete(request->world, request->id, OWS_OK, "live", 4, &last_error));
}

static void note_release(void *user) { *(int *)user = -1; }

/* A polled world with no pack and no thread. */
static void bring_own_parts(void) {
    int answers = 0;
    const ows_world_desc desc = {.struct_size = sizeof desc, .workers = OWS_NONE};
    const ows_layer_desc layer = {
        .struct_size = sizeof layer, .name = "live", .max_chunk_bytes = 4, .source = answer, .user = &answers};
    const ows_key key = {.x = 0};
    ows_world *world = NULL;
    uint32_t number = 0;
    OK(ows_world_open(&desc, &world, &last_error));
    OK(ows_layer_add(world, &layer, NULL, &last_error));
    OK(ows_space_add(world, "attic", &number, &last_error));
    arrive(world);
    CHECK(number == 1 && answers == 1);
    OK(ows_world_invalidate(world, &key, &key, &last_error));
    OK(ows_world_update(world, 0, &last_error));
    OK(ows_world_run_jobs(world, 0, &number, &last_error));
    CHECK(number > 0 && answers == 2);
    OK(ows_world_abandon(world, note_release, &answers, &last_error));
    CHECK(answers == -1);
}

void tour(void) {
    const ows_world_desc desc = {
        .snapshot = "game.save", .save = "tour.save", .on_event = count_resident, .on_marked = write_marked};
    ows_world *world = open_game(desc, "world.ows");
    const ows_observer player = arrive(world);
    CHECK(resident > 20);
    hold(world);
    look(world, player);
    simulate(world);
    steer(world, player);
    OK(ows_world_close(world, TIMEOUT_S, &last_error));
    CHECK(resident == 0);
    bring_own_parts();
}
