#include "store/http/libcurl.hpp"

namespace ows::store::http {

const Libcurl &libcurl() {
#define OWS_ADDRESS(name) &curl_##name,
    static const Libcurl linked{OWS_LIBCURL_FUNCTIONS(OWS_ADDRESS)};
#undef OWS_ADDRESS
    return linked;
}

} // namespace ows::store::http
