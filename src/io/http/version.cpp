#include "io/http/version.hpp"

#include "base/messages.hpp"
#include "io/file_system.hpp"
#include "io/http/response.hpp"

#include <algorithm>

namespace ows::io::http {
namespace {

constexpr std::uint64_t head_bytes = 16384;
// Opening blocks, so it does not try for as long as streaming does, and hardly at all when the cache can stand in.
constexpr double opening_patience_s = 3;
constexpr double cached_patience_s = 0.4;
constexpr double cached_timeout_s = 3;
constexpr int most_garbled_heads = 3;

// How the URL that was asked for leads to the pack's main file.
enum class Way : std::uint8_t { direct, folder, redirect_to_folder };

// A note is one block of the cache: this, the ETag, and the time of modification.
struct NoteStart {
    std::array<std::byte, format::header_bytes> header;
    std::uint64_t file_bytes;
    std::uint32_t way;
    std::uint32_t etag_bytes;
};

std::optional<Version> noted_version(Cache &cache, const Url &url) {
    format::Bytes note(Cache::block_bytes);
    const std::uint64_t size = cache.read(url.identity(), 0, note).file_bytes;
    const auto start = format::load<NoteStart>(note.data());
    if (size > note.size() || size < sizeof start + start.etag_bytes) return std::nullopt;
    const std::string text(reinterpret_cast<const char *>(note.data()) + sizeof start,
                           static_cast<std::size_t>(size) - sizeof start);
    const auto way = static_cast<Way>(start.way);
    return Version{.asked = url,
                   .url = way == Way::folder ? url.inside(index_file_name) : url,
                   .file_bytes = start.file_bytes,
                   .head = {start.header.begin(), start.header.end()},
                   .validator = {text.substr(0, start.etag_bytes), text.substr(start.etag_bytes)},
                   .redirects_to_folder = way == Way::redirect_to_folder};
}

bool is_out_of_reach(const Answer &answer) {
    // A network that wants a login first answers for every server, with a certificate of its own.
    return answer.outcome == Outcome::unreachable || answer.outcome == Outcome::untrusted;
}

bool is_no_pack(const Answer &answer) { return answer.outcome == Outcome::bytes && !sound_header(answer.body); }

// Whether it could be what a server says of a folder: an error, or a page that lists it.
bool may_be_folder(const Answer &answer) {
    return answer.outcome != Outcome::cancelled && answer.outcome != Outcome::no_ranges && !is_out_of_reach(answer) &&
           !format::has_magic(answer.body);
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

// Asks for the start of the URL itself, or else of its index.ows. `request` is left as the one that was answered.
Answer ask_for_head(Transfers &transfers, Request &request) {
    const Url url = request.place.url;
    if (url.path.ends_with('/')) request.place.url = url.inside(index_file_name);
    Answer answer = transfers.ask(request);
    if (url.path.ends_with('/') || !may_be_folder(answer)) return answer;
    Request inside = request;
    inside.place.url = url.inside(index_file_name);
    Answer index = transfers.ask(inside);
    const Url &led_to = answer.place.url;
    if (may_be_folder(index) && led_to.path.ends_with('/') && led_to.shown() != url.shown() + "/") {
        inside = request;
        inside.enters_folders = true;
        index = transfers.ask(inside);
    }
    const bool says_more =
        index.outcome == Outcome::no_ranges || (answer.outcome == Outcome::absent && is_out_of_reach(index));
    if (!format::has_magic(index.body) && !says_more) return answer;
    request = inside;
    return index;
}

// The same, and again if the header may have been garbled on the way.
Answer ask_for_sound_head(Transfers &transfers, Request &request) {
    Request first = request;
    first.distrusts_caches = true;
    for (int tries = 1;; ++tries) {
        Answer answer = ask_for_head(transfers, request);
        if (!is_no_pack(answer) || tries == most_garbled_heads) return answer;
        request = first;
    }
}

// Asks whether the noted version still stands, with a GET, since the signature of a URL is for that method alone.
Answer revalidate(Transfers &transfers, Request request, const Version &noted) {
    if (noted.validator.empty()) return {};
    request.place.url = noted.url;
    request.size = 0;
    request.held = noted.validator;
    Answer answer = transfers.ask(request);
    // The validator may be that of another file than the redirect leads to now.
    if (answer.outcome == Outcome::unchanged && !answer.place.is_same_as(request.place)) return {Outcome::changed};
    return answer;
}

} // namespace

std::string cannot_fetch(const Url &url, const Answer &answer) {
    const char *other = answer.outcome == Outcome::cancelled ? "the world is closing" : "there is not enough memory";
    return "Cannot fetch " + in_quotes(url.shown()) + ": " + (answer.cause.empty() ? other : answer.cause) + ".";
}

void note_version(Cache &cache, const Version &version, const Validator &validator) {
    if (version.head.size() < format::header_bytes || !format::has_magic(version.head)) return;
    Way way = version.url.path != version.asked.path ? Way::folder : Way::direct;
    if (version.redirects_to_folder) way = Way::redirect_to_folder;
    // Behind a redirect, a validator could not tell this file from the next one that the redirect leads to.
    const bool is_redirected = version.found_at && !version.found_at->is_same_as({version.url});
    const Validator noted = is_redirected ? Validator{} : validator;
    NoteStart start{
        {}, version.file_bytes, static_cast<std::uint32_t>(way), static_cast<std::uint32_t>(noted.etag.size())};
    std::ranges::copy(version.header(), start.header.begin());
    const std::string note =
        std::string(reinterpret_cast<const char *>(&start), sizeof start) + noted.etag + noted.modified;
    cache.write(version.asked.identity(), note.size(), 0, std::as_bytes(std::span(note)), head_lease);
}

Version find_version(const Client &client, const Url &url) {
    std::optional<Version> noted = client.cache != nullptr ? noted_version(*client.cache, url) : std::nullopt;
    Request request{.place = {url},
                    .size = head_bytes,
                    .timeout_s = noted ? std::min(client.timeout_s, cached_timeout_s) : client.timeout_s,
                    .patience_s = noted ? cached_patience_s : opening_patience_s};
    Answer answer = noted ? revalidate(client.transfers, request, *noted) : Answer{};
    if (answer.outcome == Outcome::unchanged) return std::move(*noted);
    // The cache's version is out of date, so it is worth waiting for the new one.
    if (answer.outcome == Outcome::changed) request.patience_s = opening_patience_s;
    if (!is_out_of_reach(answer)) answer = ask_for_sound_head(client.transfers, request);
    if (noted && (is_out_of_reach(answer) || answer.outcome == Outcome::intercepted || is_no_pack(answer))) {
        noted->offline = is_no_pack(answer) ? no_pack_cause : answer.cause;
        return std::move(*noted);
    }
    if (answer.outcome != Outcome::bytes) refuse_version(request.place.url, answer);
    const std::uint64_t file_bytes = answer.file_bytes != unknown_size ? answer.file_bytes : answer.body.size();
    return {.asked = url,
            .url = request.place.url,
            .file_bytes = file_bytes,
            .head = std::move(answer.body),
            .validator = answer.validator,
            .validator_is_firm = answer.validator_is_firm,
            .found_at = answer.place,
            .redirects_to_folder = request.enters_folders};
}

} // namespace ows::io::http
