#pragma once

#include "io/http/health.hpp"
#include "io/http/known_validators.hpp"
#include "io/http/local_copy.hpp"
#include "io/http/redirects.hpp"

namespace ows::io::http {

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
    [[nodiscard]] std::uint64_t records_offset() const noexcept { return copy_.records_offset(); }
    [[nodiscard]] bool has_cache() const noexcept { return copy_.has_cache(); }
    [[nodiscard]] bool is_down() const noexcept { return health_.is_down(); }

    // As RemoteFile::start_read. A slice that the server lacks gives OWS_ERROR_ABSENT.
    void start(Read read);
    // As Readable::distrust, but it may throw std::bad_alloc.
    [[nodiscard]] bool distrust(Part &part, std::uint64_t offset, std::uint64_t size, format::ByteView got);

private:
    // A step returns whether the read has ended, well or not. Otherwise it has asked the server again.
    using Step = bool (ServedPack::*)(const std::shared_ptr<Progress> &, Answer);

    void ask_for_bytes(const std::shared_ptr<Progress> &progress);
    void ask(const std::shared_ptr<Progress> &progress, const std::shared_ptr<Part> &part, Request request, Step next);
    [[nodiscard]] Transfers::Done then(const std::shared_ptr<Progress> &progress, Step next);
    bool ask_if_up(const std::shared_ptr<Progress> &progress);
    bool on_pause(const std::shared_ptr<Progress> &progress, Answer answer);
    bool on_bytes(const std::shared_ptr<Progress> &progress, Answer answer);
    bool on_header(const std::shared_ptr<Progress> &progress, Answer answer);
    bool on_refused_slice(const std::shared_ptr<Progress> &progress);
    bool accept(Progress &progress);
    bool fail(Progress &progress, const Url &url, const Answer &answer);
    bool fail_as_replaced(Progress &progress);

    const Client client_;
    const Version version_;
    const std::shared_ptr<Part> main_;
    LocalCopy copy_;
    Health health_;
    Redirects redirects_;
    KnownValidators known_;
    Suspects suspects_;
};

} // namespace ows::io::http
