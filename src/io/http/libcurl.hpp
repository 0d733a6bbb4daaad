#pragma once

#include <curl/curl.h>

// The functions that are used, without their prefix.
#define OWS_LIBCURL_FUNCTIONS(EACH)                                                                                    \
    EACH(easy_cleanup)                                                                                                 \
    EACH(easy_getinfo)                                                                                                 \
    EACH(easy_init)                                                                                                    \
    EACH(easy_setopt)                                                                                                  \
    EACH(easy_strerror)                                                                                                \
    EACH(free)                                                                                                         \
    EACH(getdate)                                                                                                      \
    EACH(global_init)                                                                                                  \
    EACH(multi_add_handle)                                                                                             \
    EACH(multi_cleanup)                                                                                                \
    EACH(multi_info_read)                                                                                              \
    EACH(multi_init)                                                                                                   \
    EACH(multi_perform)                                                                                                \
    EACH(multi_poll)                                                                                                   \
    EACH(multi_remove_handle)                                                                                          \
    EACH(multi_setopt)                                                                                                 \
    EACH(multi_wakeup)                                                                                                 \
    EACH(share_cleanup)                                                                                                \
    EACH(share_init)                                                                                                   \
    EACH(share_setopt) EACH(slist_append) EACH(slist_free_all) EACH(url) EACH(url_cleanup) EACH(url_get) EACH(url_set)

namespace ows::io::http {

struct Libcurl {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is the member's name.
#define OWS_MEMBER(name) decltype(&curl_##name) name;
    OWS_LIBCURL_FUNCTIONS(OWS_MEMBER)
#undef OWS_MEMBER
};

// CURLOPT_QUICK_EXIT of 7.87 and CURLMOPT_QUICK_EXIT of 8.20. They go by number, since the libcurl that is loaded may
// be newer than its headers were. An older one refuses them.
constexpr auto easy_quick_exit = static_cast<CURLoption>(CURLOPTTYPE_LONG + 322);
constexpr auto multi_quick_exit = static_cast<CURLMoption>(CURLOPTTYPE_LONG + 21);

// Only the first call can throw, if this machine has no libcurl. For any thread.
const Libcurl &libcurl();

} // namespace ows::io::http
