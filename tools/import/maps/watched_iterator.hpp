#pragma once

#include <cstddef>
#include <iterator>

namespace ows::tools::maps {

// Runs over text for a library, and calls `watcher->saw(pointer)` for each character that the library reads.
// A watcher that has `compared()` is also told of each test for the end.
template <class Watcher>
struct WatchedIterator {
    using iterator_category = std::bidirectional_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char *;
    using reference = const char &;

    const char *at = nullptr;
    Watcher *watcher = nullptr;

    reference operator*() const {
        watcher->saw(at);
        return *at;
    }
    WatchedIterator &operator++() { return *this = {at + 1, watcher}; }
    WatchedIterator &operator--() { return *this = {at - 1, watcher}; }
    WatchedIterator operator++(int) { return {at++, watcher}; }
    WatchedIterator operator--(int) { return {at--, watcher}; }
    bool operator==(const WatchedIterator &other) const {
        if constexpr (requires { watcher->compared(); }) {
            if (watcher != nullptr) watcher->compared();
        }
        return at == other.at;
    }
};

} // namespace ows::tools::maps
