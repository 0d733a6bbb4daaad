#pragma once

#include "io/http/answer.hpp"

#include <algorithm>
#include <mutex>
#include <vector>

namespace ows::io::http {

// The validators that are known to stand for one version of a file. For any thread.
//
// Each server behind one name may have its own. One counts only at the URL that gave it, since another file may have
// the same: nginx makes an ETag from a file's size and time alone.
class KnownValidators {
public:
    [[nodiscard]] bool has(const Place &place, const Validator &validator) const {
        const std::string url = place.url.shown();
        const std::scoped_lock lock(mutex_);
        return std::ranges::any_of(
            known_, [&](const Known &known) { return known.url == url && known.validator.matches(validator); });
    }

    void add(const Place &place, const Validator &validator) {
        if (has(place, validator)) return;
        const std::scoped_lock lock(mutex_);
        if (known_.size() == most_known) known_.erase(known_.begin());
        known_.push_back({place.url.shown(), validator});
    }

private:
    struct Known {
        std::string url;
        Validator validator;
    };
    static constexpr std::size_t most_known = 64;

    mutable std::mutex mutex_;
    std::vector<Known> known_;
};

} // namespace ows::io::http
