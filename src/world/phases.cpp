#include "world/phases.hpp"

namespace ows::world {

void Phases::change_to(const Phase *next) {
    zone_.reset();
    const double now_s = is_timed_ ? settings_.clock.now_s() : 0;
    if (current_ != nullptr) {
        times_.*current_->time_s += now_s - since_s_;
        times_.update_s += now_s - since_s_;
    }
    current_ = next;
    since_s_ = now_s;
    if (next != nullptr) zone_.emplace(settings_.profiler, next->zone);
}

} // namespace ows::world
