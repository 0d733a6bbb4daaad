/* usage: client write | read | tour */

#include "client.h"

ows_error last_error;

void check(int holds, const char *what, const char *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: %s\nThe last error: %s\n", file, line, what, last_error.message);
    _Exit(1);
}

uint64_t note_of(int x, int y, char *text) {
    const char *format = "Cell %d, %d is meadow with a path through it, where a traveller may find %d stones, %d trees "
                         "and water that is fit to drink.";
    return (uint64_t)snprintf(text, NOTE_BYTES, format, x, y, x * x, (x * y) + 99);
}

void heights_of(int x, int y, uint16_t *heights) {
    for (int i = 0; i < HEIGHT_SAMPLES; ++i) {
        const int east = (x * SIDE) + (i % 17), north = (y * SIDE) + (i / 17);
        heights[i] = (uint16_t)((3 * east * east) + (north * north) + (7 * east * north));
    }
}

int32_t tile_of(int x, int y) { return (x * 37) + y; }

ows_entity thing_of(uint64_t id) {
    static const char *const needs[] = {"tree"};
    return (ows_entity){.id = id,
                        .cell = key_of(THINGS, 0, 0),
                        .position = {(double)id + 0.1, 2.5, -7},
                        .bounds_min = {-0.25F, -0.5F, 0},
                        .bounds_max = {0.25F, 0.5F, 3},
                        .type = "oak",
                        .assets = needs,
                        .asset_count = 1,
                        .data = "rings",
                        .size = 5};
}

ows_key key_of(int layer, int x, int y) { return (ows_key){.x = x, .y = y, .layer = (uint8_t)layer}; }

int is_text(const void *data, uint64_t size, const char *text) {
    return size == strlen(text) && memcmp(data, text, (size_t)size) == 0;
}

/* What it made was kept, so that `user` tells a chunk of the save from a new one. */
static ows_status grow(void *user, ows_scope *scope, const ows_key *key, uint64_t seed) {
    const ows_write write = {.key = *key, .data = user, .size = strlen(user)};
    CHECK(seed == SEED);
    const ows_status wanted = ows_scope_check(scope, NULL);
    return wanted == OWS_OK ? ows_scope_write(scope, &write, 1, NULL) : wanted;
}

ows_world *open_game(ows_world_desc desc, const char *pack) {
    const char *const patches[] = {"patch.ows"};
    desc.struct_size = sizeof desc;
    desc.path = pack;
    desc.patches = patches;
    desc.patch_count = 1;
    ows_world *world = NULL;
    OK(ows_world_open(&desc, &world, &last_error));

    const ows_tile_layer_desc walls = {
        .struct_size = sizeof walls, .name = "walls", .chunk_tiles = {8, 8}, .tile_size = {2, 2, 0}};
    const ows_entity_layer_desc drops = {.struct_size = sizeof drops, .name = "drops", .cell_size = {SIDE, SIDE, 0}};
    const ows_layer_desc wild = {.struct_size = sizeof wild, .name = "wild", .cell_size = {256, 256, 0}};
    const ows_generator_desc generator = {.struct_size = sizeof generator,
                                          .layer = WILD,
                                          .generate = grow,
                                          .user = desc.seed != 0 ? "first growth" : "second growth",
                                          .version = 3,
                                          .flags = OWS_GENERATOR_KEEP};
    uint32_t layer = 0;
    OK(ows_tile_layer_add(world, &walls, NULL, &last_error));
    OK(ows_entity_layer_add(world, &drops, NULL, &last_error));
    OK(ows_layer_add(world, &wild, &layer, &last_error));
    CHECK(layer == WILD);
    OK(ows_generator_add(world, &generator, &last_error));
    return world;
}

ows_observer arrive(ows_world *world) {
    const ows_observer_desc desc = {
        .struct_size = sizeof desc, .position = {8, 8, 0}, .radius = 36, .shape = OWS_SHAPE_BOX};
    ows_observer observer = 0;
    ows_status status = ows_observer_add(world, &desc, &observer, &last_error);
    if (status == OWS_OK) status = ows_observer_wait(world, observer, TIMEOUT_S, &last_error);
    for (; status == OWS_POLL_FIRST; status = ows_observer_wait(world, observer, TIMEOUT_S, &last_error)) {
        ows_event events[16];
        uint32_t count = 0;
        OK(ows_world_poll(world, events, 16, &count, &last_error));
    }
    OK(status);
    return observer;
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    CHECK(strncmp(ows_version(), "0.", 2) != 0 && ows_status_text(OWS_ERROR_ABSENT)[0] != '\0');
    if (strcmp(argv[1], "write") == 0) {
        write_files();
    } else if (strcmp(argv[1], "read") == 0) {
        read_files();
    } else {
        CHECK(strcmp(argv[1], "tour") == 0);
        tour();
    }
    return 0;
}
