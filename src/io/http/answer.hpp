#pragma once

// What is asked of a server, and what comes of it.

#include "format/bytes.hpp"
#include "io/http/url.hpp"

namespace ows::io::http {

// The size of a file whose server has not told it.
constexpr std::uint64_t unknown_size = UINT64_MAX;

// How a server tells the versions of a file apart. Both are empty if it does not.
struct Validator {
    std::string etag;
    std::string modified;

    [[nodiscard]] bool empty() const noexcept { return etag.empty() && modified.empty(); }
    [[nodiscard]] bool is_strong() const noexcept { return !etag.empty() && !etag.starts_with("W/"); }
    // A strong ETag stands for the bytes by itself, whatever the date beside it (RFC 9110, 8.8.1).
    [[nodiscard]] bool matches(const Validator &other) const noexcept {
        return etag == other.etag && (is_strong() || modified == other.modified);
    }
};

// A URL to ask, which may be one that a redirect has given.
struct Place {
    Url url;
    bool credentials = true; // Whether the host's headers and the URL's login go there.

    [[nodiscard]] bool is_same_as(const Place &other) const { return url.sent() == other.url.sent(); }
};

struct Request {
    Place place;
    std::uint64_t offset = 0;
    std::uint64_t size = 0; // With 0 it asks for no range, but whether the file is still `held`.
    double timeout_s = 0;
    double patience_s = 0; // It is tried again for this long after its first failure.
    double delay_s = 0;    // Before its first try.
    bool interruptible = true;
    bool distrusts_caches = false; // Caches on the way are asked not to answer for the server.
    bool enters_folders = false;   // A redirect to a folder stands for the index in that folder.
    Validator held{};
};

enum class Outcome : std::uint8_t {
    bytes,
    unchanged,
    changed,
    redirected,
    absent,
    denied,
    no_ranges,
    unreachable, // Worth another try.
    untrusted,
    intercepted, // A proxy or a network's login page has answered, or the URL is that of a web page.
    failed,
    cancelled,
};

struct Answer {
    Outcome outcome = Outcome::failed;
    std::string cause{};          // Of a failure: the end of a sentence, with nothing in it that the server wrote.
    format::Bytes body{};         // From Transfers, it is shorter than asked only at the end of the file.
    std::uint64_t file_bytes = 0; // May be `unknown_size`.
    Validator validator{};
    // Servers make validators from a time in whole seconds, so one for a file that was written this second may be
    // given to the next version too.
    bool validator_is_firm = false;
    Place place{};                 // Where it came from, after any redirects.
    std::optional<Url> location{}; // Of a redirect, if that is to the web.
    double retry_after_s = 0;
    int most_retries = 0;            // How often a refusal of ranges is worth trying again.
    bool spoils_connections = false; // The connections to that server, or its address, may be dead or another's.
    bool took_one_trip = false;
};

} // namespace ows::io::http
