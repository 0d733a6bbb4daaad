/* Stands for a game's own zstd, SQLite and the like, of versions that owstream could not use. */
#include <stdlib.h>

#define OWN(name)                                                                                                      \
    void name(void) { abort(); }

OWN(ZSTD_createCCtx)
OWN(ZSTD_createDCtx)
OWN(ZSTD_isError)
OWN(XXH3_64bits)
OWN(XXH3_64bits_withSeed)
OWN(sqlite3_open_v2)
OWN(sqlite3_step)
OWN(curl_easy_init)
OWN(SSL_new)
