#pragma once

// What a response means, as RFC 9110 has it.

#include "format/header.hpp"
#include "io/http/answer.hpp"

#include <map>

namespace ows::io::http {

struct Response {
    long status = 0;
    std::map<std::string, std::string> fields; // By their names in lower case.
    format::Bytes body;
    bool was_cut_off = false; // The server had more to send than was asked for.
    double retry_after_s = 0;

    // Whether `answer_of` looks at a field of that name.
    [[nodiscard]] static bool needs_field(std::string_view name) noexcept;
    // Empty if there is none.
    [[nodiscard]] std::string field(const char *name) const;
};

// Its bytes may be only the start of the range.
[[nodiscard]] Answer answer_of(const Request &request, Response response);

// The answer when a proxy refuses with 407.
[[nodiscard]] Answer proxy_wants_login();

// Empty unless `start` begins with the sound header of a pack or a slice.
[[nodiscard]] std::optional<format::Header> sound_header(format::ByteView start);

} // namespace ows::io::http
