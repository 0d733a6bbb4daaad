#include "io/http/libcurl.hpp"

namespace ows::io::http {

const Libcurl &libcurl() {
#define OWS_ADDRESS(name) &curl_##name,
    static const Libcurl linked{OWS_LIBCURL_FUNCTIONS(OWS_ADDRESS)};
#undef OWS_ADDRESS
    return linked;
}

} // namespace ows::io::http
