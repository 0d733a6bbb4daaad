#pragma once

#include "world/chunks.hpp"
#include "world/feature.hpp"

#include <bitset>

#include <optional>

namespace ows::detail {

// Decides which resident chunks are shown, in layers with levels of detail.
//
// A resident chunk is shown unless a coarser one is, or the finer ones under it are all there. So each point that any
// resident chunk covers has exactly one shown, whatever has loaded, failed or left.
class Detail final : public world::Feature {
public:
    Detail(world::Chunks &chunks, const pack::Schema &schema) noexcept : chunks_(chunks), layers_(schema.layers) {}

    // From now on the layer has show and hide events, beginning with its resident chunks.
    void enable(std::uint8_t layer);
    [[nodiscard]] bool is_enabled(std::size_t layer) const noexcept { return is_enabled_[layer]; }
    // As it will be once the swaps that are due have been delivered.
    [[nodiscard]] bool is_shown(const Key &key) const noexcept {
        const Node *node = nodes_.find(key);
        return node != nullptr && node->visible;
    }

    void on_transition(world::Transition &transition, ows_event &event) override;
    [[nodiscard]] bool has_event() override;
    bool next_event(ows_event &event) override;
    [[nodiscard]] bool is_mid_swap() override { return has_event(); }
    void revise_shutdown_events(std::deque<ows_event> &events) override;
    [[nodiscard]] world::MemoryUse memory() const noexcept override {
        return {nodes_.bytes() + drawn_.bytes() + bytes_of(swaps_)};
    }

private:
    struct Swap {
        Key key;
        bool shows;
    };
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
    void set_resident(const Key &key, bool resident);
    void make_node(const Key &key);
    void refresh(const Key &key);
    void apply(const Key &key, bool covered);

    world::Chunks &chunks_;
    const std::deque<pack::LayerInfo> &layers_;
    std::bitset<256> is_enabled_;
    FlatMap<Key, Node, KeyHash> nodes_;
    std::vector<Swap> swaps_;
    std::vector<Key> to_show_;
    std::size_t next_ = 0;
    FlatMap<Key, bool, KeyHash> drawn_; // Between their show and their hide.
    void *leaving_prepared_ = nullptr;  // Of the chunk whose evict waits behind its hide.
};

} // namespace ows::detail
