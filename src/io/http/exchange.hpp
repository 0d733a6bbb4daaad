#pragma once

#include "io/http/answer.hpp"
#include "io/http/libcurl.hpp"
#include "io/remote.hpp"
#include "platform/clock.hpp"

#include <array>
#include <map>

namespace ows::io::http {

// One GET and its response. It follows no redirect, and holds no more of a body than was asked for.
class Exchange {
public:
    // `request` must outlive it. Without `credentials`, neither the host's headers nor the URL's login are sent.
    Exchange(CURLM *multi, const HttpSettings &settings, const Request &request, const Url &url, bool credentials);
    Exchange(const Exchange &) = delete;
    Exchange &operator=(const Exchange &) = delete;
    ~Exchange();

    [[nodiscard]] CURL *handle() const noexcept { return easy_.get(); }
    // When it counts as stalled, unless more comes.
    [[nodiscard]] platform::Deadline stall() const noexcept { return stall_; }

    // These are for when it has ended.
    [[nodiscard]] Answer take_answer(CURLcode result);
    [[nodiscard]] std::optional<Url> redirect() const;
    [[nodiscard]] bool was_multiplexed() const noexcept;

private:
    static std::size_t on_header(char *data, std::size_t, std::size_t size, void *user) noexcept;
    static std::size_t on_body(char *data, std::size_t, std::size_t size, void *user) noexcept;
    void add_header(const std::string &line);
    [[nodiscard]] long status() const noexcept;
    [[nodiscard]] std::string field(const char *name) const;
    [[nodiscard]] Answer broken(CURLcode result) const;
    [[nodiscard]] Answer refused() const;
    [[nodiscard]] Answer content();

    CURLM *multi_;
    const Request &request_;
    platform::Deadline stall_;
    std::map<std::string, std::string> fields_; // Of the response, by their names in lower case.
    format::Bytes body_;
    bool cut_off_ = false;
    std::array<char, CURL_ERROR_SIZE> detail_{};
    std::unique_ptr<curl_slist, decltype(Libcurl::slist_free_all)> headers_{nullptr, libcurl().slist_free_all};
    std::unique_ptr<CURL, decltype(Libcurl::easy_cleanup)> easy_{libcurl().easy_init(), libcurl().easy_cleanup};
};

} // namespace ows::io::http
