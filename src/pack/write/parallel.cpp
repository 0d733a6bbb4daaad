#include "pack/write/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

namespace ows::pack {

void parallel_for(std::size_t count, std::size_t workers, const std::function<void(std::size_t, std::size_t)> &task) {
    workers = std::max<std::size_t>(1, std::min(workers, count));
    std::atomic<std::size_t> next = 0;
    std::vector<std::exception_ptr> failures(workers);
    const auto work = [&](std::size_t worker) noexcept {
        try {
            for (std::size_t index = next++; index < count; index = next++) task(index, worker);
        } catch (...) {
            failures[worker] = std::current_exception();
            next = count;
        }
    };
    std::vector<std::thread> threads;
    for (std::size_t worker = 1; worker < workers; ++worker) {
        try {
            threads.emplace_back(work, worker);
        } catch (const std::exception &) {
            break; // The threads that did start do all the work.
        }
    }
    work(0);
    for (std::thread &thread : threads) thread.join();
    for (const std::exception_ptr &failure : failures) {
        if (failure) std::rethrow_exception(failure);
    }
}

} // namespace ows::pack
