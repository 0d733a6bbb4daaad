#include <owstream/owstream.h>
#include <stdio.h>

static void on_event(void *user, ows_world *world, const ows_event *event) {
    (void)user, (void)world;
    const ows_key key = event->key;
    if (event->kind == OWS_EVENT_LOAD) printf("load %d,%d,%d: %u bytes\n", key.x, key.y, key.z, (unsigned)event->size);
    if (event->kind == OWS_EVENT_EVICT) printf("evict %d,%d,%d\n", key.x, key.y, key.z);
    if (event->kind == OWS_EVENT_FAIL) fprintf(stderr, "%s\n", event->text);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: minimal WORLD\n", stderr);
        return 2;
    }
    const ows_world_desc desc = {.struct_size = sizeof desc, .path = argv[1], .on_event = on_event};
    const ows_observer_desc view = {.struct_size = sizeof view, .position = {0, 0, 0}, .radius = 200};
    ows_world *world = NULL;
    ows_observer player = 0;
    ows_error error;

    ows_status status = ows_world_open(&desc, &world, &error);
    if (status == OWS_OK) status = ows_observer_add(world, &view, &player, &error);
    if (status == OWS_OK) status = ows_observer_wait(world, player, 10, &error); /* The loading screen. */

    for (int frame = 0; status == OWS_OK && frame < 600; ++frame) { /* Your game's loop. */
        const double time_s = frame / 60.0;
        status = ows_observer_move(world, player, 30 * time_s, 0, 0, &error);
        if (status == OWS_OK) status = ows_world_update(world, time_s, &error);
    }

    if (ows_world_close(world, 30, status == OWS_OK ? &error : NULL) == OWS_OK && status == OWS_OK) return 0;
    fprintf(stderr, "%s\n", error.message);
    return 1;
}
