#pragma once

// Packs on a web server, as the rest of the library sees them.

#include "base/error.hpp"
#include "io/file_system.hpp"
#include "platform/clock.hpp"

#include <owstream/owstream.h>

#include <functional>
#include <string_view>
#include <vector>

namespace ows::io {

// ows_http_desc, checked and with its defaults filled in.
struct HttpSettings {
    std::vector<std::string> headers;
    std::string cache;
    std::uint64_t cache_bytes = std::uint64_t{1} << 30U;
    std::string ca_file;
    double timeout_s = 15;
};

// A read that failed for the server's sake or the network's. It says nothing of the pack, and the next would fare no
// better.
class ServerError : public Error {
public:
    using Error::Error;
};

// How a read that was started has ended. The views last for the call that is given it.
struct Fetched {
    ows_status status = OWS_OK;
    std::span<const std::byte> bytes{};
    std::string_view failure{};
    bool took_one_trip = false; // Neither from the cache nor tried again, so its time tells of the network.
};

// A slice's size is unknown, and given as the largest, until some of it has been read.
class RemoteFile : public Readable {
public:
    [[nodiscard]] bool is_remote() const noexcept final { return true; }

    // Never waits for the network. Unless it throws, `done` is called once, on any thread and perhaps before this
    // returns, and may destroy the Remote.
    virtual void start_read(std::uint64_t offset, std::size_t size, std::function<void(const Fetched &)> done) = 0;
};

// One world's connections, its transfer thread and its disk cache. For any thread.
class Remote {
public:
    Remote() = default;
    Remote(const Remote &) = delete;
    Remote &operator=(const Remote &) = delete;
    virtual ~Remote() = default;

    // Blocks the first time for each URL; later calls give the same version of the pack. With `limit`, which must
    // outlive the files, their reads give up when it has passed, and are not interrupted.
    virtual MainFile open_pack(const std::string &url, const platform::Deadline *limit) = 0;

    // Fails the reads that are under way, and with `for_good` all later ones too. Does not wait.
    virtual void interrupt(bool for_good) noexcept = 0;
};

// Throws OWS_ERROR_UNSUPPORTED in a build without libcurl.
[[nodiscard]] std::unique_ptr<Remote> make_remote(const HttpSettings &settings);

} // namespace ows::io
