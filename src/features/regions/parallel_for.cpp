#include "features/regions/parallel_for.hpp"

#include <algorithm>

namespace ows::regions {

void ParallelFor::run(std::size_t count, const std::function<void(std::size_t)> &body) {
    if (count == 0) return;
    Loop loop{body, count};
    std::unique_lock lock(mutex_);
    const std::size_t wanted = std::min<std::size_t>(helpers_, count - 1);
    if (wanted > 0 && !pool_)
        pool_.emplace(helpers_, [](void *parallel_for) { static_cast<ParallelFor *>(parallel_for)->help(); }, this);
    for (std::size_t posted = 0; posted < wanted; ++posted) pool_->post();
    open_.push_back(&loop);
    work_on(loop, lock);
    finished_.wait(lock, [&] { return loop.running == 0; });
}

void ParallelFor::help() noexcept {
    std::unique_lock lock(mutex_);
    while (!open_.empty()) work_on(*open_.front(), lock);
}

void ParallelFor::work_on(Loop &loop, std::unique_lock<std::mutex> &lock) noexcept {
    ++loop.running;
    while (loop.next < loop.count) {
        const std::size_t index = loop.next++;
        if (loop.next == loop.count) std::erase(open_, &loop);
        lock.unlock();
        loop.body(index);
        lock.lock();
    }
    if (--loop.running == 0) finished_.notify_all();
}

} // namespace ows::regions
