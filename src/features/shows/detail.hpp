#pragma once

#include "base/flat_map.hpp"
#include "features/shows/curtains.hpp"
#include "pack/schema.hpp"
#include "world/chunks.hpp"

#include <cstdint>
#include <deque>

namespace ows::shows {

// Picks among the usable chunks of layers with levels of detail.
//
// A usable chunk is shown unless a coarser one is, or the finer ones under it are all there. So each point that any
// usable chunk covers has exactly one shown, whatever has loaded, failed or left.
class Detail {
public:
    Detail(const world::Chunks &chunks, const pack::Schema &schema, Curtains &curtains) noexcept
        : chunks_(chunks), layers_(schema.layers), curtains_(curtains) {}

    void set_usable(const Key &key, bool is_usable);
    // Whether a child of this cell is absent may have changed.
    void reconsider(const Key &key) {
        if (nodes_.find(key) != nullptr) refresh(key);
    }

    [[nodiscard]] bool is_top(const Key &key) const noexcept { return key.lod + 1U >= layers_[key.layer].lod_count; }
    [[nodiscard]] std::size_t bytes() const noexcept { return nodes_.bytes(); }

private:
    // There is one for each usable chunk, and for each cell above one.
    struct Node {
        std::uint8_t children = 0;
        bool usable = false;
        bool full = false; // Its children cover it.
        bool open = false; // Its children may be shown.
    };

    template <class Visit>
    void for_each_child(const Key &key, Visit &&visit) const;
    [[nodiscard]] bool is_complete(const Key &key) const noexcept;
    void make_node(const Key &key);
    void refresh(const Key &key);
    void apply(const Key &key, bool covered);

    const world::Chunks &chunks_;
    const std::deque<pack::LayerInfo> &layers_;
    Curtains &curtains_;
    FlatMap<Key, Node, KeyHash> nodes_;
};

} // namespace ows::shows
