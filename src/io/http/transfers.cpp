#include "io/http/transfers.hpp"

#include "io/http/connections.hpp"
#include "io/http/errand.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <list>
#include <mutex>

namespace ows::io::http {
namespace {

constexpr std::size_t most_streams = 64;

} // namespace

class Transfers::Loop {
public:
    explicit Loop(HttpSettings settings) : connections_(std::move(settings)) {}

    void start(Request request, Done done) {
        const bool interruptible = request.interruptible;
        std::list<Task> added;
        added.emplace_back(std::move(request));
        std::unique_lock lock(mutex_);
        if (interruptible && interrupted_for_good_) {
            lock.unlock();
            return done({Outcome::cancelled});
        }
        added.front().id = ++last_id_;
        waiters_.emplace(last_id_, Waiter{std::move(done), interruptible});
        incoming_.splice(incoming_.end(), added);
        connections_.wake();
    }

    void interrupt(bool for_good) noexcept {
        std::unique_lock lock(mutex_);
        interrupted_for_good_ = interrupted_for_good_ || for_good;
        end_all(lock, Outcome::cancelled);
    }

    void stop() noexcept {
        stopped_ = true;
        connections_.wake();
    }

    void run() noexcept {
        while (!stopped_) {
            try {
                step();
            } catch (const std::exception &) {
                std::unique_lock lock(mutex_);
                end_all(lock, Outcome::failed);
            }
        }
    }

    // Once the thread has ended, or on it.
    void close() noexcept {
        tasks_.clear();
        waiters_.clear();
        connections_.close();
    }

private:
    struct Task {
        explicit Task(Request request) : errand(std::move(request)) {}

        std::uint64_t id = 0;
        Errand errand;
        Connections::Running exchange;
        std::optional<Answer> answer;
    };
    struct Waiter {
        Done done;
        bool interruptible;
    };

    void end_all(std::unique_lock<std::mutex> &lock, Outcome outcome) noexcept {
        std::map<std::uint64_t, Waiter> ended;
        for (auto waiter = waiters_.begin(); waiter != waiters_.end();) {
            const auto next = std::next(waiter);
            if (waiter->second.interruptible || outcome != Outcome::cancelled) ended.insert(waiters_.extract(waiter));
            waiter = next;
        }
        connections_.wake();
        lock.unlock();
        for (auto &[id, waiter] : ended) waiter.done({outcome});
    }

    void step() {
        {
            const std::scoped_lock lock(mutex_);
            tasks_.splice(tasks_.end(), incoming_);
            tasks_.remove_if([this](const Task &task) { return !waiters_.contains(task.id); });
        }
        connections_.advance(launch());
        for (Task &task : tasks_)
            if (task.exchange != nullptr && task.exchange->has_ended()) conclude(task);
        deliver();
    }

    // Starts the tasks that are due, oldest first, and returns when to look again.
    platform::Deadline::TimePoint launch() {
        auto next = platform::Deadline(60).end();
        auto flying = static_cast<std::size_t>(
            std::ranges::count_if(tasks_, [](const Task &task) { return task.exchange != nullptr; }));
        for (Task &task : tasks_) {
            if (task.exchange == nullptr) {
                if (const platform::Deadline due = due_of(task.errand); !due.passed()) {
                    next = std::min(next, due.end());
                } else if (task.errand.request().place.url.host.empty()) {
                    task.answer = Answer{Outcome::unchanged};
                    next = std::min(next, due.end());
                } else if (flying < (multiplexed_ ? most_streams : Connections::most_connections)) {
                    task.exchange = connections_.begin(task.errand.next());
                    ++flying;
                }
            }
            if (task.exchange != nullptr) next = std::min(next, task.exchange->stall().end());
        }
        return next;
    }

    [[nodiscard]] platform::Deadline due_of(const Errand &errand) const {
        const auto hold = holds_.find(errand.request().place.url.origin());
        return hold != holds_.end() && hold->second.end() > errand.due().end() ? hold->second : errand.due();
    }

    void conclude(Task &task) {
        const Connections::Running exchange = std::move(task.exchange);
        const Url &url = task.errand.request().place.url;
        Answer answer = exchange->take_answer();
        if (answer.outcome == Outcome::bytes) multiplexed_ = exchange->was_multiplexed();
        if (answer.spoils_connections) {
            connections_.retire_pool_of(*exchange);
            // The redirect may have been that of a network's login page.
            if (task.errand.was_redirected()) connections_.retire_pool_of(url);
        }
        const bool holds_back = answer.retry_after_s > 0;
        task.answer = task.errand.take(std::move(answer), random_);
        if (holds_back && !task.answer) holds_.insert_or_assign(url.origin(), task.errand.due());
    }

    void deliver() {
        while (!stopped_) {
            const auto task = std::ranges::find_if(tasks_, [](const Task &one) { return one.answer.has_value(); });
            if (task == tasks_.end()) return;
            std::unique_lock lock(mutex_);
            const auto waiter = waiters_.extract(task->id);
            lock.unlock();
            Answer answer = std::move(*task->answer);
            tasks_.erase(task);
            if (waiter) waiter.mapped().done(std::move(answer));
        }
    }

    Connections connections_;
    std::atomic<bool> stopped_ = false;

    std::mutex mutex_;
    std::map<std::uint64_t, Waiter> waiters_; // Whoever takes one out calls it.
    std::list<Task> incoming_;
    std::uint64_t last_id_ = 0;
    bool interrupted_for_good_ = false;

    // These belong to the thread.
    std::list<Task> tasks_;
    std::map<std::string, platform::Deadline> holds_; // A Retry-After holds back all requests to its origin.
    bool multiplexed_ = false;
    std::minstd_rand random_{std::random_device()()};
};

Transfers::Transfers(const HttpSettings &settings)
    : loop_(std::make_shared<Loop>(settings)), thread_([loop = loop_] { loop->run(); }) {}

Transfers::~Transfers() {
    loop_->stop();
    if (thread_.get_id() == std::this_thread::get_id()) {
        thread_.detach();
    } else {
        thread_.join();
    }
    loop_->close();
}

void Transfers::start(Request request, Done done) { loop_->start(std::move(request), std::move(done)); }

void Transfers::pause(double time_s, Done done) { start({.place = {}, .delay_s = time_s}, std::move(done)); }

Answer Transfers::ask(Request request) {
    const auto promise = std::make_shared<std::promise<Answer>>();
    std::future<Answer> future = promise->get_future();
    start(std::move(request), [promise](Answer answer) { promise->set_value(std::move(answer)); });
    return future.get();
}

void Transfers::interrupt(bool for_good) noexcept { loop_->interrupt(for_good); }

} // namespace ows::io::http
