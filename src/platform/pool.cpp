#include "platform/pool.hpp"

#include <utility> // Boost 1.74's Asio needs it first.

#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 11
#pragma GCC diagnostic ignored "-Wtsan" // Asio's fences guard nothing that its locks do not.
#endif
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <thread>
#include <vector>

namespace ows::platform {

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

struct Pool::State {
    State(unsigned count, void (*task)(void *), void *context)
        : store(count), handler{task, context, &store}, threads(count) {}

    HandlerStore store;
    PoolHandler handler;
    boost::asio::thread_pool threads;
};

Pool::Pool(unsigned threads, void (*task)(void *), void *context)
    : state_(std::make_unique<State>(threads, task, context)) {}

Pool::~Pool() {
    if (!state_->threads.get_executor().running_in_this_thread()) {
        state_->threads.join();
        return;
    }
    // A thread cannot join itself. If no other can be started, the idle threads are left as they are.
    State *state = state_.release();
    try {
        std::thread([state] { std::unique_ptr<State>(state)->threads.join(); }).detach();
    } catch (const std::exception &) {
        state->threads.stop();
    }
}

void Pool::post() { boost::asio::post(state_->threads, state_->handler); }

unsigned Pool::default_threads() noexcept { return std::clamp(std::thread::hardware_concurrency() / 2, 2U, 8U); }

} // namespace ows::platform
