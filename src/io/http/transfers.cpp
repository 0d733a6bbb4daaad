#include "io/http/transfers.hpp"

#include "base/error.hpp"
#include "io/http/exchange.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>
#include <list>
#include <mutex>
#include <random>

namespace ows::io::http {
namespace {

// Without HTTP/2, each request in flight takes a connection.
constexpr std::size_t most_connections = 16;
constexpr std::size_t most_streams = 64;
constexpr int most_redirects = 10;
constexpr double first_pause_s = 0.1;
constexpr double longest_pause_s = 2;

CURLM *new_multi() {
    static const CURLcode started = libcurl().global_init(CURL_GLOBAL_DEFAULT);
    CURLM *multi = started == CURLE_OK ? libcurl().multi_init() : nullptr;
    if (multi == nullptr) throw Error(OWS_ERROR_UNAVAILABLE, "libcurl could not be started.");
    libcurl().multi_setopt(multi, CURLMOPT_MAXCONNECTS, long{2 * most_connections});
    return multi;
}

} // namespace

class Transfers::Loop {
public:
    explicit Loop(HttpSettings settings) : settings_(std::move(settings)) {}

    void start(Request request, Done done) {
        std::list<Task> added(1);
        added.front().url = request.url;
        added.front().request = std::move(request);
        std::unique_lock lock(mutex_);
        const bool interruptible = added.front().request.interruptible;
        if (interruptible && interrupted_for_good_) {
            lock.unlock();
            return done({Outcome::cancelled});
        }
        added.front().id = ++last_id_;
        waiters_.emplace(last_id_, Waiter{std::move(done), interruptible});
        incoming_.splice(incoming_.end(), added);
        libcurl().multi_wakeup(multi_.get());
    }

    void interrupt(bool for_good) noexcept {
        std::unique_lock lock(mutex_);
        interrupted_for_good_ = interrupted_for_good_ || for_good;
        end_all(lock, Outcome::cancelled);
    }

    void stop() noexcept {
        stopped_ = true;
        libcurl().multi_wakeup(multi_.get());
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
        multi_.reset();
    }

private:
    struct Task {
        std::uint64_t id = 0;
        Request request;
        Url url; // Where the redirects have led.
        bool credentials = true;
        int redirects = 0;
        int failures = 0;
        platform::Deadline due{0};
        platform::Deadline give_up{0};
        std::unique_ptr<Exchange> exchange;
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
        libcurl().multi_wakeup(multi_.get());
        lock.unlock();
        for (auto &[id, waiter] : ended) waiter.done({outcome});
    }

    void step() {
        {
            const std::scoped_lock lock(mutex_);
            tasks_.splice(tasks_.end(), incoming_);
            tasks_.remove_if([this](const Task &task) { return !waiters_.contains(task.id); });
        }
        const auto wait = std::chrono::ceil<std::chrono::milliseconds>(launch() - std::chrono::steady_clock::now());
        libcurl().multi_poll(multi_.get(), nullptr, 0, static_cast<int>(std::max<std::int64_t>(wait.count(), 0)),
                             nullptr);
        int count = 0;
        libcurl().multi_perform(multi_.get(), &count);
        while (const CURLMsg *message = libcurl().multi_info_read(multi_.get(), &count)) {
            const auto task = std::ranges::find_if(tasks_, [message](const Task &one) {
                return one.exchange != nullptr && one.exchange->handle() == message->easy_handle;
            });
            conclude(*task, message->data.result);
        }
        for (Task &task : tasks_)
            if (task.exchange != nullptr && task.exchange->stall().passed()) conclude(task, CURLE_OPERATION_TIMEDOUT);
        deliver();
    }

    // Starts the tasks that are due, oldest first, and returns when to look again.
    platform::Deadline::TimePoint launch() {
        auto next = platform::Deadline(60).end();
        auto flying = static_cast<std::size_t>(
            std::ranges::count_if(tasks_, [](const Task &task) { return task.exchange != nullptr; }));
        for (Task &task : tasks_) {
            if (task.exchange == nullptr) {
                const auto hold = holds_.find(task.request.url.origin());
                if (hold != holds_.end() && hold->second.end() > task.due.end()) task.due = hold->second;
                if (!task.due.passed()) {
                    next = std::min(next, task.due.end());
                } else if (flying < (multiplexed_ ? most_streams : most_connections)) {
                    task.exchange =
                        std::make_unique<Exchange>(multi_.get(), settings_, task.request, task.url, task.credentials);
                    ++flying;
                }
            }
            if (task.exchange != nullptr) next = std::min(next, task.exchange->stall().end());
        }
        return next;
    }

    void conclude(Task &task, CURLcode result) {
        const std::unique_ptr<Exchange> exchange = std::move(task.exchange);
        Answer answer = exchange->take_answer(result);
        if (answer.outcome == Outcome::bytes) multiplexed_ = exchange->was_multiplexed();
        if (answer.outcome == Outcome::redirected) {
            const char *refusal = follow(task, exchange->redirect());
            if (refusal == nullptr) return;
            answer = {Outcome::failed, refusal};
        }
        if (answer.outcome == Outcome::unreachable && try_again(task, answer.retry_after_s)) return;
        answer.took_one_trip = task.failures == 0;
        task.answer = std::move(answer);
    }

    // Returns why it does not, or null.
    static const char *follow(Task &task, std::optional<Url> target) {
        if (!target) return "the server redirects to something that is not an http or https URL";
        if (task.url.scheme == "https" && target->scheme != "https") return "the server redirects from https to http";
        if (++task.redirects > most_redirects) return "the server redirects more than 10 times";
        // Once lost they stay lost, so that another host cannot choose what is asked for with them.
        task.credentials = task.credentials && target->origin() == task.url.origin();
        target->user = task.url.user;
        target->password = task.url.password;
        task.url = std::move(*target);
        return nullptr;
    }

    bool try_again(Task &task, double retry_after_s) {
        if (const Request &request = task.request; task.failures == 0 && request.patience_s > 0) {
            const double asked_s = retry_after_s <= request.timeout_s ? retry_after_s : 0;
            task.give_up = platform::Deadline(request.patience_s + asked_s);
        }
        // The jitter keeps all the players of one game from coming back at once.
        const double pause_s = std::min(std::ldexp(first_pause_s, task.failures++), longest_pause_s) *
                               std::uniform_real_distribution(0.7, 1.0)(random_);
        task.due = platform::Deadline(std::max(pause_s, retry_after_s));
        if (task.due.end() > task.give_up.end()) return false;
        if (retry_after_s > 0) holds_.insert_or_assign(task.request.url.origin(), task.due);
        task.url = task.request.url;
        task.credentials = true;
        task.redirects = 0;
        return true;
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

    const HttpSettings settings_;
    std::unique_ptr<CURLM, decltype(Libcurl::multi_cleanup)> multi_{new_multi(), libcurl().multi_cleanup};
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

Answer Transfers::ask(Request request) {
    const auto promise = std::make_shared<std::promise<Answer>>();
    std::future<Answer> future = promise->get_future();
    start(std::move(request), [promise](Answer answer) { promise->set_value(std::move(answer)); });
    return future.get();
}

void Transfers::interrupt(bool for_good) noexcept { loop_->interrupt(for_good); }

} // namespace ows::io::http
