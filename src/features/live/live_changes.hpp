#pragma once

#include "base/error.hpp"
#include "exec/executor.hpp"
#include "world/feature.hpp"

#include <deque>
#include <functional>
#include <memory>
#include <optional>

namespace ows::live {

// A change to the whole world, which is made ready in the background and then takes effect in one update.
class Change {
public:
    explicit Change(exec::Executor &executor) noexcept : executor_(executor) {}
    Change(const Change &) = delete;
    Change &operator=(const Change &) = delete;
    virtual ~Change() = default;

    // Once an update, unless it is away on a worker. True once it has taken effect. It throws only before that.
    [[nodiscard]] virtual bool advance() = 0;
    // After that: whether the host has had all its events.
    [[nodiscard]] virtual bool is_delivered() const = 0;
    // It lets go of what it holds in the world, however far it has come.
    virtual void end() = 0;
    // False once it can only go forward.
    [[nodiscard]] virtual bool can_be_cancelled() const noexcept { return true; }
    [[nodiscard]] virtual std::uint64_t bytes() const noexcept { return 0; }

    [[nodiscard]] bool is_away() const noexcept { return is_away_; }
    // Throws what its last work has thrown.
    void check() const {
        if (failure_) throw Error(*failure_);
    }

protected:
    // Has a worker run `work`, which has this object to itself meanwhile. Gives false, for `advance` to return.
    bool send(std::function<void()> work);

private:
    class Job;

    exec::Executor &executor_;
    std::optional<Error> failure_;
    bool is_away_ = false;
};

// Carries out the mounts and the restores, one after another, and tells the host how each ends.
class LiveChanges final : public world::Feature {
public:
    // The event of this kind, with the ticket, follows.
    void add(std::unique_ptr<Change> change, std::uint32_t kind, std::uint64_t ticket) {
        queue_.push_back({std::move(change), kind, ticket});
    }

    void begin_update(double played_s) override;
    [[nodiscard]] bool has_event() override;
    bool next_event(ows_event &event) override;
    [[nodiscard]] bool is_mid_swap() override { return !queue_.empty() && queue_.front().outcome; }
    [[nodiscard]] bool holds_up_waits() const noexcept override { return !queue_.empty(); }
    void wind_down() override;
    void expire() override { texts_.clear(); }
    [[nodiscard]] world::MemoryUse memory() const noexcept override {
        return {queue_.empty() ? 0 : queue_.front().change->bytes()};
    }

private:
    struct Entry {
        std::unique_ptr<Change> change;
        std::uint32_t kind = 0;
        std::uint64_t ticket = 0;
        bool is_cancelled = false;
        std::optional<Error> outcome{};
    };

    std::deque<Entry> queue_;
    std::deque<std::string> texts_;
};

} // namespace ows::live
