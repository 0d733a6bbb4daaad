/* For the Linux archives. The static C++ runtime's std::random_device calls arc4random, which alone would make them
   need glibc 2.36, and so shut out Ubuntu 22.04. */

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/random.h>

__attribute__((visibility("hidden"))) uint32_t arc4random(void) {
    uint32_t value = 0;
    while (getrandom(&value, sizeof value, 0) != (ssize_t)sizeof value)
        if (errno != EINTR) abort(); /* As glibc's does. */
    return value;
}
