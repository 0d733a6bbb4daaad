#pragma once

#include "io/http/answer.hpp"
#include "io/remote.hpp"

#include <thread>

namespace ows::io::http {

// Runs requests on a thread of its own, many at once over shared connections. It follows their redirects, and tries
// them again with back-off. For any thread.
class Transfers {
public:
    // Must not throw. It may start other requests, or destroy the Transfers.
    using Done = std::function<void(Answer)>;

    explicit Transfers(const HttpSettings &settings);
    Transfers(const Transfers &) = delete;
    Transfers &operator=(const Transfers &) = delete;
    // Requests that are under way are dropped, with no call.
    ~Transfers();

    // Unless it throws, `done` is called once.
    void start(Request request, Done done);
    // The same with no request: `done` is given Outcome::unchanged after that time, unless it is interrupted.
    void pause(double time_s, Done done);
    // Blocks.
    [[nodiscard]] Answer ask(Request request);

    // Cancels the interruptible requests, on this thread.
    void interrupt(bool for_good) noexcept;

private:
    class Loop;
    std::shared_ptr<Loop> loop_;
    std::thread thread_;
};

} // namespace ows::io::http
