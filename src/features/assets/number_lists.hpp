#pragma once

#include "base/paged_vector.hpp"
#include "grid/key.hpp"

#include <utility>

namespace ows::assets {

// Many short lists of numbers in one pool. A list is the place of its first link, or no_id.
class NumberLists {
public:
    struct Link {
        std::uint32_t number = 0, next = no_id;
    };

    void push(std::uint32_t &list, std::uint32_t number) {
        if (free_ == no_id) {
            links_.grow_to(links_.size() + 1);
            free_ = static_cast<std::uint32_t>(links_.size() - 1);
        }
        Link &link = links_[free_];
        const std::uint32_t place = std::exchange(free_, link.next);
        link = {number, std::exchange(list, place)};
    }

    // The list must not be empty.
    std::uint32_t pop(std::uint32_t &list) noexcept {
        Link &link = links_[list];
        const std::uint32_t next = std::exchange(link.next, free_);
        free_ = std::exchange(list, next);
        return link.number;
    }

    [[nodiscard]] const Link &operator[](std::uint32_t place) const noexcept { return links_[place]; }
    [[nodiscard]] std::size_t bytes() const noexcept { return links_.bytes(); }

private:
    PagedVector<Link, 1024> links_;
    std::uint32_t free_ = no_id;
};

} // namespace ows::assets
