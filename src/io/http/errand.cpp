#include "io/http/errand.hpp"

#include "io/file_system.hpp"

#include <algorithm>
#include <cmath>

namespace ows::io::http {
namespace {

constexpr int most_redirects = 10;
constexpr double first_pause_s = 0.1;
constexpr double longest_pause_s = 2;

} // namespace

Errand::Errand(Request request) : request_(std::move(request)), next_(request_), due_(request_.delay_s) {}

std::optional<Answer> Errand::take(Answer answer, std::minstd_rand &random) {
    if (answer.outcome == Outcome::redirected) {
        const char *refusal = follow(std::move(answer.location));
        if (refusal == nullptr) return std::nullopt;
        answer = {Outcome::failed, refusal};
    }
    if (answer.outcome == Outcome::bytes && !gather(answer)) return std::nullopt;
    const bool may_pass = answer.outcome == Outcome::unreachable ||
                          (answer.outcome == Outcome::no_ranges && ignored_ranges_++ < answer.most_retries);
    if (may_pass && try_again(answer, random)) return std::nullopt;
    answer.place = next_.place;
    answer.took_one_trip = failures_ == 0 && request_.delay_s == 0;
    return answer;
}

// Returns why it does not, or null.
const char *Errand::follow(std::optional<Url> target) {
    Place &place = next_.place;
    if (!target) return "the server redirects to something that is not an http or https URL";
    if (place.url.scheme == "https" && target->scheme != "https") return "the server redirects from https to http";
    if (++redirects_ > most_redirects) return "the server redirects more than 10 times";
    // Once lost they stay lost, so that another host cannot choose what is asked for with them.
    place.credentials = place.credentials && target->origin() == place.url.origin();
    target->user = place.url.user;
    target->password = place.url.password;
    place.url = request_.enters_folders && target->path.ends_with('/') ? target->inside(index_file_name) : *target;
    return nullptr;
}

// Puts the earlier parts in front of the answer's bytes. Returns false if it has kept them all, to ask for the rest.
bool Errand::gather(Answer &answer) {
    const bool is_at_end = answer.body.empty();
    if (start_) {
        const bool has_same_size = start_->file_bytes == unknown_size || answer.file_bytes == unknown_size ||
                                   start_->file_bytes == answer.file_bytes;
        // Parts may be joined only if they are of one version (RFC 9110, 15.3.7.3).
        if (!is_at_end && (!has_same_size || !start_->validator.matches(answer.validator))) {
            answer = {Outcome::unreachable, "the file changed while the server was sending it"};
            return true;
        }
        start_->body.insert(start_->body.end(), answer.body.begin(), answer.body.end());
        start_->file_bytes = std::min(start_->file_bytes, answer.file_bytes);
        answer = std::move(*start_);
        start_.reset();
    }
    const std::uint64_t count = answer.body.size();
    if (is_at_end || count == request_.size || request_.offset + count >= answer.file_bytes) return true;
    next_.offset = request_.offset + count;
    next_.size = request_.size - count;
    start_ = std::move(answer);
    return false;
}

bool Errand::try_again(const Answer &answer, std::minstd_rand &random) {
    if (failures_ == 0 && request_.patience_s > 0) {
        const double asked_s = answer.retry_after_s <= request_.timeout_s ? answer.retry_after_s : 0;
        give_up_ = platform::Deadline(request_.patience_s + asked_s);
    }
    // The jitter keeps all the players of one game from coming back at once.
    const double pause_s = std::min(std::ldexp(first_pause_s, failures_++), longest_pause_s) *
                           std::uniform_real_distribution(0.7, 1.0)(random);
    due_ = platform::Deadline(std::max(pause_s, answer.retry_after_s));
    if (due_.end() > give_up_.end()) return false;
    next_ = request_;
    start_.reset();
    redirects_ = 0;
    return true;
}

} // namespace ows::io::http
