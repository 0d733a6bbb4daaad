/* Holds all that the files contain against what was written. */

#include "client.h"

static int chunk_is(ows_world *world, ows_key key, const char *text) {
    const void *data = NULL;
    uint64_t size = 0;
    const ows_status status = ows_chunk_read(world, &key, &data, &size, &last_error);
    return text == NULL ? status == OWS_ERROR_ABSENT : status == OWS_OK && is_text(data, size, text);
}

static int record_is(const ows_world *world, const char *name, const char *text) {
    const void *data = NULL;
    uint64_t size = 0;
    const ows_status status = ows_record_read(world, name, &data, &size, &last_error);
    return text == NULL ? status == OWS_ERROR_ABSENT : status == OWS_OK && is_text(data, size, text);
}

static void read_catalog(ows_world *world) {
    ows_world_info info = {.struct_size = sizeof info};
    OK(ows_world_get_info(world, &info, &last_error));
    CHECK(strcmp(info.name, "release") == 0 && is_text(info.metadata, info.metadata_size, "about"));
    CHECK(info.layer_count == 7 && info.space_count == 2 && info.asset_count == 2 && info.seed == SEED);
    CHECK(info.portal_count == 1 && info.portals[0].to[0] == 20 && info.portals[0].to_space == 1);

    uint32_t number = 0;
    ows_layer_info layer = {.struct_size = sizeof layer};
    OK(ows_layer_get_info(world, NOTES, &layer, &last_error));
    CHECK(strcmp(layer.format, "text") == 0 && layer.lod_count == 2 && layer.min_cell[0] == -8 &&
          layer.max_cell[1] == 7);
    OK(ows_layer_find(world, "heights", &number, &last_error));
    OK(ows_layer_get_info(world, number, &layer, &last_error));
    CHECK(number == HEIGHTS && is_text(layer.metadata, layer.metadata_size, "metres") && layer.cell_size[1] == SIDE);

    ows_space_info space = {.struct_size = sizeof space};
    OK(ows_space_find(world, "cave", &number, &last_error));
    OK(ows_space_get_info(world, number, &space, &last_error));
    CHECK(number == 1 && space.min[0] == SIDE && space.max[0] == 2 * SIDE);

    ows_key tree;
    ows_asset_info asset = {.struct_size = sizeof asset};
    OK(ows_asset_find(world, "tree", &tree, &last_error));
    OK(ows_asset_get_info(world, (uint32_t)tree.x, &asset, &last_error));
    CHECK(asset.asset_count == 1 && chunk_is(world, tree, "bark"));
    CHECK(chunk_is(world, key_of(OWS_ASSET_LAYER, (int)asset.assets[0], 0), "green"));

    const char *names[8];
    OK(ows_record_list(world, NULL, names, 8, &number, &last_error));
    CHECK(number == 2 && record_is(world, "motto", "onward") && record_is(world, "player", "seasoned"));
    CHECK(record_is(world, "patched away", NULL) && record_is(world, "played away", NULL));
}

static void read_chunks(ows_world *world) {
    for (int i = 0; i < 256; ++i) {
        const int x = (i % 16) - 8, y = (i / 16) - 8;
        const int replaced = (y == 0 && (x == 1 || x == 2)) || (x == 0 && (y == 1 || y == 2));
        char note[NOTE_BYTES];
        note_of(x, y, note);
        CHECK(replaced || chunk_is(world, key_of(NOTES, x, y), note));
    }
    CHECK(chunk_is(world, key_of(NOTES, 1, 0), "patched") && chunk_is(world, key_of(NOTES, 2, 0), NULL));
    CHECK(chunk_is(world, key_of(NOTES, 0, 1), "saved") && chunk_is(world, key_of(NOTES, 0, 2), NULL));
    CHECK(chunk_is(world, (ows_key){.lod = 1}, "coarse") && chunk_is(world, (ows_key){.x = 1, .space = 1}, "dark"));
    CHECK(chunk_is(world, key_of(WILD, 0, 0), "first growth"));
    for (int i = 0; i < 5; ++i) {
        const ows_key key = key_of(HEIGHTS, i % 4, i / 4);
        uint16_t heights[HEIGHT_SAMPLES];
        const void *data = NULL;
        uint64_t size = 0;
        heights_of(key.x, key.y, heights);
        OK(ows_chunk_read(world, &key, &data, &size, &last_error));
        CHECK(size == sizeof heights && memcmp(data, heights, sizeof heights) == 0);
    }
    ows_key coarse[4];
    uint32_t count = 0;
    OK(ows_chunk_list_outdated(world, coarse, 4, &count, &last_error));
    CHECK(count == 2 && coarse[0].lod == 1 && coarse[0].layer == NOTES);
}

