/* A program written for owstream 1.0.0. It calls every function of that release, and is never changed. */
#ifndef CLIENT_H
#define CLIENT_H

#include <owstream/generators.h>
#include <owstream/regions.h>
#include <owstream/visibility.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The pack's layers, and then those that the game adds. */
#define NOTES 0
#define HEIGHTS 1
#define GROUND 2
#define THINGS 3
#define WALLS 4
#define DROPS 5
#define WILD 6

#define SIDE 16
#define HEIGHT_SAMPLES (17 * 17)
#define NOTE_BYTES 160
#define SEED 42
#define TIMEOUT_S 120

extern ows_error last_error;

void check(int holds, const char *what, const char *file, int line);
#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == OWS_OK)

/* What the generated world holds. */
uint64_t note_of(int x, int y, char *text);
void heights_of(int x, int y, uint16_t *heights);
int32_t tile_of(int x, int y);
ows_entity thing_of(uint64_t id);

ows_key key_of(int layer, int x, int y);
int is_text(const void *data, uint64_t size, const char *text);
/* Opens `pack` under the patch, with the game's own layers. The rest of `desc` is the caller's. */
ows_world *open_game(ows_world_desc desc, const char *pack);
ows_observer arrive(ows_world *world);

/* All files are in the working folder. */
void write_files(void);
void read_files(void);
void tour(void);

#endif
