#pragma once

#include "exec/pool.hpp"

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

namespace ows::regions {

// Threads that help callers through loops. They are apart from the world's workers, so that a long loop holds up no
// read, and they stay from one loop to the next, since there are several in a frame.
class ParallelFor {
public:
    // The caller of a loop is one of the threads. The others start with the first loop.
    explicit ParallelFor(unsigned threads) noexcept : helpers_(threads - 1) {}

    // Calls body(index), which must not throw, for each index below `count`. For any thread, and for several at once.
    void run(std::size_t count, const std::function<void(std::size_t)> &body);

private:
    struct Loop {
        const std::function<void(std::size_t)> &body;
        std::size_t count;
        std::size_t next = 0;
        std::size_t running = 0;
    };

    void help() noexcept;
    void work_on(Loop &loop, std::unique_lock<std::mutex> &lock) noexcept;

    const unsigned helpers_;
    std::mutex mutex_;
    std::condition_variable finished_;
    std::vector<Loop *> open_;
    std::optional<exec::Pool> pool_;
};

} // namespace ows::regions
