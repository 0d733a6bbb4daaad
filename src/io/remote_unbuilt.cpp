// Stands in for the HTTP client in a build without libcurl.

#include "io/remote.hpp"

#include "base/error.hpp"

namespace ows::io {

std::unique_ptr<Remote> make_remote(const HttpSettings &) {
    throw Error(OWS_ERROR_UNSUPPORTED, "This build of owstream cannot open a URL. Build it with -Dhttp=enabled.");
}

} // namespace ows::io
