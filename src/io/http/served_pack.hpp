#pragma once

#include "io/http/health.hpp"
#include "io/http/known_validators.hpp"
#include "io/http/redirects.hpp"
#include "io/http/suspects.hpp"
#include "io/http/version.hpp"

namespace ows::io::http {

struct Read {
    std::shared_ptr<Part> part;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    std::uint64_t needed = 0; // If the cache has this much, the rest is not worth a request.
    bool blocks = false;      // A caller waits for it, so it is tried even while the server is down.
    bool interruptible = true;
    bool cache_only = false;
    std::function<void(const Fetched &)> done{};
};

// One version of a pack on a server. Each read gives bytes of that version, from the cache or the server, or fails.
//
// A slice's name says which version it belongs to. An answer for the main file counts if it has a validator that is
// known to be this version's, or else once the file's header has been fetched again and found the same. A range
// that has proved damaged always takes that check, since a network that garbles it would garble the header too.
class ServedPack : public std::enable_shared_from_this<ServedPack> {
public:
    ServedPack(Client client, Version version);

    [[nodiscard]] const std::shared_ptr<Part> &main_part() const noexcept { return main_; }
    [[nodiscard]] std::shared_ptr<Part> slice(const std::string &name, std::uint64_t content_id) const;
    // Of the main file; 0 if it is not a pack.
    [[nodiscard]] std::uint64_t records_offset() const noexcept { return records_offset_; }
    [[nodiscard]] bool has_cache() const noexcept { return client_.cache != nullptr; }
    [[nodiscard]] bool is_down() const noexcept { return health_.is_down(); }

    // As RemoteFile::start_read. A slice that the server lacks gives OWS_ERROR_ABSENT.
    void start(Read read);
    // As Readable::distrust, but it may throw std::bad_alloc.
    [[nodiscard]] bool distrust(Part &part, std::uint64_t offset, std::uint64_t size, format::ByteView got);

private:
    struct Progress;
    // A step returns whether the read has ended, well or not. Otherwise it has asked the server again.
    using Step = bool (ServedPack::*)(const std::shared_ptr<Progress> &, Answer);

    [[nodiscard]] bool look_up(Progress &progress) const;
    void ask_for_bytes(const std::shared_ptr<Progress> &progress);
    void ask(const std::shared_ptr<Progress> &progress, const std::shared_ptr<Part> &part, Request request, Step next);
    bool on_bytes(const std::shared_ptr<Progress> &progress, Answer answer);
    bool on_header(const std::shared_ptr<Progress> &progress, Answer answer);
    bool on_refused_slice(const std::shared_ptr<Progress> &progress);
    bool accept(Progress &progress);
    bool fail(Progress &progress, const Url &url, const Answer &answer);
    bool fail_as_replaced(Progress &progress);
    void keep(const Part &part, std::uint64_t file_bytes, std::uint64_t offset, format::ByteView bytes) const;

    const Client client_;
    const Version version_;
    const std::shared_ptr<Part> main_;
    std::uint64_t index_offset_ = 0, records_offset_ = 0;
    Health health_;
    Redirects redirects_;
    KnownValidators known_;
    Suspects suspects_;
    std::atomic<bool> trusts_head_ = true; // Until some of the version's head proves damaged.
};

} // namespace ows::io::http
