#pragma once

#include "io/http/libcurl.hpp"
#include "io/http/response.hpp"
#include "io/remote.hpp"
#include "platform/clock.hpp"

#include <array>

namespace ows::io::http {

// The open connections to one server, and its addresses. They are closed when the last holder lets go.
using ConnectionPool = std::shared_ptr<CURLSH>;

// One GET and its response. It follows no redirect, and holds no more of a body than was asked for.
class Exchange {
public:
    Exchange(CURLM *multi, ConnectionPool pool, const HttpSettings &settings, Request request);
    Exchange(const Exchange &) = delete;
    Exchange &operator=(const Exchange &) = delete;
    // Blocks while `is_stuck`.
    ~Exchange();

    [[nodiscard]] CURL *handle() const noexcept { return easy_.get(); }
    [[nodiscard]] const ConnectionPool &pool() const noexcept { return pool_; }
    // When it counts as stalled, unless enough comes.
    [[nodiscard]] platform::Deadline stall() const noexcept { return stall_; }

    void note_result(CURLcode result) noexcept { result_ = result; }
    [[nodiscard]] bool has_ended() const noexcept { return result_.has_value() || stall_.passed(); }
    // These two are for when it has ended.
    [[nodiscard]] Answer take_answer();
    [[nodiscard]] bool was_multiplexed() const noexcept;

    // Nobody wants its answer any more, so it makes no connection.
    void abandon() noexcept { is_abandoned_ = true; }
    [[nodiscard]] bool is_abandoned() const noexcept { return is_abandoned_; }
    // Whether it is in a name look-up that libcurl would wait for, as one before 7.87 does.
    [[nodiscard]] bool is_stuck() const noexcept { return is_looking_up_ && !can_drop_look_up_ && !result_; }

private:
    static int on_look_up(void *, void *, void *user) noexcept;
    static int on_socket(void *user, curl_socket_t, curlsocktype) noexcept;
    static std::size_t on_header(char *data, std::size_t, std::size_t size, void *user) noexcept;
    static std::size_t on_body(char *data, std::size_t, std::size_t size, void *user) noexcept;
    template <class Value>
    bool set(CURLoption option, Value value);
    void set_up_connection(const HttpSettings &settings);
    void set_up_headers(const HttpSettings &settings);
    void add_header(const std::string &line);
    void note_progress(std::size_t bytes) noexcept;
    [[nodiscard]] long number(CURLINFO which) const noexcept;
    [[nodiscard]] Answer broken(CURLcode result) const;

    CURLM *multi_;
    const ConnectionPool pool_;
    const Request request_;
    platform::Deadline stall_;
    double owed_bytes_ = 0; // What must still come before `stall_`.
    Response response_;
    std::optional<CURLcode> result_;
    bool is_looking_up_ = false;
    bool can_drop_look_up_ = false;
    bool is_abandoned_ = false;
    std::array<char, CURL_ERROR_SIZE> detail_{};
    std::unique_ptr<curl_slist, decltype(Libcurl::slist_free_all)> headers_{nullptr, libcurl().slist_free_all};
    std::unique_ptr<CURL, decltype(Libcurl::easy_cleanup)> easy_{libcurl().easy_init(), libcurl().easy_cleanup};
};

} // namespace ows::io::http
