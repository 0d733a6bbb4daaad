#include "platform/profiler.hpp"

namespace ows::platform {

void Zone::begin(const Profiler &profiler, const char *name) noexcept {
    try {
        token_ = profiler.begin(profiler.user, name);
        name_ = name;
        profiler_ = &profiler;
    } catch (...) { // NOLINT(bugprone-empty-catch): a zone that has not begun is not ended.
    }
}

void Zone::end() const noexcept {
    try {
        profiler_->end(profiler_->user, name_, token_);
    } catch (...) { // NOLINT(bugprone-empty-catch): another exception may be passing.
    }
}

} // namespace ows::platform
