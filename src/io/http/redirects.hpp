#pragma once

#include "io/http/part.hpp"
#include "io/http/transfers.hpp"

#include <mutex>
#include <vector>

namespace ows::io::http {

// Remembers where the files of one pack have been redirected to, and asks there first. For any thread.
//
// That saves a request for each range, and keeps a player on their version when a name such as latest.ows moves on. A
// target may be temporary, so when it fails, the file's own URL is asked again. The slices of a redirected index lie
// either beside its target, or behind redirects of their own: both are tried, starting with the way that last worked.
class Redirects {
public:
    Redirects(Transfers &transfers, std::shared_ptr<Part> main) : transfers_(transfers), main_(std::move(main)) {}

    // As Transfers::start, at one place after another until one gives bytes. It starts at `request.place` if that has
    // a URL. `done` must keep this alive.
    void ask(const std::shared_ptr<Part> &part, Request request, Transfers::Done done);

    // The main file of this version has been found there.
    void note_main(const Place &place);
    // Where a slice would be if it lay beside the main file.
    [[nodiscard]] Place beside_main(const Part &slice) const;
    // The slice's bytes proved damaged, so the redirect may have been another's.
    void forget(Part &slice) noexcept;

private:
    struct Search;

    [[nodiscard]] std::vector<Place> places_of(const Part &part, const Place &first) const;
    void ask_next(const std::shared_ptr<Search> &search);
    [[nodiscard]] bool is_over(Search &search, Answer answer);
    void note_slice(Part &slice, const Place &asked, const Place &found);

    Transfers &transfers_;
    const std::shared_ptr<Part> main_;
    mutable std::mutex mutex_;
    bool are_slices_beside_ = true;
};

} // namespace ows::io::http
