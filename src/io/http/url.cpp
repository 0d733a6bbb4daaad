#include "io/http/url.hpp"

#include "format/checksum.hpp"
#include "io/http/libcurl.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <string_view>

namespace ows::io::http {
namespace {

// The parameters with which stores and CDNs sign a URL.
bool is_signing_parameter(const std::string &name) {
    constexpr std::array<std::string_view, 35> names{
        "__token__",
        "access_token",
        "auth",
        "auth_key",
        "awsaccesskeyid",
        "exp",
        "expires",
        "googleaccessid",
        "hdnts",
        "hmac",
        "key-pair-id",
        "keyname",
        "md5",
        "policy",
        "se",
        "sig",
        "signature",
        "sip",
        "ske",
        "skoid",
        "sks",
        "skt",
        "sktid",
        "skv",
        "sp",
        "spr",
        "sr",
        "srt",
        "ss",
        "st",
        "sv",
        "token",
        "token_path",
        "urlprefix",
        "verify",
    };
    return name.starts_with("x-amz-") || name.starts_with("x-goog-") || std::ranges::find(names, name) != names.end();
}

// A browser's address bar shows spaces and letters outside ASCII as they are, and people copy them so.
std::string with_escapes(std::string_view text) {
    constexpr std::string_view digits = "0123456789ABCDEF";
    std::string escaped;
    for (const char letter : text.substr(0, text.find_last_not_of(" \t\r\n") + 1)) {
        const auto code = static_cast<unsigned char>(letter);
        if (code == ' ' || code >= 0x80) {
            escaped.append({'%', digits[code >> 4U], digits[code & 15U]});
        } else {
            escaped += letter;
        }
    }
    return escaped;
}

std::string part_of(CURLU *url, CURLUPart part, unsigned flags = 0) {
    char *text = nullptr;
    if (libcurl().url_get(url, part, &text, flags) != CURLUE_OK) return {};
    return std::unique_ptr<char, decltype(Libcurl::free)>(text, libcurl().free).get();
}

} // namespace

std::string in_lower_case(std::string text) {
    for (char &letter : text) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    return text;
}

std::optional<Url> Url::parse(const std::string &text) {
    const std::unique_ptr<CURLU, decltype(Libcurl::url_cleanup)> parsed(libcurl().url(), libcurl().url_cleanup);
    if (parsed == nullptr) throw std::bad_alloc();
    if (libcurl().url_set(parsed.get(), CURLUPART_URL, with_escapes(text).c_str(), 0) != CURLUE_OK) return std::nullopt;
    Url url{in_lower_case(part_of(parsed.get(), CURLUPART_SCHEME)),
            in_lower_case(part_of(parsed.get(), CURLUPART_HOST)),
            part_of(parsed.get(), CURLUPART_PATH),
            part_of(parsed.get(), CURLUPART_QUERY),
            part_of(parsed.get(), CURLUPART_USER, CURLU_URLDECODE),
            part_of(parsed.get(), CURLUPART_PASSWORD, CURLU_URLDECODE)};
    if (url.scheme != "http" && url.scheme != "https") return std::nullopt;
    if (const std::string port = part_of(parsed.get(), CURLUPART_PORT, CURLU_NO_DEFAULT_PORT); !port.empty())
        url.host += ":" + port;
    if (!url.query.empty()) url.query.insert(0, 1, '?');
    return url;
}

Url Url::beside(const std::string &name) const {
    Url other = *this;
    other.path = path.substr(0, path.rfind('/') + 1) + name;
    return other;
}

Url Url::inside(const std::string &name) const {
    Url other = *this;
    other.path += (path.ends_with('/') ? "" : "/") + name;
    return other;
}

std::uint64_t Url::identity() const {
    std::string text = shown();
    for (std::size_t start = 1; start < query.size();) {
        const std::string parameter = query.substr(start, query.find('&', start) - start);
        if (!is_signing_parameter(in_lower_case(parameter.substr(0, parameter.find('='))))) text += "&" + parameter;
        start += parameter.size() + 1;
    }
    return format::checksum(std::as_bytes(std::span(text)));
}

} // namespace ows::io::http
