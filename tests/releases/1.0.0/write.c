/* Writes a generated world, whole and in slices, a patch, a save and a recording. */

#include "client.h"

static ows_pack *start_pack(const char *path, uint32_t slice_cells) {
    const ows_pack_desc desc = {.struct_size = sizeof desc,
                                .path = path,
                                .slice_cells = slice_cells,
                                .name = "release",
                                .metadata = "about",
                                .metadata_size = 5};
    const ows_pack_layer_desc notes = {
        .struct_size = sizeof notes, .name = "notes", .cell_size = {SIDE, SIDE, 0}, .format = "text"};
    ows_pack *pack = NULL;
    OK(ows_pack_create(&desc, &pack, &last_error));
    OK(ows_pack_add_layer(pack, &notes, NULL, &last_error));
    return pack;
}

static void add_chunk(ows_pack *pack, ows_key key, const void *data, uint64_t size, const char *asset) {
    const ows_pack_chunk_desc desc = {.struct_size = sizeof desc,
                                      .flags = data == NULL ? OWS_PACK_CHUNK_DELETED : 0,
                                      .key = key,
                                      .data = data,
                                      .size = size,
                                      .assets = &asset,
                                      .asset_count = asset != NULL};
    OK(ows_pack_add_chunk(pack, &desc, &last_error));
}

static void add_record(ows_pack *pack, const char *name, const char *text) {
    const ows_pack_record_desc desc = {.struct_size = sizeof desc,
                                       .flags = text == NULL ? OWS_PACK_RECORD_DELETED : 0,
                                       .name = name,
                                       .data = text,
                                       .size = text == NULL ? 0 : strlen(text)};
    OK(ows_pack_add_record(pack, &desc, &last_error));
}

/* The notes are many and alike enough to get a dictionary, and the heights smooth enough to get a filter. */
static void add_notes_and_heights(ows_pack *pack) {
    const ows_pack_layer_desc layer = {.struct_size = sizeof layer,
                                       .name = "heights",
                                       .cell_size = {SIDE, SIDE, 0},
                                       .metadata = "metres",
                                       .metadata_size = 6,
                                       .element_bytes = 2,
                                       .row_elements = 17};
    OK(ows_pack_add_layer(pack, &layer, NULL, &last_error));
    for (int i = 0; i < 256; ++i) {
        const int x = (i % 16) - 8, y = (i / 16) - 8;
        char note[NOTE_BYTES];
        add_chunk(pack, key_of(NOTES, x, y), note, note_of(x, y, note), x == 0 && y == 0 ? "tree" : NULL);
    }
    for (int x = 0; x < 4; ++x) {
        uint16_t heights[HEIGHT_SAMPLES];
        heights_of(x, 0, heights);
        add_chunk(pack, key_of(HEIGHTS, x, 0), heights, sizeof heights, NULL);
    }
    add_chunk(pack, (ows_key){.lod = 1}, "coarse", 6, NULL);
    add_chunk(pack, (ows_key){.x = 1, .space = 1}, "dark", 4, NULL);
}

static void add_tiles_and_things(ows_pack *pack) {
    const ows_tile_layer_desc ground = {
        .struct_size = sizeof ground, .name = "ground", .chunk_tiles = {SIDE, SIDE}, .tile_size = {1, 1, 0}};
    int32_t ids[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; ++i) ids[i] = tile_of(i % SIDE, i / SIDE);
    const ows_tile_edit stacked = {
        .x = 3,
        .y = 4,
        .kind = OWS_TILE_PUSH,
        .tile = {.id = 70000, .flags = OWS_TILE_WALKABLE, .offset = {-1, 2, 300}, .flips = OWS_FLIP_Y}};
    const ows_pack_tiles_desc tiles = {
        .struct_size = sizeof tiles, .cell = key_of(GROUND, 0, 0), .ids = ids, .edits = &stacked, .edit_count = 1};
    OK(ows_pack_add_tile_layer(pack, &ground, NULL, &last_error));
    OK(ows_pack_add_tiles(pack, &tiles, &last_error));

    const ows_pack_layer_desc layer = {
        .struct_size = sizeof layer, .name = "things", .cell_size = {SIDE, SIDE, 0}, .format = "owstream.entities"};
    const ows_entity things[] = {thing_of(1), thing_of(2), thing_of(3), thing_of(4)};
    OK(ows_pack_add_layer(pack, &layer, NULL, &last_error));
    OK(ows_pack_add_entities(pack, &things[0].cell, things, 4, &last_error));
}

