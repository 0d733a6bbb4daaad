#include "core/detail.hpp"

namespace ows::core {

template <class Visit>
void Detail::for_each_child(const Key &key, Visit &&visit) const {
    const Vec3 &size = layers_[key.layer].cell_size;
    const auto last = [&](std::size_t axis) { return size[axis] > 0 ? 1 : 0; };
    for (int z = 0; z <= last(2); ++z) {
        for (int y = 0; y <= last(1); ++y) {
            for (int x = 0; x <= last(0); ++x) {
                visit(Key{(2 * key.x) + x, (2 * key.y) + y, (2 * key.z) + z, key.space, key.layer,
                          static_cast<std::uint8_t>(key.lod - 1)});
            }
        }
    }
}

void Detail::enable(std::uint8_t layer) {
    in_use_ = true;
    if (std::exchange(layers_[layer].shows_levels, true)) return;
    std::vector<Key> resident;
    for (BrickId brick = 0; brick < bricks_.id_limit(); ++brick) {
        for (std::uint32_t slot = 0; slot < brick_cells && bricks_.exists(brick) && bricks_[brick].key.layer == layer;
             ++slot) {
            if (bricks_[brick].cells[slot].shown != Shown::no) resident.push_back(bricks_.key(chunk_id(brick, slot)));
        }
    }
    std::sort(resident.begin(), resident.end());
    for (const Key &key : resident) set_resident(key, true);
}

void Detail::make_node(const Key &key) {
    if (nodes_.find(key) != nullptr) return;
    nodes_[key] = {};
    if (is_top(key)) return;
    make_node(parent_of(key));
    ++nodes_[parent_of(key)].children;
}

void Detail::set_resident(const Key &key, bool resident) {
    make_node(key);
    nodes_[key].resident = resident;
    refresh(key);
    for (Key bare = key; !nodes_[bare].resident && nodes_[bare].children == 0; bare = parent_of(bare)) {
        nodes_.erase(bare);
        if (is_top(bare)) break;
        --nodes_[parent_of(bare)].children;
    }
}

void Detail::note_absent(const Key &key) {
    if (!is_top(key) && nodes_.find(parent_of(key)) != nullptr) refresh(parent_of(key));
}

bool Detail::is_complete(const Key &key) const noexcept {
    const Node *node = nodes_.find(key);
    if (node != nullptr && (node->resident || node->full)) return true;
    const BrickShape shape(layers_[key.layer].cell_size);
    const BrickId brick = bricks_.find(shape.brick_of(key));
    return brick != no_id && bricks_[brick].cells[shape.slot_of(key)].content == Content::absent;
}

// Brings the nodes from `key` up to the top, and whatever they cover or uncover, into line. Hides go first.
void Detail::refresh(const Key &key) {
    std::array<Key, OWS_MAX_LODS> path{};
    std::size_t length = 0;
    for (Key at = key;; at = parent_of(at)) {
        path[length++] = at;
        Node &node = *nodes_.find(at);
        bool any = false;
        bool all = true;
        if (node.children > 0) {
            for_each_child(at, [&](const Key &child) {
                const Node *below = nodes_.find(child);
                any = any || (below != nullptr && (below->resident || below->full));
                all = all && is_complete(child);
            });
        }
        node.full = any && all;
        if (is_top(at)) break;
    }
    for (bool covered = false; length-- > 0; covered = !nodes_.find(path[length])->open) apply(path[length], covered);
    for (const Key &shown : to_show_) swaps_.push_back({shown, true});
    to_show_.clear();
}

void Detail::apply(const Key &key, bool covered) {
    Node *node = nodes_.find(key);
    if (node == nullptr) return;
    const bool visible = !covered && node->resident && !node->full;
    if (std::exchange(node->visible, visible) != visible) {
        if (visible) {
            to_show_.push_back(key);
        } else {
            swaps_.push_back({key, false});
        }
    }
    const bool open = !covered && !visible;
    if (std::exchange(node->open, open) == open || node->children == 0) return;
    for_each_child(key, [&](const Key &child) { apply(child, !open); });
}

Detail::Swap Detail::next_swap() noexcept {
    const Swap swap = swaps_[next_++];
    if (next_ == swaps_.size()) {
        swaps_.clear();
        next_ = 0;
    }
    return swap;
}

} // namespace ows::core
