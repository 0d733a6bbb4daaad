/* Opens a world, walks 400 cells with a 7 x 7 window, and prints the milliseconds to open and the peak resident KiB. */
#define _POSIX_C_SOURCE 199309L
#include <owstream/owstream.h>

#include <stdio.h>
#include <time.h>

static void ignore_event(void *user, ows_world *world, const ows_event *event) { (void)user, (void)world, (void)event; }

static double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return ((double)now.tv_sec * 1e3) + ((double)now.tv_nsec / 1e6);
}

static long peak_resident_kib(void) {
    char line[256];
    long kib = -1;
    FILE *status = fopen("/proc/self/status", "r");
    if (status == NULL) return -1;
    while (fgets(line, sizeof line, status) != NULL && sscanf(line, "VmHWM: %ld", &kib) != 1) {
    }
    fclose(status);
    return kib;
}

int main(int argc, char **argv) {
    ows_world_desc desc = {.struct_size = sizeof desc, .path = argv[argc - 1], .on_event = ignore_event};
    ows_observer_desc eye = {
        .struct_size = sizeof eye, .position = {300.5, 300.5}, .radius = 3, .shape = OWS_SHAPE_BOX};
    ows_world *world = NULL;
    ows_observer observer = 0;
    const double start_ms = now_ms();
    if (ows_world_open(&desc, &world, NULL) != OWS_OK) return 1;
    const double open_ms = now_ms() - start_ms;
    if (ows_observer_add(world, &eye, &observer, NULL) != OWS_OK) return 1;
    for (int step = 0; step < 400; ++step) {
        ows_observer_move(world, observer, 300.5 + step, 300.5 + (step / 2.0), 0, NULL);
        ows_world_update(world, step, NULL);
        if (ows_observer_wait(world, observer, 30, NULL) != OWS_OK) return 1;
    }
    printf("%f %ld\n", open_ms, peak_resident_kib());
    return ows_world_close(world, 30, NULL);
}
