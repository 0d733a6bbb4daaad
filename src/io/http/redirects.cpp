#include "io/http/redirects.hpp"

#include <algorithm>

namespace ows::io::http {

struct Redirects::Search {
    std::shared_ptr<Part> part;
    Request request;
    Transfers::Done done;
    std::vector<Place> places;
    std::size_t tried = 0;
    Answer answer{};
};

void Redirects::ask(const std::shared_ptr<Part> &part, Request request, Transfers::Done done) {
    std::vector<Place> places = places_of(*part, request.place);
    ask_next(std::make_shared<Search>(Search{part, std::move(request), std::move(done), std::move(places)}));
}

std::vector<Place> Redirects::places_of(const Part &part, const Place &first) const {
    std::vector<Place> places;
    const auto add = [&](const Place &place) {
        const auto is_same = [&](const Place &other) { return other.is_same_as(place); };
        if (!place.url.host.empty() && std::ranges::none_of(places, is_same)) places.push_back(place);
    };
    const Place beside = part.is_slice ? beside_main(part) : Place{};
    const std::scoped_lock lock(mutex_);
    add(first);
    if (part.moved_to) add(*part.moved_to);
    if (are_slices_beside_) add(beside);
    add({part.url});
    add(beside);
    return places;
}

void Redirects::ask_next(const std::shared_ptr<Search> &search) {
    search->request.place = search->places[search->tried];
    transfers_.start(search->request, [this, search](Answer answer) {
        try {
            if (!is_over(*search, std::move(answer))) return ask_next(search);
        } catch (const std::bad_alloc &) {
            search->answer = {Outcome::failed};
        }
        search->done(std::move(search->answer));
    });
}

bool Redirects::is_over(Search &search, Answer answer) {
    const Outcome outcome = answer.outcome;
    Part &part = *search.part;
    if (part.is_slice && outcome == Outcome::bytes) note_slice(part, search.request.place, answer.place);
    // A slice is not expected in its less likely place, so a refusal there says less than what went before.
    const bool says_little = part.is_slice && (outcome == Outcome::absent || outcome == Outcome::denied);
    if (search.tried == 0 || !says_little) search.answer = std::move(answer);
    search.request.delay_s = 0;
    if (outcome == Outcome::unreachable) search.request.patience_s = 0;
    return ++search.tried == search.places.size() || outcome == Outcome::bytes || outcome == Outcome::cancelled;
}

void Redirects::note_slice(Part &slice, const Place &asked, const Place &found) {
    const Place beside = beside_main(slice);
    const std::scoped_lock lock(mutex_);
    if (!slice.moved_to || !asked.is_same_as(*slice.moved_to))
        are_slices_beside_ = asked.is_same_as(beside) || found.is_same_as(beside);
    if (!found.is_same_as(asked)) {
        slice.moved_to = std::optional(found);
    } else if (slice.moved_to && !found.is_same_as(*slice.moved_to)) {
        slice.moved_to.reset();
    }
}

void Redirects::note_main(const Place &place) {
    // The copy comes first, so that a want of memory cannot leave half of one URL with half of another.
    std::optional<Place> copy = place;
    const std::scoped_lock lock(mutex_);
    main_->moved_to = std::move(copy);
}

Place Redirects::beside_main(const Part &slice) const {
    const std::scoped_lock lock(mutex_);
    if (!main_->moved_to) return {slice.url};
    const std::string name = slice.url.path.substr(slice.url.path.rfind('/') + 1);
    return {main_->moved_to->url.beside(name), main_->moved_to->credentials};
}

void Redirects::forget(Part &slice) noexcept {
    const std::scoped_lock lock(mutex_);
    slice.moved_to.reset();
}

} // namespace ows::io::http
