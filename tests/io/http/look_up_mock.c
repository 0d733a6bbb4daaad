/* Preloaded, it stands in for the resolver, so that no name is ever looked up. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <netdb.h>
#include <unistd.h>

/* Every name is 127.0.0.1. A look-up that starts while the file "look-ups-hang" exists never ends. */
int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints, struct addrinfo **found) {
    int (*real)(const char *, const char *, const struct addrinfo *, struct addrinfo **) =
        dlsym(RTLD_NEXT, "getaddrinfo");
    struct addrinfo numeric = *hints;
    (void)name;
    if (access("look-ups-hang", F_OK) == 0) {
        for (;;) pause();
    }
    numeric.ai_flags = AI_NUMERICHOST;
    return real("127.0.0.1", service, &numeric, found);
}
