#include "io/http/exchange.hpp"

#include <algorithm>
#include <charconv>

namespace ows::io::http {
namespace {

// An error page up to this long is read and dropped, which keeps its connection for the next request.
constexpr std::uint64_t most_page_bytes = 16384;
constexpr std::size_t most_field_bytes = 1024;
constexpr double most_retry_after_s = 300;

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

} // namespace

Exchange::Exchange(CURLM *multi, const HttpSettings &settings, const Request &request, const Url &url, bool credentials)
    : multi_(multi), request_(request), stall_(request.timeout_s) {
    if (easy_ == nullptr) throw std::bad_alloc();
    const auto set = [this](CURLoption option, auto value) {
        if (libcurl().easy_setopt(easy_.get(), option, value) == CURLE_OUT_OF_MEMORY) throw std::bad_alloc();
    };
    set(CURLOPT_URL, url.sent().c_str());
    set(CURLOPT_USERAGENT, "owstream/" OWS_VERSION_TEXT);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    set(CURLOPT_PIPEWAIT, url.scheme == "https" ? 1L : 0L);
#if LIBCURL_VERSION_NUM >= 0x075700
    // Otherwise giving up waits for a name look-up that hangs.
    set(CURLOPT_QUICK_EXIT, 1L);
#endif
    if (settings.ca_file.empty()) {
        set(CURLOPT_SSL_OPTIONS, long{CURLSSLOPT_NATIVE_CA});
    } else {
        set(CURLOPT_CAINFO, settings.ca_file.c_str());
        set(CURLOPT_CAPATH, static_cast<const char *>(nullptr));
        // Windows refuses a certificate whose revocation it cannot check, and a private authority seldom has a list.
        set(CURLOPT_SSL_OPTIONS, long{CURLSSLOPT_REVOKE_BEST_EFFORT});
    }
    if (credentials) {
        for (const std::string &header : settings.headers) add_header(header);
        if (!url.user.empty() || !url.password.empty()) {
            set(CURLOPT_USERNAME, url.user.c_str());
            set(CURLOPT_PASSWORD, url.password.c_str());
        }
    }
    add_header("Accept-Encoding: identity");
    if (request.size > 0) {
        add_header("Range: bytes=" + std::to_string(request.offset) + "-" +
                   std::to_string(request.offset + request.size - 1));
    } else {
        const Validator &held = request.held;
        add_header(held.etag.empty() ? "If-Modified-Since: " + held.modified : "If-None-Match: " + held.etag);
    }
    set(CURLOPT_HTTPHEADER, headers_.get());
    set(CURLOPT_ERRORBUFFER, detail_.data());
    set(CURLOPT_HEADERFUNCTION, &on_header);
    set(CURLOPT_HEADERDATA, this);
    set(CURLOPT_WRITEFUNCTION, &on_body);
    set(CURLOPT_WRITEDATA, this);
    if (libcurl().multi_add_handle(multi, easy_.get()) != CURLM_OK) throw std::bad_alloc();
}

Exchange::~Exchange() { libcurl().multi_remove_handle(multi_, easy_.get()); }

void Exchange::add_header(const std::string &line) {
    curl_slist *const first = libcurl().slist_append(headers_.get(), line.c_str());
    if (first == nullptr) throw std::bad_alloc();
    if (headers_ == nullptr) headers_.reset(first);
}

std::size_t Exchange::on_header(char *data, std::size_t, std::size_t size, void *user) noexcept {
    constexpr std::array<std::string_view, 6> wanted{"accept-ranges", "content-encoding", "content-range", "date",
                                                     "etag",          "last-modified"};
    auto &self = *static_cast<Exchange *>(user);
    self.stall_ = platform::Deadline(self.request_.timeout_s);
    try {
        std::string line(data, size);
        if (line.starts_with("HTTP/")) self.fields_.clear();
        line.erase(line.find_last_not_of(" \t\r\n") + 1);
        const std::string name = in_lower_case(line.substr(0, line.find(':')));
        const std::size_t start = line.find_first_not_of(" \t", name.size() + 1);
        const bool usable =
            start != std::string::npos && size <= most_field_bytes && line.find('\r') == std::string::npos;
        if (usable && std::ranges::find(wanted, name) != wanted.end()) self.fields_[name] = line.substr(start);
        return size;
    } catch (const std::bad_alloc &) {
        return 0;
    }
}

std::size_t Exchange::on_body(char *data, std::size_t, std::size_t size, void *user) noexcept {
    auto &self = *static_cast<Exchange *>(user);
    self.stall_ = platform::Deadline(self.request_.timeout_s);
    const std::uint64_t room = (self.status() / 100 == 2 ? self.request_.size : most_page_bytes) - self.body_.size();
    const auto taken = std::as_bytes(std::span(data, static_cast<std::size_t>(std::min<std::uint64_t>(size, room))));
    try {
        self.body_.insert(self.body_.end(), taken.begin(), taken.end());
    } catch (const std::bad_alloc &) {
        return 0;
    }
    self.cut_off_ = taken.size() < size;
    return taken.size();
}

long Exchange::status() const noexcept {
    long code = 0;
    libcurl().easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &code);
    return code;
}

