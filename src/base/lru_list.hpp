#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace ows {

// A set of small numbers, in the order in which they were added.
class LruList {
public:
    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
    [[nodiscard]] bool contains(std::uint32_t id) const noexcept {
        return id + 1 < links_.size() && links_[id + 1].older != unlisted;
    }
    // The list must not be empty.
    [[nodiscard]] std::uint32_t oldest() const noexcept { return links_[0].newer - 1; }

    // An id that is in the list already keeps its place.
    void add(std::uint32_t id) {
        if (contains(id)) return;
        if (id + 1 >= links_.size()) links_.resize(id + 2);
        const std::uint32_t newest = links_[0].older;
        links_[id + 1] = {newest, 0};
        links_[newest].newer = links_[0].older = id + 1;
        ++size_;
    }

    void remove(std::uint32_t id) noexcept {
        if (!contains(id)) return;
        const Link link = links_[id + 1];
        links_[link.older].newer = link.newer;
        links_[link.newer].older = link.older;
        links_[id + 1] = {};
        --size_;
    }

    // Calls visit(id), oldest first. It may remove that id.
    template <class Visit>
    void for_each(Visit &&visit) const {
        for (std::uint32_t link = links_[0].newer; link != 0;) visit(std::exchange(link, +links_[link].newer) - 1);
    }

    void set(std::uint32_t id, bool is_listed) { is_listed ? add(id) : remove(id); }

private:
    static constexpr std::uint32_t unlisted = 0xFFFFFFFF;
    struct Link {
        std::uint32_t older = unlisted, newer = unlisted;
    };

    std::vector<Link> links_{{0, 0}}; // A ring through the first. An id's link is the one after its number.
    std::size_t size_ = 0;
};

} // namespace ows
