// The system's libcurl brings some thirty libraries with it, so it is loaded only for a world that has a URL.

#include "io/http/libcurl.hpp"

#include "base/error.hpp"

#include <dlfcn.h>

namespace ows::io::http {
namespace {

void *find_in_libcurl(void *library, const char *name) {
    if (void *function = dlsym(library, name)) return function;
    throw Error(OWS_ERROR_UNSUPPORTED,
                std::string("This machine's libcurl has no ") + name + ". Install version 7.71 or newer.");
}

Libcurl load_libcurl() {
    for (const char *file : {"libcurl.so.4", "libcurl-gnutls.so.4", "libcurl-nss.so.4"}) {
        void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
        if (library == nullptr) continue;
#define OWS_FIND(name) reinterpret_cast<decltype(Libcurl::name)>(find_in_libcurl(library, "curl_" #name)),
        return {OWS_LIBCURL_FUNCTIONS(OWS_FIND)};
#undef OWS_FIND
    }
    throw Error(OWS_ERROR_UNSUPPORTED, "A URL needs libcurl.so.4, which this machine lacks. Install libcurl.");
}

} // namespace

const Libcurl &libcurl() {
    static const Libcurl loaded = load_libcurl();
    return loaded;
}

} // namespace ows::io::http
