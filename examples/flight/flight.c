/* A flight over terrain, with levels of detail out to the horizon.
 *
 *     owstream generate terrain -o hills.ows --cells 256x256
 *     flight hills.ows
 *
 * Workers turn each chunk into a mesh. Each frame a query gives the meshes in the camera's view, and once a second the
 * program prints what a renderer would draw. */
#include <owstream/visibility.h>
#include <stdio.h>
#include <stdlib.h>

/* `owstream generate terrain` gives a cell 33 by 33 heights of 16 bits, and its edges are its neighbours' too. */
enum { side = 33, cell_size = side - 1 };
enum { fps = 60, frame_count = 600, radius = 64, lod_count = 5, altitude = 40, most_in_view = 1024 };
static const float height_unit = 1.0F / 256;

typedef struct Mesh {
    float heights[side][side];
} Mesh;

typedef struct Flight {
    ows_world *world;
    ows_observer plane;
    double position[3];
    int shown;
    ows_error error;
} Flight;

/* On a worker. */
static void *build_mesh(void *user, const ows_key *key, const void *data, uint64_t size) {
    (void)user, (void)key;
    const uint16_t *samples = data;
    Mesh *built = size == sizeof(uint16_t) * side * side ? malloc(sizeof *built) : NULL;
    for (int i = 0; built && i < side * side; ++i) built->heights[i / side][i % side] = (float)samples[i] * height_unit;
    return built;
}

static void free_mesh(void *user, const ows_key *key, void *prepared) {
    (void)user, (void)key;
    free(prepared);
}

static void on_event(void *user, ows_world *world, const ows_event *event) {
    (void)world;
    Flight *f = user;
    /* An engine with a scene graph adds the mesh to it here, and takes it out. */
    if (event->kind == OWS_EVENT_SHOW && event->prepared) ++f->shown;
    if (event->kind == OWS_EVENT_HIDE && event->prepared) --f->shown;
    if (event->kind == OWS_EVENT_FAIL) fprintf(stderr, "%s\n", event->text);
}

/* The height under the plane, from whichever level is shown there. It stays as it is if there is no mesh. */
static ows_status find_ground(Flight *f, double *height, ows_key *key) {
    const double x = f->position[0], y = f->position[1];
    const ows_query_desc below = {.struct_size = sizeof below, .volume = OWS_VOLUME_SPHERE, .center = {x, y, 0}};
    uint32_t count = 0;
    ows_status status = ows_query_chunks(f->world, &below, key, 1, &count, &f->error);
    if (status != OWS_OK || count == 0) return status;

    ows_chunk_info chunk = {.struct_size = sizeof chunk};
    status = ows_chunk_get_info(f->world, key, &chunk, &f->error);
    const Mesh *ground = chunk.prepared;
    const int step = 1 << key->lod;
    if (ground) *height = ground->heights[(int)y / step - key->y * cell_size][(int)x / step - key->x * cell_size];
    return status;
}

/* Counts the chunks in view at each level. The camera looks along x, with z up and 90 degrees of view. */
static ows_status look(Flight *f, int in_view[lod_count]) {
    /* OpenGL's layout, relative to the camera, from 1 unit away to infinity. */
    static const float view_projection[16] = {0, 0, 1, 1, -1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -2, 0};
    ows_query_desc view = {.struct_size = sizeof view, .unsliced_max = 65535.0 * height_unit};
    ows_key keys[most_in_view];
    uint32_t count = 0;

    ows_status status = ows_frustum_from_matrix(view_projection, 0, f->position, view.planes, &f->error);
    if (status == OWS_OK) status = ows_observer_set_view(f->world, f->plane, view.planes, &f->error);
    if (status == OWS_OK) status = ows_query_chunks(f->world, &view, keys, most_in_view, &count, &f->error);
    for (uint32_t i = 0; i < count && i < most_in_view; ++i) ++in_view[keys[i].lod];
    return status;
}

static ows_status fly(Flight *f) {
    ows_space_info map = {.struct_size = sizeof map};
    ows_status status = ows_space_get_info(f->world, 0, &map, &f->error);
    f->position[1] = (map.min[1] + map.max[1]) / 2 + 0.5;

    const ows_observer_desc view = {
        .struct_size = sizeof view, .position = {0, f->position[1], 0}, .radius = radius, .lod_count = lod_count};
    if (status == OWS_OK) status = ows_observer_add(f->world, &view, &f->plane, &f->error);
    if (status == OWS_OK) status = ows_observer_wait(f->world, f->plane, 30, &f->error);

    double ground = 0;
    for (int frame = 0; status == OWS_OK && frame < frame_count; ++frame) {
        f->position[0] = 0.5 + (map.max[0] - 1) * frame / frame_count;
        status = ows_observer_move(f->world, f->plane, f->position[0], f->position[1], f->position[2], &f->error);
        if (status == OWS_OK) status = ows_world_update(f->world, (double)frame / fps, &f->error);
        /* In place of drawing and waiting for the display, which is when a game's workers do their reading. */
        if (status == OWS_OK) status = ows_world_run_jobs(f->world, 0, NULL, &f->error);

        ows_key below = {0};
        int in_view[lod_count] = {0};
        if (status == OWS_OK) status = find_ground(f, &ground, &below);
        f->position[2] = ground + altitude;
        if (status == OWS_OK) status = look(f, in_view);
        if (status != OWS_OK || frame % fps != 0) continue;

        printf("at %.3f,%.3f ground %.3f (level %d), %d shown, in view by level:", f->position[0], f->position[1],
               ground, below.lod, f->shown);
        for (int lod = 0; lod < lod_count; ++lod) printf(" %d", in_view[lod]);
        putchar('\n');
    }
    return status;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: flight WORLD\n", stderr);
        return 2;
    }
    Flight f = {0};
    const ows_world_desc desc = {.struct_size = sizeof desc,
                                 .path = argv[1],
                                 .budget_bytes = 8 << 20,
                                 .on_event = on_event,
                                 .user = &f,
                                 .prepare = build_mesh,
                                 .dispose = free_mesh};

    ows_status status = ows_world_open(&desc, &f.world, &f.error);
    if (status == OWS_OK) status = fly(&f);
    if (ows_world_close(f.world, 30, status == OWS_OK ? &f.error : NULL) != OWS_OK || status != OWS_OK) {
        fprintf(stderr, "%s\n", f.error.message);
        return 1;
    }
    printf("landed, %d shown\n", f.shown);
    return 0;
}
