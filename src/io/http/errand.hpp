#pragma once

#include "io/http/answer.hpp"
#include "platform/clock.hpp"

#include <random>

namespace ows::io::http {

// The exchanges that one request takes. It follows redirects, asks for the rest of a range that came in part, and
// tries again with back-off.
class Errand {
public:
    explicit Errand(Request request);

    // As it was given.
    [[nodiscard]] const Request &request() const noexcept { return request_; }
    // What to ask next, and not before when.
    [[nodiscard]] const Request &next() const noexcept { return next_; }
    [[nodiscard]] platform::Deadline due() const noexcept { return due_; }
    [[nodiscard]] bool was_redirected() const noexcept { return redirects_ > 0; }

    // Takes the answer to `next`. Returns the answer to the whole request, or nothing if there is more to ask.
    [[nodiscard]] std::optional<Answer> take(Answer answer, std::minstd_rand &random);

private:
    [[nodiscard]] const char *follow(std::optional<Url> target);
    [[nodiscard]] bool gather(Answer &answer);
    [[nodiscard]] bool try_again(const Answer &answer, std::minstd_rand &random);

    const Request request_;
    Request next_;
    std::optional<Answer> start_; // The part of the range that has come.
    int redirects_ = 0;
    int failures_ = 0;
    int ignored_ranges_ = 0;
    platform::Deadline due_;
    platform::Deadline give_up_{0};
};

} // namespace ows::io::http
