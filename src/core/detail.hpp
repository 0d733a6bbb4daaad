#pragma once

#include "core/bricks.hpp"

#include <optional>

namespace ows::core {

// Decides which resident chunks are shown, in layers with levels of detail.
//
// A resident chunk is shown unless a coarser one is, or the finer ones under it are all there. So each point that any
// resident chunk covers has exactly one shown, whatever has loaded, failed or left.
class Detail {
public:
    Detail(std::vector<Layer> &layers, const Bricks &bricks) noexcept : layers_(layers), bricks_(bricks) {}

    // From now on the layer has show and hide events, beginning with its resident chunks.
    void enable(std::uint8_t layer);
    [[nodiscard]] bool in_use() const noexcept { return in_use_; }
    void set_resident(const Key &key, bool resident);
    // The cell has turned out to be absent, so nothing waits for it.
    void note_absent(const Key &key);
    // As it will be once the swaps that are due have been delivered.
    [[nodiscard]] bool is_shown(const Key &key) const noexcept {
        const Node *node = nodes_.find(key);
        return node != nullptr && node->visible;
    }

    struct Swap {
        Key key;
        bool shows;
    };
    [[nodiscard]] bool has_swap() const noexcept { return next_ < swaps_.size(); }
    // There must be one.
    Swap next_swap() noexcept;

private:
    // There is one for each resident chunk, and for each cell above one.
    struct Node {
        std::uint8_t children = 0;
        bool resident = false;
        bool full = false; // Its children cover it.
        bool visible = false;
        bool open = false; // Its children may be shown.
    };

    template <class Visit>
    void for_each_child(const Key &key, Visit &&visit) const;
    [[nodiscard]] bool is_top(const Key &key) const noexcept { return key.lod + 1U >= layers_[key.layer].lod_count; }
    [[nodiscard]] bool is_complete(const Key &key) const noexcept;
    void make_node(const Key &key);
    void refresh(const Key &key);
    void apply(const Key &key, bool covered);

    std::vector<Layer> &layers_;
    const Bricks &bricks_;
    FlatMap<Key, Node, KeyHash> nodes_;
    std::vector<Swap> swaps_;
    std::vector<Key> to_show_;
    std::size_t next_ = 0;
    bool in_use_ = false;
};

} // namespace ows::core
