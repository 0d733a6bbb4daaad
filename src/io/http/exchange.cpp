#include "io/http/exchange.hpp"

#include <algorithm>

namespace ows::io::http {
namespace {

// An error page up to this long is read and dropped, which keeps its connection for the next request.
constexpr std::uint64_t most_page_bytes = 16384;
constexpr std::size_t most_field_bytes = 1024;
// A response that is slower than this over a whole time-out has stalled. It is low, since 64 may share a poor link.
constexpr double least_bytes_per_s = 100;
// In place of libcurl's 300 s, after which an old one would wait for a name look-up. The stall comes first.
constexpr long connect_timeout_s = 1'000'000;

} // namespace

// False if libcurl lacks the option.
template <class Value>
bool Exchange::set(CURLoption option, Value value) {
    const CURLcode result = libcurl().easy_setopt(easy_.get(), option, value);
    if (result == CURLE_OUT_OF_MEMORY) throw std::bad_alloc();
    return result == CURLE_OK;
}

Exchange::Exchange(CURLM *multi, ConnectionPool pool, const HttpSettings &settings, Request request)
    : multi_(multi), pool_(std::move(pool)), request_(std::move(request)), stall_(request_.timeout_s) {
    if (easy_ == nullptr) throw std::bad_alloc();
    set(CURLOPT_URL, request_.place.url.sent().c_str());
    set_up_connection(settings);
    set_up_headers(settings);
    set(CURLOPT_ERRORBUFFER, detail_.data());
    set(CURLOPT_HEADERFUNCTION, &on_header);
    set(CURLOPT_HEADERDATA, this);
    set(CURLOPT_WRITEFUNCTION, &on_body);
    set(CURLOPT_WRITEDATA, this);
    if (libcurl().multi_add_handle(multi, easy_.get()) != CURLM_OK) throw std::bad_alloc();
}

Exchange::~Exchange() { libcurl().multi_remove_handle(multi_, easy_.get()); }

void Exchange::set_up_connection(const HttpSettings &settings) {
    set(CURLOPT_SHARE, pool_.get());
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    set(CURLOPT_PIPEWAIT, request_.place.url.scheme == "https" ? 1L : 0L);
    set(CURLOPT_CONNECTTIMEOUT, connect_timeout_s);
    can_drop_look_up_ = set(easy_quick_exit, 1L);
    set(CURLOPT_RESOLVER_START_FUNCTION, &on_look_up);
    set(CURLOPT_RESOLVER_START_DATA, this);
    set(CURLOPT_SOCKOPTFUNCTION, &on_socket);
    set(CURLOPT_SOCKOPTDATA, this);
    if (settings.ca_file.empty()) {
        set(CURLOPT_SSL_OPTIONS, long{CURLSSLOPT_NATIVE_CA});
    } else {
        set(CURLOPT_CAINFO, settings.ca_file.c_str());
        set(CURLOPT_CAPATH, static_cast<const char *>(nullptr));
        // Windows refuses a certificate whose revocation it cannot check, and a private authority seldom has a list.
        set(CURLOPT_SSL_OPTIONS, long{CURLSSLOPT_REVOKE_BEST_EFFORT});
    }
}

void Exchange::set_up_headers(const HttpSettings &settings) {
    set(CURLOPT_USERAGENT, "owstream/" OWS_VERSION_TEXT);
    if (const Url &url = request_.place.url; request_.place.credentials) {
        for (const std::string &header : settings.headers) add_header(header);
        if (!url.user.empty() || !url.password.empty()) {
            set(CURLOPT_USERNAME, url.user.c_str());
            set(CURLOPT_PASSWORD, url.password.c_str());
        }
    }
    add_header("Accept-Encoding: identity");
    if (request_.distrusts_caches) add_header("Cache-Control: no-cache");
    if (request_.size > 0) {
        add_header("Range: bytes=" + std::to_string(request_.offset) + "-" +
                   std::to_string(request_.offset + request_.size - 1));
    } else {
        const Validator &held = request_.held;
        add_header(held.etag.empty() ? "If-Modified-Since: " + held.modified : "If-None-Match: " + held.etag);
    }
    set(CURLOPT_HTTPHEADER, headers_.get());
}

void Exchange::add_header(const std::string &line) {
    curl_slist *const first = libcurl().slist_append(headers_.get(), line.c_str());
    if (first == nullptr) throw std::bad_alloc();
    if (headers_ == nullptr) headers_.reset(first);
}

int Exchange::on_look_up(void *, void *, void *user) noexcept {
    static_cast<Exchange *>(user)->is_looking_up_ = true;
    return 0;
}

int Exchange::on_socket(void *user, curl_socket_t, curlsocktype) noexcept {
    auto &self = *static_cast<Exchange *>(user);
    self.is_looking_up_ = false;
    return self.is_abandoned_ ? CURL_SOCKOPT_ERROR : CURL_SOCKOPT_OK;
}

// Nothing is owed at first, so the start of the response counts as progress.
void Exchange::note_progress(std::size_t bytes) noexcept {
    owed_bytes_ -= static_cast<double>(bytes);
    if (owed_bytes_ > 0) return;
    owed_bytes_ = least_bytes_per_s * request_.timeout_s;
    stall_ = platform::Deadline(request_.timeout_s);
}

std::size_t Exchange::on_header(char *data, std::size_t, std::size_t size, void *user) noexcept {
    auto &self = *static_cast<Exchange *>(user);
    self.note_progress(size);
    try {
        std::string line(data, size);
        if (line.starts_with("HTTP/")) self.response_.fields.clear();
        line.erase(line.find_last_not_of(" \t\r\n") + 1);
        const std::string name = in_lower_case(line.substr(0, line.find(':')));
        const std::size_t start = line.find_first_not_of(" \t", name.size() + 1);
        const bool usable =
            start != std::string::npos && size <= most_field_bytes && line.find('\r') == std::string::npos;
        if (usable && Response::needs_field(name)) self.response_.fields[name] = line.substr(start);
        return size;
    } catch (const std::bad_alloc &) {
        return 0;
    }
}

std::size_t Exchange::on_body(char *data, std::size_t, std::size_t size, void *user) noexcept {
    auto &self = *static_cast<Exchange *>(user);
    self.note_progress(size);
    format::Bytes &body = self.response_.body;
    const bool is_content = self.number(CURLINFO_RESPONSE_CODE) / 100 == 2;
    const std::uint64_t room = (is_content ? self.request_.size : most_page_bytes) - body.size();
    const auto taken = std::as_bytes(std::span(data, static_cast<std::size_t>(std::min<std::uint64_t>(size, room))));
    try {
        body.insert(body.end(), taken.begin(), taken.end());
    } catch (const std::bad_alloc &) {
        return 0;
    }
    self.response_.was_cut_off = taken.size() < size;
    return taken.size();
}

long Exchange::number(CURLINFO which) const noexcept {
    long value = 0;
    libcurl().easy_getinfo(easy_.get(), which, &value);
    return value;
}

bool Exchange::was_multiplexed() const noexcept { return number(CURLINFO_HTTP_VERSION) >= CURL_HTTP_VERSION_2_0; }

Answer Exchange::take_answer() {
    if (result_ != CURLE_OK && !response_.was_cut_off) {
        Answer answer = broken(result_.value_or(CURLE_OPERATION_TIMEDOUT));
        answer.spoils_connections = true;
        return answer;
    }
    response_.status = number(CURLINFO_RESPONSE_CODE);
    curl_off_t wait_s = 0;
    libcurl().easy_getinfo(easy_.get(), CURLINFO_RETRY_AFTER, &wait_s);
    response_.retry_after_s = static_cast<double>(wait_s);
    Answer answer = answer_of(request_, std::move(response_));
    const char *location = nullptr;
    if (answer.outcome == Outcome::redirected) libcurl().easy_getinfo(easy_.get(), CURLINFO_REDIRECT_URL, &location);
    if (location != nullptr) answer.location = Url::parse(location);
    return answer;
}

// libcurl's own details may quote a URL or a proxy's, so only those about certificates are passed on.
Answer Exchange::broken(CURLcode result) const {
    if (number(CURLINFO_HTTP_CONNECTCODE) == 407) return proxy_wants_login();
    const auto unreachable = [](const std::string &what) {
        return Answer{Outcome::unreachable, what + ". Check the network and the URL"};
    };
    switch (result) {
    case CURLE_PEER_FAILED_VERIFICATION:
        return {Outcome::untrusted, std::string("the server's certificate is not trusted (") + detail_.data() +
                                        "). If it has an authority of its own, give that as the CA file"};
    case CURLE_SSL_CACERT_BADFILE: return {Outcome::failed, "the CA file holds no certificate in PEM format"};
    case CURLE_OPERATION_TIMEDOUT:
        return unreachable(is_looking_up_ ? "the request timed out while the server's name was looked up"
                                          : "the request timed out");
    case CURLE_COULDNT_CONNECT: return unreachable("no connection could be made to the server");
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT: return {Outcome::failed, in_lower_case(libcurl().easy_strerror(result))};
    default: return unreachable(std::string("the transfer failed (") + libcurl().easy_strerror(result) + ")");
    }
}

} // namespace ows::io::http
