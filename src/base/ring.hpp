#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace ows {

// A first-in, first-out queue that allocates only to grow, which std::deque does not promise.
template <class T>
class Ring {
public:
    [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] std::size_t bytes() const noexcept { return places_.size() * sizeof(T); }
    // Counted from the front.
    [[nodiscard]] T &operator[](std::size_t index) noexcept { return places_[(first_ + index) & (places_.size() - 1)]; }
    [[nodiscard]] T &front() noexcept { return places_[first_]; }

    void push(T value) {
        if (size_ == places_.size()) grow();
        (*this)[size_++] = std::move(value);
    }

    T pop() noexcept {
        --size_;
        return std::move(places_[std::exchange(first_, (first_ + 1) & (places_.size() - 1))]);
    }

private:
    void grow() {
        std::vector<T> larger(std::max<std::size_t>(16, 2 * size_));
        for (std::size_t index = 0; index < size_; ++index) larger[index] = std::move((*this)[index]);
        places_.swap(larger);
        first_ = 0;
    }

    std::vector<T> places_;
    std::size_t first_ = 0;
    std::size_t size_ = 0;
};

} // namespace ows
