#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

namespace ows {

// An array that grows a page at a time, so that growing never moves an element or takes long.
template <class T, std::size_t page_size = 64>
class PagedVector {
public:
    [[nodiscard]] T &operator[](std::size_t index) noexcept { return (*pages_[index / page_size])[index % page_size]; }
    [[nodiscard]] const T &operator[](std::size_t index) const noexcept {
        return (*pages_[index / page_size])[index % page_size];
    }

    // Adds default elements until there are at least `size`.
    void grow_to(std::size_t size) {
        while (pages_.size() * page_size < size) pages_.push_back(std::make_unique<std::array<T, page_size>>());
        size_ = size > size_ ? size : size_;
    }

    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] std::size_t bytes() const noexcept { return pages_.size() * page_size * sizeof(T); }

private:
    std::vector<std::unique_ptr<std::array<T, page_size>>> pages_;
    std::size_t size_ = 0;
};

// What a vector has allocated.
template <class T>
[[nodiscard]] std::size_t bytes_of(const std::vector<T> &values) noexcept {
    return values.capacity() * sizeof(T); // NOLINT(bugprone-sizeof-expression): the elements may be pointers.
}

} // namespace ows
