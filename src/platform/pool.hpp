#pragma once

#include <memory>

namespace ows::platform {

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
    std::unique_ptr<State> state_;
};

} // namespace ows::platform
