#include "io/http/version.hpp"

#include "base/messages.hpp"
#include "io/file_system.hpp"

#include <algorithm>

namespace ows::io::http {
namespace {

constexpr std::uint64_t head_bytes = 16384;
// Opening blocks, so it does not try for as long as streaming does, and hardly at all when the cache can stand in.
constexpr double opening_patience_s = 3;
constexpr double cached_patience_s = 0.4;
constexpr double cached_timeout_s = 3;

// A note is one block of the cache: this, the ETag, and the time of modification.
struct NoteStart {
    std::array<std::byte, format::header_bytes> header;
    std::uint64_t file_bytes;
    std::uint32_t is_folder;
    std::uint32_t etag_bytes;
};

std::optional<Version> noted_version(Cache &cache, const Url &url) {
    format::Bytes note(Cache::block_bytes);
    const std::uint64_t size = cache.read(url.identity(), 0, note).file_bytes;
    const auto start = format::load<NoteStart>(note.data());
    if (size > note.size() || size < sizeof start + start.etag_bytes) return std::nullopt;
    const std::string text(reinterpret_cast<const char *>(note.data()) + sizeof start,
                           static_cast<std::size_t>(size) - sizeof start);
    return Version{url,
                   start.is_folder != 0 ? url.inside(index_file_name) : url,
                   start.file_bytes,
                   {start.header.begin(), start.header.end()},
                   {text.substr(0, start.etag_bytes), text.substr(start.etag_bytes)}};
}

bool is_offline(const Answer &answer) {
    // A network that wants a login first answers for every server, with a certificate of its own.
    return answer.outcome == Outcome::unreachable || answer.outcome == Outcome::untrusted;
}

// Whether it could be what a server says of a folder: an error, or a page that lists it.
bool may_be_folder(const Answer &answer) {
    return answer.outcome != Outcome::cancelled && !is_offline(answer) && !format::has_magic(answer.body);
}

[[noreturn]] void refuse_version(const Url &url, const Answer &answer) {
    if (answer.outcome == Outcome::absent) {
        throw Error(OWS_ERROR_ABSENT, "There is no pack at " + in_quotes(url.shown()) + ": " + answer.cause +
                                          ". Give the URL of a pack, or of a folder that holds " + index_file_name +
                                          ".");
    }
    throw Error(answer.outcome == Outcome::no_ranges ? OWS_ERROR_UNSUPPORTED : OWS_ERROR_UNAVAILABLE,
                cannot_fetch(url, answer));
}

// Asks for the start of the URL itself, or else of its index.ows. `request.url` is left as the one that answered.
Answer ask_for_head(Transfers &transfers, Request &request) {
    const Url url = request.url;
    if (url.path.ends_with('/')) request.url = url.inside(index_file_name);
    Answer answer = transfers.ask(request);
    if (url.path.ends_with('/') || !may_be_folder(answer)) return answer;
    request.url = url.inside(index_file_name);
    Answer index = transfers.ask(request);
    const bool says_more =
        answer.outcome == Outcome::absent && (is_offline(index) || index.outcome == Outcome::no_ranges);
    if (format::has_magic(index.body) || says_more) return index;
    request.url = url;
    return answer;
}

} // namespace

std::string cannot_fetch(const Url &url, const Answer &answer) {
    const char *other = answer.outcome == Outcome::cancelled ? "the world is closing" : "there is not enough memory";
    return "Cannot fetch " + in_quotes(url.shown()) + ": " + (answer.cause.empty() ? other : answer.cause) + ".";
}

void note_version(Cache &cache, const Version &version, const Validator &validator) {
    if (version.head.size() < format::header_bytes || !format::has_magic(version.head)) return;
    NoteStart start{{},
                    version.file_bytes,
                    version.url.path != version.asked.path ? 1U : 0U,
                    static_cast<std::uint32_t>(validator.etag.size())};
    std::ranges::copy(version.header(), start.header.begin());
    const std::string note =
        std::string(reinterpret_cast<const char *>(&start), sizeof start) + validator.etag + validator.modified;
    cache.write(version.asked.identity(), note.size(), 0, std::as_bytes(std::span(note)), head_lease);
}

Version find_version(const Client &client, const Url &url) {
    std::optional<Version> noted = client.cache != nullptr ? noted_version(*client.cache, url) : std::nullopt;
    const double timeout_s = noted ? std::min(client.timeout_s, cached_timeout_s) : client.timeout_s;
    const double patience_s = noted ? cached_patience_s : opening_patience_s;
    Answer answer;
    // A GET, since the signature of a URL is for that method alone.
    if (noted && !noted->validator.empty())
        answer = client.transfers.ask({noted->url, 0, 0, timeout_s, patience_s, true, noted->validator});
    Request request{url, 0, head_bytes, timeout_s, patience_s};
    if (answer.outcome != Outcome::unchanged && !is_offline(answer)) answer = ask_for_head(client.transfers, request);
    if (noted && (answer.outcome == Outcome::unchanged || is_offline(answer))) {
        noted->offline = answer.cause;
        return std::move(*noted);
    }
    if (answer.outcome != Outcome::bytes) refuse_version(request.url, answer);
    return {url, request.url, answer.file_bytes, std::move(answer.body), answer.validator, answer.validator_is_firm};
}

} // namespace ows::io::http
