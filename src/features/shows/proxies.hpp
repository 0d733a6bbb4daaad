#pragma once

#include "base/flat_map.hpp"
#include "features/shows/curtains.hpp"
#include "grid/spans.hpp"
#include "world/chunks.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace ows::shows {

// Calls visit(brick key, cells) for the cells of the grid `fine` that lie under a cell `levels` up.
template <class Visit>
void for_each_under(const Key &coarse, const Key &fine, const Vec3 &cell_size, int levels, Visit &&visit) {
    const std::array<std::int64_t, 3> cell{coarse.x, coarse.y, coarse.z};
    CellBox box;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::int64_t count = cell_size[axis] > 0 ? 1 << levels : 1;
        box.min[axis] = cell[axis] * count;
        box.max[axis] = box.min[axis] + count - 1;
    }
    const BrickShape shape(cell_size);
    for_each_brick(box, fine, shape, [&](const Key &brick) { visit(brick, mask_of(box, brick, shape)); });
}

// Picks between each cell of a proxy layer and the cells of level 0 that it stands for.
//
// A usable proxy is shown unless those are all usable or absent, and while it is, none of them is. A proxy layer may
// have a proxy of its own.
class Proxies {
public:
    struct Link {
        std::uint8_t proxy = 0, fine = 0;
        int levels = 0; // The proxy's cells are 2 to the power of this times as large.
    };

    Proxies(world::Chunks &chunks, Curtains &curtains) noexcept : chunks_(chunks), curtains_(curtains) {}

    void add(const Link &link) {
        links_.push_back(link);
        above_[link.fine] = link;
    }
    [[nodiscard]] std::span<const Link> links() const noexcept { return links_; }
    [[nodiscard]] const std::optional<Link> &above(std::uint8_t layer) const noexcept { return above_[layer]; }
    [[nodiscard]] bool is_proxy(std::uint8_t layer) const noexcept {
        return std::ranges::count(links_, layer, &Link::proxy) > 0;
    }
    // The cell that stands for this one.
    [[nodiscard]] std::optional<Key> proxy_of(const Key &key) const noexcept;

    // The cell has become usable or absent, or has ceased to be.
    void reconsider(const Key &key);

    // Calls visit(brick key, cells) for the cells that one of a proxy layer stands for.
    template <class Visit>
    void for_each_fine(const Key &proxy, Visit &&visit) const {
        for (const Link &link : links_) {
            if (link.proxy == proxy.layer && proxy.lod == 0)
                for_each_under(proxy, {0, 0, 0, proxy.space, link.fine, 0}, chunks_.layer(link.fine).cell_size,
                               link.levels, visit);
        }
    }

    [[nodiscard]] std::size_t bytes() const noexcept { return covering_.bytes(); }

private:
    [[nodiscard]] bool has_all_fine(const Key &proxy) const noexcept;
    void apply(const Key &key);

    world::Chunks &chunks_;
    Curtains &curtains_;
    std::vector<Link> links_;
    std::array<std::optional<Link>, 256> above_{};
    FlatMap<Key, bool, KeyHash> covering_; // Cells of proxy layers that are shown, or under one that is.
};

} // namespace ows::shows
