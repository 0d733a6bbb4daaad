#pragma once

#include <memory>
#include <thread>
#include <vector>

namespace ows::exec {

// Worker threads that all run one task when asked.
class Pool {
public:
    Pool(unsigned threads, void (*task)(void *), void *context);
    Pool(const Pool &) = delete;
    Pool &operator=(const Pool &) = delete;
    // Joins the threads. It may run on one of them, as the task's last act.
    ~Pool();

    // Has a worker run the task once. For any thread; it does not allocate while posts do not outnumber threads.
    void post();

    static unsigned default_threads() noexcept;

private:
    struct State;

    void finish() noexcept;

    std::shared_ptr<State> state_;
    std::vector<std::thread> threads_;
};

} // namespace ows::exec
