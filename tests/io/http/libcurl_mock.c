/* Loaded under libcurl's name, it makes the real one treat a hanging look-up as the versions that MOCK_LIBCURL names
 * do. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { easy_quick_exit = 322, multi_quick_exit = 21, unknown_option = 48 };

static int multi_exits_quickly;

static int acts_as(const char *versions) { return strcmp(getenv("MOCK_LIBCURL"), versions) == 0; }

static int pass_on(const char *function, void *handle, int option, va_list rest) {
    int (*real)(void *, int, ...) = dlsym(RTLD_NEXT, function);
    return real(handle, option, va_arg(rest, void *));
}

int curl_multi_setopt(void *multi, int option, ...) {
    va_list rest;
    va_start(rest, option);
    const int result = pass_on("curl_multi_setopt", multi, option, rest);
    va_end(rest);
    if (option == multi_quick_exit) multi_exits_quickly = 1;
    return result;
}

int curl_easy_setopt(void *easy, int option, ...) {
    if (option == easy_quick_exit && acts_as("before 7.87")) return unknown_option;
    /* From 8.20 the multi handle owns the look-ups, and only its own option counts. */
    if (option == easy_quick_exit && acts_as("from 8.20") && !multi_exits_quickly) return 0;
    va_list rest;
    va_start(rest, option);
    const int result = pass_on("curl_easy_setopt", easy, option, rest);
    va_end(rest);
    return result;
}
