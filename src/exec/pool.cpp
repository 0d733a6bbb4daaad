#include "exec/pool.hpp"

#include "base/error.hpp"

#include <utility> // Boost 1.74's Asio needs it first.

#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 11
#pragma GCC diagnostic ignored "-Wtsan" // Asio's fences guard nothing that its locks do not.
#endif
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

#include <algorithm>
#include <array>
#include <atomic>

namespace ows::exec {

// Memory for the handlers that wait in Asio's queue. Asio recycles it only on its own threads, so each post from
// the update thread would otherwise allocate.
class HandlerStore {
public:
    explicit HandlerStore(unsigned count) : places_(count) {}

    void *take(std::size_t size) {
        for (Place &place : places_) {
            if (size <= sizeof(place.bytes) && !place.used.exchange(true)) return place.bytes.data();
        }
        return ::operator new(size);
    }
    void give(void *block) noexcept {
        for (Place &place : places_) {
            if (block != place.bytes.data()) continue;
            place.used = false;
            return;
        }
        ::operator delete(block);
    }

private:
    struct Place {
        alignas(std::max_align_t) std::array<std::byte, 248> bytes{};
        std::atomic<bool> used = false;
    };
    std::vector<Place> places_;
};

template <class T>
struct HandlerAllocator {
    using value_type = T;

    explicit HandlerAllocator(HandlerStore *from) noexcept : store(from) {}
    template <class U>
    HandlerAllocator(const HandlerAllocator<U> &other) noexcept : store(other.store) {}

    T *allocate(std::size_t count) { return static_cast<T *>(store->take(count * sizeof(T))); }
    void deallocate(T *block, std::size_t) noexcept { store->give(block); }
    friend bool operator==(const HandlerAllocator &, const HandlerAllocator &) = default;

    HandlerStore *store;
};

struct PoolHandler {
    using allocator_type = HandlerAllocator<std::byte>;

    [[nodiscard]] allocator_type get_allocator() const noexcept { return allocator_type(store); }
    void operator()() const { task(context); }

    void (*task)(void *);
    void *context;
    HandlerStore *store;
};

// Each thread shares it, so that the pool can be destroyed on one of them.
struct Pool::State {
    State(unsigned count, void (*task)(void *), void *context) : store(count), handler{task, context, &store} {}

    HandlerStore store;
    PoolHandler handler;
    boost::asio::io_context queue;
    boost::asio::executor_work_guard<boost::asio::io_context::executor_type> open{queue.get_executor()};
};

// Not Asio's thread_pool, whose constructor never returns if it can start one thread and not the next.
Pool::Pool(unsigned threads, void (*task)(void *), void *context)
    : state_(std::make_shared<State>(threads, task, context)) {
    try {
        while (threads_.size() < threads) threads_.emplace_back([state = state_] { state->queue.run(); });
    } catch (const std::exception &failure) {
        finish();
        throw Error(OWS_ERROR_NO_MEMORY, "Cannot start " + std::to_string(threads) + " threads (" + failure.what() +
                                             "). Ask for fewer, or raise the system's limit.");
    }
}

Pool::~Pool() { finish(); }

void Pool::finish() noexcept {
    state_->open.reset();
    const auto is_this = [](const std::thread &thread) { return thread.get_id() == std::this_thread::get_id(); };
    // The others cannot end before the task that this one is in.
    const bool inside = std::ranges::any_of(threads_, is_this);
    for (std::thread &thread : threads_) inside ? thread.detach() : thread.join();
}

void Pool::post() { boost::asio::post(state_->queue, state_->handler); }

unsigned Pool::default_threads() noexcept { return std::clamp(std::thread::hardware_concurrency() / 2, 2U, 8U); }

} // namespace ows::exec