static void write_world(const char *path, uint32_t slice_cells) {
    const char *const palette_name = "palette";
    const ows_pack_asset_desc palette = {
        .struct_size = sizeof palette, .flags = OWS_PACK_ASSET_RESIDENT, .name = "palette", .data = "green", .size = 5};
    const ows_pack_asset_desc tree = {.struct_size = sizeof tree,
                                      .name = "tree",
                                      .data = "bark",
                                      .size = 4,
                                      .assets = &palette_name,
                                      .asset_count = 1};
    const ows_portal portal = {.from = {100, 0, 0}, .to = {20, 4, 0}, .to_space = 1, .radius = 3};
    ows_pack *pack = start_pack(path, slice_cells);
    uint32_t cave = 0;
    OK(ows_pack_add_space(pack, "cave", &cave, &last_error));
    CHECK(cave == 1);
    OK(ows_pack_add_asset(pack, &palette, &last_error));
    OK(ows_pack_add_asset(pack, &tree, &last_error));
    OK(ows_pack_add_portal(pack, &portal, &last_error));
    add_notes_and_heights(pack);
    add_tiles_and_things(pack);
    add_record(pack, "motto", "onward");
    add_record(pack, "player", "new");
    add_record(pack, "patched away", "old");
    add_record(pack, "played away", "old");
    OK(ows_pack_finish(pack, &last_error));
}

static void write_patch(void) {
    const ows_pack_asset_desc tree = {.struct_size = sizeof tree, .flags = OWS_PACK_ASSET_EXTERNAL, .name = "tree"};
    ows_pack *pack = start_pack("patch.ows", 0);
    OK(ows_pack_add_asset(pack, &tree, &last_error));
    add_chunk(pack, key_of(NOTES, 1, 0), "patched", 7, "tree");
    add_chunk(pack, key_of(NOTES, 2, 0), NULL, 0, NULL);
    add_record(pack, "patched away", NULL);
    OK(ows_pack_finish(pack, &last_error));
}

static void edit(ows_world *world) {
    const char *const tree = "tree";
    uint16_t heights[HEIGHT_SAMPLES];
    heights_of(0, 1, heights);
    const ows_write writes[] = {
        {.key = key_of(NOTES, 0, 1), .data = "saved", .size = 5, .assets = &tree, .asset_count = 1},
        {.kind = OWS_WRITE_DELETE_CHUNK, .key = key_of(NOTES, 0, 2)},
        {.key = key_of(HEIGHTS, 0, 1), .data = heights, .size = sizeof heights},
        {.kind = OWS_WRITE_RECORD, .name = "player", .data = "seasoned", .size = 8},
        {.kind = OWS_WRITE_DELETE_RECORD, .name = "played away"}};
    OK(ows_world_write(world, writes, 5, &last_error));

    const ows_tile_edit dig = {.x = 5, .y = 6, .kind = OWS_TILE_CLEAR};
    const ows_tile_box wall = {.layer = WALLS, .min = {-1, 0, 0}, .size = {2, 1, 1}};
    const int32_t bricks[] = {8, 9};
    OK(ows_tile_set(world, 0, GROUND, &dig, 1, &last_error));
    OK(ows_tile_fill(world, &wall, bricks, NULL, &last_error));

    const uint64_t moved = 2, destroyed = 3;
    const double there[] = {-20.3, 1, 0};
    ows_entity changed = thing_of(4), dropped = thing_of(9);
    changed.type = "stump";
    dropped.cell.layer = DROPS;
    uint64_t id = 0;
    OK(ows_entity_move(world, &moved, there, 1, &last_error));
    OK(ows_entity_destroy(world, &destroyed, 1, &last_error));
    OK(ows_entity_edit(world, &changed, 1, &last_error));
    OK(ows_entity_spawn(world, &dropped, 1, &id, &last_error));
}

static void ignore(void *user, ows_world *world, const ows_event *event) { (void)user, (void)world, (void)event; }

/* The recording is 30 units along x in one second, and then a teleport into the cave. */
static void play(void) {
    ows_world *world = open_game((ows_world_desc){.save = "game.save", .seed = SEED, .on_event = ignore}, "world.ows");
    const ows_observer player = arrive(world);
    edit(world);
    OK(ows_world_set_recording(world, "walk.csv", &last_error));
    for (int frame = 0; frame <= 10; ++frame) {
        OK(ows_observer_move(world, player, 8 + (3 * frame), 8, 0, &last_error));
        OK(ows_world_update(world, frame / 10.0, &last_error));
    }
    OK(ows_observer_teleport(world, player, 1, 20, 4, 0, &last_error));
    OK(ows_world_update(world, 1.5, &last_error));
    OK(ows_world_flush(world, TIMEOUT_S, NULL, &last_error));
    OK(ows_world_close(world, TIMEOUT_S, &last_error));
}

void write_files(void) {
    write_world("world.ows", 0);
    write_world("slices", 8);
    write_patch();
    ows_pack_discard(start_pack("world.ows", 0));
    play();
}
