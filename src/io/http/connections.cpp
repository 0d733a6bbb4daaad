#include "io/http/connections.hpp"

#include "base/error.hpp"

#include <algorithm>
#include <thread>

namespace ows::io::http {
namespace {

// Redirects may lead to any number of servers, and each pool holds sockets.
constexpr std::size_t most_pools = 16;

CURLM *new_multi() {
    static const CURLcode started = libcurl().global_init(CURL_GLOBAL_DEFAULT);
    CURLM *multi = started == CURLE_OK ? libcurl().multi_init() : nullptr;
    if (multi == nullptr) throw Error(OWS_ERROR_UNAVAILABLE, "libcurl could not be started.");
    libcurl().multi_setopt(multi, CURLMOPT_MAXCONNECTS, long{2 * Connections::most_connections});
    libcurl().multi_setopt(multi, multi_quick_exit, 1L);
    return multi;
}

ConnectionPool new_pool() {
    ConnectionPool pool(libcurl().share_init(), libcurl().share_cleanup);
    if (pool == nullptr) throw std::bad_alloc();
    for (const curl_lock_data shared : {CURL_LOCK_DATA_CONNECT, CURL_LOCK_DATA_DNS}) {
        if (libcurl().share_setopt(pool.get(), CURLSHOPT_SHARE, shared) != CURLSHE_OK) throw std::bad_alloc();
    }
    return pool;
}

} // namespace

Connections::Connections(HttpSettings settings)
    : settings_(std::move(settings)), multi_(new_multi(), libcurl().multi_cleanup) {}

Connections::Running Connections::begin(const Request &request) {
    return Running(&exchanges_.emplace_back(multi_.get(), pool_for(request.place.url), settings_, request));
}

ConnectionPool Connections::pool_for(const Url &url) {
    const std::string origin = url.origin();
    if (const auto found = pools_.find(origin); found != pools_.end()) return found->second;
    if (pools_.size() == most_pools)
        pools_.erase(std::ranges::min_element(pools_, {}, [](const auto &pool) { return pool.second.use_count(); }));
    return pools_.emplace(origin, new_pool()).first->second;
}

void Connections::advance(platform::Deadline::TimePoint until) {
    remove_abandoned();
    const auto wait = std::chrono::ceil<std::chrono::milliseconds>(until - std::chrono::steady_clock::now());
    libcurl().multi_poll(multi_.get(), nullptr, 0, static_cast<int>(std::max<std::int64_t>(wait.count(), 0)), nullptr);
    int count = 0;
    libcurl().multi_perform(multi_.get(), &count);
    while (const CURLMsg *message = libcurl().multi_info_read(multi_.get(), &count))
        std::ranges::find(exchanges_, message->easy_handle, &Exchange::handle)->note_result(message->data.result);
}

void Connections::retire_pool_of(const Exchange &exchange) noexcept {
    std::erase_if(pools_, [&](const auto &pool) { return pool.second == exchange.pool(); });
}

void Connections::remove_abandoned() noexcept {
    exchanges_.remove_if([](const Exchange &exchange) { return exchange.is_abandoned() && !exchange.is_stuck(); });
}

void Connections::close() noexcept {
    remove_abandoned();
    pools_.clear();
    if (exchanges_.empty()) return multi_.reset();
    // The exchanges go before their multi handle.
    struct Stuck {
        Multi multi;
        std::list<Exchange> exchanges;
    };
    try {
        std::thread([stuck = Stuck{std::move(multi_), std::move(exchanges_)}] {}).detach();
    } catch (const std::exception &) {
        return; // For want of a thread to do it, this one has waited for the look-ups.
    }
}

} // namespace ows::io::http
