/* Walks the "x y" lines of standard input, waits at each, and prints every load and evict with a sum of its bytes. */
#include <math.h>
#include <owstream/owstream.h>
#include <stdio.h>
#include <stdlib.h>

static void print_event(void *user, ows_world *world, const ows_event *event) {
    (void)world;
    const unsigned char *bytes = event->data;
    unsigned long long sum = 0;
    for (uint64_t i = 0; i < event->size; ++i) sum += (i + 1) * bytes[i];
    printf("%d %u %d %d %d %llu\n", *(const int *)user, event->kind, event->key.x, event->key.y, event->key.z, sum);
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    int step = 0;
    const ows_world_desc desc = {.struct_size = sizeof desc,
                                 .path = argv[1],
                                 .on_event = print_event,
                                 .user = &step,
                                 .frame_budget_s = INFINITY,
                                 .hysteresis_cells = OWS_NONE,
                                 .hysteresis_s = OWS_NONE,
                                 .lookahead_s = OWS_NONE};
    const ows_observer_desc view = {.struct_size = sizeof view, .radius = strtod(argv[2], NULL)};
    ows_world *world = NULL;
    ows_observer walker = 0;
    ows_error error;

    ows_status status = ows_world_open(&desc, &world, &error);
    if (status == OWS_OK) status = ows_observer_add(world, &view, &walker, &error);
    for (double x = 0, y = 0; status == OWS_OK && scanf("%lf %lf", &x, &y) == 2; ++step) {
        status = ows_observer_move(world, walker, x, y, 0, &error);
        if (status == OWS_OK) status = ows_observer_wait(world, walker, 30, &error);
        if (status == OWS_OK) status = ows_world_update(world, step, &error);
    }
    if (status == OWS_OK) status = ows_world_close(world, 30, &error);
    if (status != OWS_OK) fprintf(stderr, "%s\n", error.message);
    return status != OWS_OK;
}
