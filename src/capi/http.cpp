// Reads ows_http_desc. No message repeats a header, which may be a credential.

#include "capi/world.hpp"

namespace ows::capi {
namespace {

constexpr std::uint32_t most_headers = 256;
constexpr std::size_t most_header_bytes = 65536;
constexpr std::uint64_t fewest_cache_bytes = 64U << 10U;

std::string read_http_header(const char *text, std::uint32_t index) {
    const std::string_view header = &non_null(text, "A header");
    const auto refuse = [index](const char *why) {
        throw Error(OWS_ERROR_ARGUMENT, "HTTP header " + std::to_string(index + 1) + " " + why);
    };
    std::string name(header.substr(0, header.find(':')));
    const auto is_control = [](unsigned char letter) { return (letter < ' ' && letter != '\t') || letter == 0x7F; };
    const auto is_visible = [](unsigned char letter) { return letter > ' ' && letter < 0x7F; };
    if (name.empty() || name.size() == header.size() || !std::ranges::all_of(name, is_visible) ||
        std::ranges::any_of(header, is_control)) {
        refuse("must be \"Name: value\", on one line.");
    }
    if (header.size() > most_header_bytes) refuse("is longer than 64 KiB.");
    for (char &letter : name) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    if (name == "range" || name == "accept-encoding" || name.starts_with("if-")) {
        refuse("is one that the library sets itself: Range, Accept-Encoding, or one that starts with If-.");
    }
    return std::string(header);
}

} // namespace

void read_http_settings(const ows_http_desc *given, world::Settings &settings) {
    if (given == nullptr) return;
    const ows_http_desc desc = read_struct(given, "ows_http_desc");
    io::HttpSettings &http = settings.http;
    require(desc.header_count <= most_headers, "A world has at most 256 HTTP headers.");
    for (const char *header : read_array(desc.headers, desc.header_count, "headers"))
        http.headers.push_back(read_http_header(header, static_cast<std::uint32_t>(http.headers.size())));
    require((desc.cache == nullptr || *desc.cache != '\0') && (desc.ca_file == nullptr || *desc.ca_file != '\0'),
            "cache and ca_file must be paths, or null.");
    if (desc.cache != nullptr) http.cache = desc.cache;
    if (desc.ca_file != nullptr) http.ca_file = desc.ca_file;
    if (desc.cache_bytes != 0) http.cache_bytes = desc.cache_bytes;
    require(http.cache_bytes >= fewest_cache_bytes, "The size of the cache must be at least 64 KiB.");
    require(desc.timeout_s >= 0 && desc.timeout_s <= 3600, "The HTTP time-out must be at most an hour, or 0 for 15 s.");
    if (desc.timeout_s > 0) http.timeout_s = desc.timeout_s;
    settings.pace = desc.pace;
    settings.pace_user = desc.user;
}

} // namespace ows::capi
