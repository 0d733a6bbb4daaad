#pragma once

#include "common/failure.hpp"

#include <algorithm>
#include <functional>
#include <set>

namespace ows::tools {

// Lets a command go on past damage, since the rest of a world is still worth having. It tells of each part once,
// though the library may name a part both when it is read and in an event.
class DamageLog {
public:
    explicit DamageLog(std::function<void(const std::string &)> tell) : tell_(std::move(tell)) {}

    void add(const std::string &message, int status = exit_failed) {
        status_ = std::max(status_, status);
        if (told_.insert(message).second) tell_(message);
    }

    // Adds the Failure that the action throws, if any.
    template <class Action>
    void attempt(const Action &action) {
        try {
            action();
        } catch (const Failure &failure) {
            add(failure.what(), failure.status());
        }
    }

    [[nodiscard]] size_t count() const { return told_.size(); }
    // The exit status.
    [[nodiscard]] int status() const { return status_; }

private:
    std::function<void(const std::string &)> tell_;
    std::set<std::string> told_;
    int status_ = 0;
};

} // namespace ows::tools