static void read_tiles(ows_world *world) {
    const ows_tile_box ground = {.layer = GROUND, .size = {SIDE, SIDE, 1}};
    int32_t ids[SIDE * SIDE];
    OK(ows_tile_copy(world, &ground, OWS_PLANE_ID, 0, ids, &last_error));
    for (int i = 0; i < SIDE * SIDE; ++i)
        CHECK(ids[i] == (i == 5 + (6 * SIDE) ? OWS_TILE_EMPTY : tile_of(i % SIDE, i / SIDE)));

    ows_tile stack[3];
    uint32_t count = 0;
    OK(ows_tile_get(world, 0, GROUND, 3, 4, 0, stack, 3, &count, &last_error));
    CHECK(count == 2 && stack[1].id == 70000 && stack[1].flags == OWS_TILE_WALKABLE && stack[1].flips == OWS_FLIP_Y);
    CHECK(stack[1].offset[0] == -1 && stack[1].offset[1] == 2 && stack[1].offset[2] == 300);

    const ows_tile_box walls = {.layer = WALLS, .min = {-2, 0, 0}, .size = {4, 1, 1}};
    const ows_key west = key_of(WALLS, -1, 0);
    const ows_tile_edit *tiles = NULL;
    uint8_t blocked = 0;
    OK(ows_tile_copy_collisions(world, &walls, OWS_TILE_WALKABLE, &blocked, &last_error));
    OK(ows_tile_read_cell(world, &west, &tiles, &count, &last_error));
    CHECK(blocked == 6 && count == 1 && tiles[0].x == -1 && tiles[0].tile.id == 8);
}

static void read_entities(ows_world *world) {
    ows_entity found[8];
    uint64_t cursor = 0;
    uint32_t count = 0;
    OK(ows_entity_list(world, &cursor, found, 8, &count, &last_error));
    CHECK(count == 4);
    for (uint32_t i = 0; i < count; ++i) {
        const ows_entity *entity = &found[i];
        const int spawned = entity->id >> 62 == OWS_ENTITY_SPAWNED;
        CHECK(entity->cell.layer == (spawned ? DROPS : THINGS) && entity->cell.x == (entity->id == 2 ? -2 : 0));
        CHECK(entity->position[0] == (entity->id == 2 ? -20.3 : thing_of(spawned ? 9 : entity->id).position[0]));
        CHECK(strcmp(entity->type, entity->id == 4 ? "stump" : "oak") == 0 && entity->bounds_max[2] == 3);
        CHECK(is_text(entity->data, entity->size, "rings"));
        CHECK(entity->asset_count == 1 && strcmp(entity->assets[0], "tree") == 0);
    }
    CHECK(ows_entity_find(world, 3, found, NULL) == OWS_ERROR_ABSENT);

    const ows_key home = key_of(THINGS, 0, 0);
    const ows_entity *stayed = NULL;
    OK(ows_entity_read_cell(world, &home, &stayed, &count, &last_error));
    CHECK(count == 2 && stayed[0].id + stayed[1].id == 5);
}

static void fail_on_failure(void *user, ows_world *world, const ows_event *event) {
    (void)user, (void)world;
    CHECK(event->kind != OWS_EVENT_FAIL);
}

/* As a tool does, which knows nothing of the game. */
static void read_saved_layers(void) {
    const ows_world_desc desc = {.struct_size = sizeof desc, .path = "world.ows", .save = "game.save"};
    ows_world *world = NULL;
    uint32_t layer = 0, count = 0;
    ows_tile_layer_desc walls = {.struct_size = sizeof walls};
    ows_chunk_entry first;
    OK(ows_world_open(&desc, &world, &last_error));
    OK(ows_world_add_saved_layers(world, &last_error));
    OK(ows_layer_find(world, "walls", &layer, &last_error));
    OK(ows_tile_layer_get_desc(world, layer, &walls, &last_error));
    CHECK(walls.chunk_tiles[0] == 8 && walls.tile_size[1] == 2);
    OK(ows_chunk_list(world, NULL, &first, 1, &count, &last_error));
    CHECK(count == 1 && first.size > 0);
    OK(ows_world_close(world, TIMEOUT_S, &last_error));
}

void read_files(void) {
    const char *const packs[] = {"world.ows", "slices"};
    for (int i = 0; i < 2; ++i) {
        ows_world *world = open_game((ows_world_desc){.save = "game.save", .on_event = fail_on_failure}, packs[i]);
        OK(ows_world_verify(world, NULL, NULL, NULL, &last_error));
        arrive(world);
        read_catalog(world);
        read_chunks(world);
        read_tiles(world);
        read_entities(world);
        OK(ows_world_close(world, TIMEOUT_S, &last_error));
    }
    read_saved_layers();
}
