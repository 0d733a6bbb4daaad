/*
 * Takes turns on one save with its builds for other platforms. A turn writes a chunk, an entity and a record in one
 * frame.
 *
 * usage: traveller WORLD SAVE TURNS [SLOT]
 *
 * It checks every earlier turn, prints how many there were, and then prints the new count after each flush.
 * With SLOT it ends with a snapshot. WORLD is generated terrain, of 2 by 2 cells or more.
 */
#include <owstream/entities.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>
#endif

static const char *const record_name = "turns \xe2\x86\xbb";
static ows_error error;

static void expect(int holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "%s\n", what);
    exit(1);
}

static void check(ows_status status) {
    if (status == OWS_ERROR_LOCKED) puts("locked");
    expect(status == OWS_OK, error.message);
}

static void report(int32_t turns) {
    printf("%d\n", (int)turns);
    fflush(stdout);
}

enum { chunk_bytes = 33 * 33 * 2, markers_in_a_row = 1024 };
static const ows_entity_layer_desc markers = {
    .struct_size = sizeof markers, .name = "markers", .cell_size = {1.0 / 16, 1.0 / 16, 0}};

/* Far from the authored cells, and on both sides of zero. */
static ows_key chunk_of(int32_t turn) { return (ows_key){.x = -1000 - turn, .y = 1000 + turn}; }

/* Each is alone in its cell, and on the map. */
static ows_entity marker_of(const int32_t *turn, uint32_t layer) {
    const ows_key cell = {.x = *turn % markers_in_a_row, .y = *turn / markers_in_a_row, .layer = (uint8_t)layer};
    return (ows_entity){
        .cell = cell,
        .position = {(cell.x + 0.125) * markers.cell_size[0], (cell.y + 0.75) * markers.cell_size[1], 0},
        .type = "marker",
        .data = turn,
        .size = 4};
}

static void check_turn(ows_world *world, int32_t turn, uint32_t layer) {
    const ows_entity expected = marker_of(&turn, layer);
    const ows_entity *found = NULL;
    uint32_t count = 0;
    check(ows_entity_read_cell(world, &expected.cell, &found, &count, &error));
    expect(count == 1 && found->size == 4 && memcmp(found->data, &turn, 4) == 0, "An entity was lost.");
    expect(found->position[0] == expected.position[0] && found->position[1] == expected.position[1], "It moved.");

    const ows_key key = chunk_of(turn);
    const void *data = NULL;
    uint64_t size = 0;
    check(ows_chunk_read(world, &key, &data, &size, &error));
    expect(size == chunk_bytes && memcmp(data, &turn, 4) == 0, "A chunk was lost.");
}

static void take_turn(ows_world *world, int32_t turn, uint32_t layer) {
    const int32_t turns = turn + 1;
    unsigned char chunk[chunk_bytes] = {0};
    memcpy(chunk, &turn, 4);
    const ows_write writes[] = {
        {.kind = OWS_WRITE_CHUNK, .key = chunk_of(turn), .data = chunk, .size = sizeof chunk},
        {.kind = OWS_WRITE_RECORD, .name = record_name, .data = &turns, .size = 4},
    };
    const ows_entity marker = marker_of(&turn, layer);
    uint64_t id = 0;
    check(ows_world_write(world, writes, 2, &error));
    check(ows_entity_spawn(world, &marker, 1, &id, &error));
    check(ows_world_flush(world, 30, NULL, &error));
    check(ows_world_update(world, turn, &error));
    report(turns);
}

static void ignore_event(void *user, ows_world *world, const ows_event *event) { (void)user, (void)world, (void)event; }

static int travel(int argc, char **argv) {
    expect(argc == 4 || argc == 5, "usage: traveller WORLD SAVE TURNS [SLOT]");
    const ows_world_desc desc = {
        .struct_size = sizeof desc, .path = argv[1], .save = argv[2], .on_event = ignore_event};
    ows_world *world = NULL;
    uint32_t layer = 0;
    check(ows_world_open(&desc, &world, &error));
    check(ows_entity_layer_add(world, &markers, &layer, &error));

    int32_t turns = 0;
    const void *data = NULL;
    uint64_t size = 0;
    if (ows_record_read(world, record_name, &data, &size, NULL) == OWS_OK && size == 4) memcpy(&turns, data, 4);
    for (int32_t turn = 0; turn < turns; ++turn) check_turn(world, turn, layer);
    report(turns);

    for (long left = strtol(argv[3], NULL, 10); left > 0; --left) take_turn(world, turns++, layer);
    if (argc == 5) check(ows_world_snapshot(world, argv[4], 30, NULL, &error));
    check(ows_world_close(world, 30, &error));
    return 0;
}

#ifdef _WIN32
int wmain(int argc, wchar_t **wide) {
    static char texts[5][4096];
    char *argv[5];
    for (int at = 0; at < argc && at < 5; ++at) {
        argv[at] = texts[at];
        WideCharToMultiByte(CP_UTF8, 0, wide[at], -1, texts[at], sizeof texts[at], NULL, NULL);
    }
    return travel(argc, argv);
}
#else
int main(int argc, char **argv) { return travel(argc, argv); }
#endif
