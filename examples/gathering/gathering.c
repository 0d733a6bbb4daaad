/* A game with a save. 200 simulated players roam a world of entities, and pick up each one that they come near.
 *
 *     owstream generate entities -o world.ows --cells 64x64
 *     gathering world.ows world.save 2000
 *
 * An entity is either in the world or in one player's score. That holds after a restart, and after a kill too, because
 * the entity's end and the player's record are written in the same frame. */
#include <owstream/entities.h>
#include <owstream/visibility.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    player_count = 200,
    ticks_per_s = 20,
    ticks_per_line = 100,
    sight = 300,
    reach = 30,
    speed = 60,
    most_at_once = 16
};

/* A player's record in the save. */
typedef struct PlayerState {
    double position[2];
    double velocity[2];
    uint64_t score;
} PlayerState;

typedef struct Player {
    char name[24];
    PlayerState state;
    ows_observer observer;
} Player;

typedef struct Server {
    ows_world *world;
    ows_space_info map;
    Player players[player_count];
    ows_error error;
} Server;

static void on_event(void *user, ows_world *world, const ows_event *event) {
    (void)user, (void)world;
    if (event->status != OWS_OK) fprintf(stderr, "%s\n", event->text); /* A damaged chunk, or a full disk. */
}

static double between(double low, double high) { return low + (high - low) * rand() / RAND_MAX; }

/* Puts a player back where the save has them, or a new one anywhere. */
static ows_status join(Server *s, Player *p) {
    const void *saved = NULL;
    uint64_t size = 0;
    const ows_status status = ows_record_read(s->world, p->name, &saved, &size, &s->error);
    if (status != OWS_OK && status != OWS_ERROR_ABSENT) return status;

    if (status == OWS_OK && size == sizeof p->state) {
        memcpy(&p->state, saved, sizeof p->state);
    } else {
        for (int axis = 0; axis < 2; ++axis) {
            p->state.position[axis] = between(s->map.min[axis], s->map.max[axis]);
            p->state.velocity[axis] = between(-speed, speed);
        }
    }
    const ows_observer_desc view = {
        .struct_size = sizeof view, .position = {p->state.position[0], p->state.position[1], 0}, .radius = sight};
    return ows_observer_add(s->world, &view, &p->observer, &s->error);
}

static void walk(PlayerState *state, const ows_space_info *map) {
    for (int axis = 0; axis < 2; ++axis) {
        const double next = state->position[axis] + state->velocity[axis] / ticks_per_s;
        if (next < map->min[axis] || next > map->max[axis])
            state->velocity[axis] = -state->velocity[axis];
        else
            state->position[axis] = next;
    }
}

static ows_status play(Server *s, Player *p) {
    walk(&p->state, &s->map);
    const double x = p->state.position[0], y = p->state.position[1];
    ows_status status = ows_observer_move(s->world, p->observer, x, y, 0, &s->error);

    const ows_query_desc around = {
        .struct_size = sizeof around, .volume = OWS_VOLUME_SPHERE, .center = {x, y, 0}, .radius = reach};
    uint64_t ids[most_at_once];
    uint32_t count = 0;
    if (status == OWS_OK) status = ows_query_entities(s->world, &around, ids, most_at_once, &count, &s->error);
    if (count > most_at_once) count = most_at_once;
    if (status == OWS_OK) status = ows_entity_destroy(s->world, ids, count, &s->error);
    p->state.score += count;

    const ows_write record = {.kind = OWS_WRITE_RECORD, .name = p->name, .data = &p->state, .size = sizeof p->state};
    if (status == OWS_OK) status = ows_world_write(s->world, &record, 1, &s->error);
    return status;
}

static void report(const Server *s, long tick) {
    unsigned long long score = 0;
    for (int i = 0; i < player_count; ++i) score += s->players[i].state.score;
    ows_stats stats = {.struct_size = sizeof stats};
    ows_world_get_stats(s->world, &stats, NULL);
    printf("tick %ld: %u players, score %llu, %llu chunks resident, %llu commits\n", tick, (unsigned)stats.observers,
           score, (unsigned long long)stats.resident_chunks, (unsigned long long)stats.commits);
    fflush(stdout);
}

static ows_status serve(Server *s, long ticks) {
    s->map.struct_size = sizeof s->map;
    ows_status status = ows_space_get_info(s->world, 0, &s->map, &s->error);
    for (int i = 0; status == OWS_OK && i < player_count; ++i) {
        snprintf(s->players[i].name, sizeof s->players[i].name, "player/%d", i);
        status = join(s, &s->players[i]);
    }
    /* All the windows load together, so only the first of these waits is long. */
    for (int i = 0; status == OWS_OK && i < player_count; ++i)
        status = ows_observer_wait(s->world, s->players[i].observer, 30, &s->error);

    for (long tick = 0; status == OWS_OK; ++tick) { /* A real server would sleep until each tick is due. */
        if (tick % ticks_per_line == 0 || tick == ticks) report(s, tick);
        if (tick == ticks) break;
        for (int i = 0; status == OWS_OK && i < player_count; ++i) status = play(s, &s->players[i]);
        if (status == OWS_OK) status = ows_world_update(s->world, (double)tick / ticks_per_s, &s->error);
    }
    return status;
}

int main(int argc, char **argv) {
    char *end = NULL;
    const long ticks = argc == 4 ? strtol(argv[3], &end, 10) : -1;
    if (ticks < 0 || *end != '\0') {
        fputs("usage: server WORLD SAVE TICKS\n", stderr);
        return 2;
    }
    static Server s;
    const ows_world_desc desc = {.struct_size = sizeof desc, .path = argv[1], .save = argv[2], .on_event = on_event};

    ows_status status = ows_world_open(&desc, &s.world, &s.error);
    if (status == OWS_OK) status = serve(&s, ticks);
    if (status == OWS_OK) status = ows_world_close(s.world, 30, &s.error);
    if (status == OWS_OK) return 0;

    /* Closing would save a tick that is half played. Abandoning leaves the save at the end of a whole one. */
    fprintf(stderr, "%s\n", s.error.message);
    ows_world_abandon(s.world, NULL, NULL, NULL);
    return 1;
}
