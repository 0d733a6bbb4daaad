#pragma once

#include "io/http/exchange.hpp"

#include <list>

namespace ows::io::http {

// Runs exchanges over connections that they share, and never waits for a name look-up. For one thread, but for `wake`.
//
// When the network changes, connections go silent without being closed. libcurl would go on using them, and has no call
// that drops one. So each server has a pool, and a pool that has failed is replaced: later exchanges look the name up
// and connect anew, while those that are still doing well on the old connections finish there.
class Connections {
public:
    struct Abandon {
        void operator()(Exchange *exchange) const noexcept { exchange->abandon(); }
    };
    // It must not outlast `close`.
    using Running = std::unique_ptr<Exchange, Abandon>;

    // Without HTTP/2, each exchange takes a connection.
    static constexpr std::size_t most_connections = 16;

    explicit Connections(HttpSettings settings);
    Connections(const Connections &) = delete;
    Connections &operator=(const Connections &) = delete;
    ~Connections() { close(); }

    [[nodiscard]] Running begin(const Request &request);
    // Waits for the network, for `wake` or for `until`, and then moves the exchanges on.
    void advance(platform::Deadline::TimePoint until);
    void wake() const noexcept { libcurl().multi_wakeup(multi_.get()); }

    // No later exchange gets a connection that this one could have had.
    void retire_pool_of(const Exchange &exchange) noexcept;
    void retire_pool_of(const Url &url) { pools_.erase(url.origin()); }

    void close() noexcept;

private:
    using Multi = std::unique_ptr<CURLM, decltype(Libcurl::multi_cleanup)>;

    [[nodiscard]] ConnectionPool pool_for(const Url &url);
    void remove_abandoned() noexcept;

    const HttpSettings settings_;
    Multi multi_;
    std::map<std::string, ConnectionPool> pools_; // By origin.
    std::list<Exchange> exchanges_;               // An abandoned one stays for as long as it is stuck.
};

} // namespace ows::io::http
