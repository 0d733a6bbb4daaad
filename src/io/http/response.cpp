#include "io/http/response.hpp"

#include "io/http/libcurl.hpp"

#include <algorithm>
#include <charconv>
#include <limits>

namespace ows::io::http {
namespace {

constexpr double most_retry_after_s = 300;
// For a server that sends the whole file and does not say that it knows ranges.
constexpr int most_whole_file_retries = 3;

// Takes `before` and then a number from the front of `text`.
bool take_number(std::string_view &text, std::string_view before, std::uint64_t &number) {
    if (!text.starts_with(before)) return false;
    const auto [end, failure] = std::from_chars(text.data() + before.size(), text.data() + text.size(), number);
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    return failure == std::errc();
}

Answer without_ranges(const char *what) {
    return {Outcome::no_ranges, std::string("the server ") + what +
                                    ". Use a server that answers range requests, and does not compress packs"};
}

Answer from_stranger(const std::string &what) {
    return {.outcome = Outcome::intercepted,
            .cause = what + ". Check the URL, and whether the network wants a login",
            .spoils_connections = true};
}

Answer passing_refusal(const Response &response, const std::string &answered) {
    const long code = response.status;
    Answer answer{Outcome::unreachable, answered};
    if (code == 511) answer.cause = "the network answered 511, so it wants a login. Log in with a browser";
    answer.retry_after_s = std::clamp(response.retry_after_s, 0.0, most_retry_after_s);
    answer.spoils_connections = code == 421 || code == 511;
    return answer;
}

Answer refusal_of(const Request &request, const Response &response) {
    const long code = response.status;
    const std::string answered = "the server answered " + std::to_string(code);
    if (code == 301 || code == 302 || code == 303 || code == 307 || code == 308) return {Outcome::redirected};
    if (code < 400) return from_stranger(answered + ", and sent no file");
    if (code == 407) return proxy_wants_login();
    if (code == 408 || code == 421 || code == 429 || code / 100 == 5) return passing_refusal(response, answered);
    if (code == 404 || code == 410) {
        const bool may_have_expired = code == 410 && !request.place.url.query.empty();
        return {Outcome::absent,
                answered + ", so it has no such file" + (may_have_expired ? ", or a signed URL has expired" : "")};
    }
    // Stores do not agree on a status for a signature that has expired: some give 400.
    return {Outcome::denied, answered + ". Check the path, the headers, and that a signed URL has not expired"};
}

bool is_encoded(const Response &response) {
    const std::string coding = in_lower_case(response.field("content-encoding"));
    return !coding.empty() && coding != "identity";
}

// Whether the body of a 200 is something else than a pack. The type alone does not tell, since servers guess it.
bool is_web_page(const Request &request, const Response &response) {
    if (format::has_magic(response.body)) return false;
    if (in_lower_case(response.field("content-type")).starts_with("text/html")) return true;
    if (is_encoded(response)) return false;
    const std::string_view text(reinterpret_cast<const char *>(response.body.data()), response.body.size());
    const std::size_t first = text.find_first_not_of(" \t\r\n");
    return request.offset == 0 || first == std::string_view::npos || text[first] == '<';
}

Answer whole_file(const Request &request, Response &response) {
    // A server that knows ranges may still answer so when the range is all of the file.
    const bool knows_ranges = in_lower_case(response.field("accept-ranges")) == "bytes";
    const bool is_all_there = request.offset == 0 && !response.was_cut_off && !is_encoded(response);
    if (is_all_there && (knows_ranges || response.body.empty())) {
        const std::uint64_t size = response.body.size();
        return {.outcome = Outcome::bytes, .body = std::move(response.body), .file_bytes = size};
    }
    if (is_web_page(request, response)) return from_stranger("a web page came in place of the file");
    if (is_encoded(response)) return without_ranges("compresses the file, so its ranges are not the pack's");
    // Any server may ignore a range (14.2), and a cache does while it is still fetching the file.
    Answer answer = without_ranges("ignores ranges");
    answer.most_retries = knows_ranges ? std::numeric_limits<int>::max() : most_whole_file_retries;
    return answer;
}

Answer past_the_end(const Request &request, const Response &response) {
    const std::string range = in_lower_case(response.field("content-range"));
    std::string_view rest = range;
    Answer answer{Outcome::bytes};
    if (!take_number(rest, "bytes */", answer.file_bytes)) answer.file_bytes = request.offset;
    return answer.file_bytes <= request.offset ? answer : without_ranges("refuses a range that the file has");
}

// A server may send less than the range (15.3.7), and need not know the size of the file (14.4).
Answer part_of_file(const Request &request, Response &response) {
    if (is_encoded(response)) return without_ranges("compresses the file, so its ranges are not the pack's");
    const std::string range = in_lower_case(response.field("content-range"));
    std::string_view rest = range;
    std::uint64_t first = 0, last = 0, file_bytes = unknown_size;
    const bool is_read = take_number(rest, "bytes ", first) && take_number(rest, "-", last) &&
                         (rest == "/*" || take_number(rest, "/", file_bytes));
    if (!is_read || response.was_cut_off || first != request.offset || last < first || last >= file_bytes ||
        last - first >= request.size || response.body.size() > last - first + 1) {
        return without_ranges("sent another range than the one asked for");
    }
    if (response.body.size() <= last - first) return {Outcome::unreachable, "the server's answer was cut short"};
    if (file_bytes == unknown_size && first == 0) {
        const std::optional<format::Header> header = sound_header(response.body);
        if (header && header->file_bytes > last) file_bytes = header->file_bytes;
    }
    return {.outcome = Outcome::bytes, .body = std::move(response.body), .file_bytes = file_bytes};
}

Answer content_of(const Request &request, Response &response) {
    if (response.status == 200) return whole_file(request, response);
    return response.status == 206 ? part_of_file(request, response) : past_the_end(request, response);
}

} // namespace

bool Response::needs_field(std::string_view name) noexcept {
    constexpr std::array<std::string_view, 7> needed{
        "accept-ranges", "content-encoding", "content-range", "content-type", "date", "etag", "last-modified"};
    return std::ranges::find(needed, name) != needed.end();
}

std::string Response::field(const char *name) const {
    const auto found = fields.find(name);
    return found == fields.end() ? "" : found->second;
}

Answer answer_of(const Request &request, Response response) {
    const long code = response.status;
    const bool asks_version = request.size == 0;
    const Validator validator{response.field("etag"), response.field("last-modified")};
    if (asks_version && (code == 304 || code == 200)) {
        // A file that is put back to an older version has not been modified since, but it is another.
        const bool is_held = request.held.etag.empty() ? validator.modified == request.held.modified
                                                       : validator.etag == request.held.etag;
        return {is_held || (code == 304 && validator.empty()) ? Outcome::unchanged : Outcome::changed};
    }
    if (asks_version || (code != 200 && code != 206 && code != 416)) return refusal_of(request, response);
    Answer answer = content_of(request, response);
    if (answer.outcome != Outcome::bytes) return answer;
    answer.spoils_connections = request.offset == 0 && !format::has_magic(answer.body);
    answer.validator = validator;
    const auto modified = libcurl().getdate(validator.modified.c_str(), nullptr);
    const auto now = libcurl().getdate(response.field("date").c_str(), nullptr);
    answer.validator_is_firm = modified < 0 ? !validator.etag.empty() : now > modified + 1;
    return answer;
}

Answer proxy_wants_login() {
    return {Outcome::intercepted,
            "the proxy answered 407, so it wants a login. Put one in the proxy's URL in https_proxy or http_proxy"};
}

std::optional<format::Header> sound_header(format::ByteView start) {
    try {
        if (format::has_magic(start)) return format::decode_header(start);
        return std::nullopt;
    } catch (const format::Malformed &) {
        return std::nullopt;
    }
}

} // namespace ows::io::http
