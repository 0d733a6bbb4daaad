#pragma once

// What is asked of a server, and what comes of it.

#include "format/bytes.hpp"
#include "io/http/url.hpp"

namespace ows::io::http {

// How a server tells the versions of a file apart. Both are empty if it does not.
struct Validator {
    std::string etag;
    std::string modified;

    [[nodiscard]] bool empty() const noexcept { return etag.empty() && modified.empty(); }
    bool operator==(const Validator &) const = default;
};

struct Request {
    Url url;
    std::uint64_t offset = 0;
    std::uint64_t size = 0; // With 0 it asks for no range, but whether the file is still `held`.
    double timeout_s = 0;
    double patience_s = 0; // It is tried again for this long after its first failure.
    bool interruptible = true;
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
    failed,
    cancelled,
};

struct Answer {
    Outcome outcome = Outcome::failed;
    std::string cause{};  // Of a failure: the end of a sentence, with nothing in it that the server wrote.
    format::Bytes body{}; // Shorter than asked only at the end of the file.
    std::uint64_t file_bytes = 0;
    Validator validator{};
    // Servers make validators from a time in whole seconds, so one for a file that was written this second may be
    // given to the next version too.
    bool validator_is_firm = false;
    double retry_after_s = 0;
    bool took_one_trip = false;
};

} // namespace ows::io::http
