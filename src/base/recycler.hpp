#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

namespace ows {

// Keeps a bounded stock of large objects, so that steady use allocates nothing and a peak is given back.
template <class T>
class Recycler {
public:
    // A recycled object is as it was given back.
    [[nodiscard]] std::unique_ptr<T> take() {
        std::unique_ptr<T> object;
        if (spares_.empty()) {
            object = std::make_unique<T>();
        } else {
            object = std::move(spares_.back());
            spares_.pop_back();
        }
        ++in_use_;
        return object;
    }

    void give(std::unique_ptr<T> object) {
        --in_use_;
        spares_.push_back(std::move(object));
        while (spares_.size() > 32 + (in_use_ / 16)) spares_.pop_back();
    }

    // Makes one spare if there are few. New memory is slow to touch, and this spreads that over frames.
    void stock() {
        if (spares_.size() < std::min<std::size_t>(in_use_ / 2, 8)) spares_.push_back(std::make_unique<T>());
    }

    // With the heap's header, and the gap that it leaves before an aligned object.
    [[nodiscard]] std::size_t bytes() const noexcept {
        return (in_use_ + spares_.size()) * (sizeof(T) + 16 + alignof(T));
    }

private:
    std::vector<std::unique_ptr<T>> spares_;
    std::size_t in_use_ = 0;
};

} // namespace ows