std::string Exchange::field(const char *name) const {
    const auto found = fields_.find(name);
    return found == fields_.end() ? "" : found->second;
}

bool Exchange::was_multiplexed() const noexcept {
    long version = 0;
    libcurl().easy_getinfo(easy_.get(), CURLINFO_HTTP_VERSION, &version);
    return version >= CURL_HTTP_VERSION_2_0;
}

std::optional<Url> Exchange::redirect() const {
    const char *location = nullptr;
    libcurl().easy_getinfo(easy_.get(), CURLINFO_REDIRECT_URL, &location);
    return location == nullptr ? std::nullopt : Url::parse(location);
}

Answer Exchange::take_answer(CURLcode result) {
    if (result != CURLE_OK && !cut_off_) return broken(result);
    const long code = status();
    const bool asks_version = request_.size == 0;
    const Validator validator{field("etag"), field("last-modified")};
    if (asks_version && (code == 304 || code == 200)) {
        // A file that is put back to an older version has not been modified since, but it is another.
        const bool is_held = request_.held.etag.empty() ? validator.modified == request_.held.modified
                                                        : validator.etag == request_.held.etag;
        return {is_held || (code == 304 && validator.empty()) ? Outcome::unchanged : Outcome::changed};
    }
    if (asks_version || (code != 200 && code != 206 && code != 416)) return refused();
    Answer answer = content();
    answer.validator = validator;
    const auto modified = libcurl().getdate(validator.modified.c_str(), nullptr);
    const auto now = libcurl().getdate(field("date").c_str(), nullptr);
    answer.validator_is_firm = modified < 0 ? !validator.etag.empty() : now > modified + 1;
    return answer;
}

// libcurl's own details may quote a URL or a proxy's, so only those about certificates are passed on.
Answer Exchange::broken(CURLcode result) const {
    switch (result) {
    case CURLE_PEER_FAILED_VERIFICATION:
        return {Outcome::untrusted, std::string("the server's certificate is not trusted (") + detail_.data() +
                                        "). If it has an authority of its own, give that as the CA file"};
    case CURLE_SSL_CACERT_BADFILE: return {Outcome::failed, "the CA file holds no certificate in PEM format"};
    case CURLE_OPERATION_TIMEDOUT: return {Outcome::unreachable, "the request timed out"};
    case CURLE_COULDNT_CONNECT: return {Outcome::unreachable, "no connection could be made to the server"};
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT: return {Outcome::failed, in_lower_case(libcurl().easy_strerror(result))};
    default:
        return {Outcome::unreachable, std::string("the transfer failed (") + libcurl().easy_strerror(result) + ")"};
    }
}

Answer Exchange::refused() const {
    const long code = status();
    const std::string answered = "the server answered " + std::to_string(code);
    if (code == 301 || code == 302 || code == 303 || code == 307 || code == 308) return {Outcome::redirected};
    if (code == 404 || code == 410) return {Outcome::absent, answered + ", so it has no such file"};
    if (code == 401 || code == 403) {
        return {Outcome::denied, answered + ". Check the path, the headers, and that a signed URL has not expired"};
    }
    if (code != 408 && code != 429 && code / 100 != 5) return {Outcome::failed, answered};
    curl_off_t wait_s = 0;
    libcurl().easy_getinfo(easy_.get(), CURLINFO_RETRY_AFTER, &wait_s);
    Answer answer{Outcome::unreachable, answered};
    answer.retry_after_s = std::clamp(static_cast<double>(wait_s), 0.0, most_retry_after_s);
    return answer;
}

Answer Exchange::content() {
    const std::string range = in_lower_case(field("content-range"));
    std::string_view rest = range;
    Answer answer{Outcome::bytes};
    if (status() == 416) {
        if (!take_number(rest, "bytes */", answer.file_bytes)) answer.file_bytes = request_.offset;
        return answer.file_bytes <= request_.offset ? answer : without_ranges("refuses a range that the file has");
    }
    if (const std::string coding = in_lower_case(field("content-encoding")); !coding.empty() && coding != "identity")
        return without_ranges("compresses the file, so its ranges are not the pack's");
    if (status() == 200) {
        // A server that knows ranges may still answer so when the range is all of the file.
        const bool knows_ranges = in_lower_case(field("accept-ranges")) == "bytes" || body_.empty();
        answer.file_bytes = body_.size();
        if (cut_off_ || request_.offset != 0 || !knows_ranges) answer = without_ranges("ignores ranges");
    } else {
        std::uint64_t first = 0, last = 0;
        if (!take_number(rest, "bytes ", first) || !take_number(rest, "-", last) ||
            !take_number(rest, "/", answer.file_bytes) || cut_off_ || first != request_.offset || last < first ||
            last != std::min(first + request_.size, answer.file_bytes) - 1 || last >= answer.file_bytes) {
            return without_ranges("sent another range than the one asked for");
        }
        if (body_.size() != last - first + 1) return {Outcome::unreachable, "the server's answer was cut short"};
    }
    answer.body = std::move(body_);
    return answer;
}

} // namespace ows::io::http
