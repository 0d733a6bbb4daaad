#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace ows::io::http {

// An http or https URL in parts. The login and the query are credentials: only `shown` may reach a message.
struct Url {
    std::string scheme;
    std::string host; // With the port, unless that is the usual one.
    std::string path;
    std::string query; // With its "?", and byte for byte as given, since a signature covers it.
    std::string user;
    std::string password;

    [[nodiscard]] static std::optional<Url> parse(const std::string &text);

    [[nodiscard]] std::string origin() const { return scheme + "://" + host; }
    [[nodiscard]] std::string shown() const { return origin() + path; }
    [[nodiscard]] std::string sent() const { return shown() + query; }

    [[nodiscard]] Url beside(const std::string &name) const;
    [[nodiscard]] Url inside(const std::string &name) const;

    // A hash that stays the same when the URL is signed anew.
    [[nodiscard]] std::uint64_t identity() const;
};

[[nodiscard]] std::string in_lower_case(std::string text);

} // namespace ows::io::http
