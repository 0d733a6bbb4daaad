#include "grid/box_forest.hpp"

#include "grid/place.hpp"

#include <bit>

namespace ows {
namespace {

// A point's bits are numbered from the slot's up, and then through the three coordinates', interleaved.
constexpr int point_slot_bits = 32;

// -1 for equal points.
int highest_difference(const std::array<std::uint64_t, 4> &a, const std::array<std::uint64_t, 4> &b) noexcept {
    const std::uint64_t any = (a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]);
    if (any == 0) return 63 - std::countl_zero(a[3] ^ b[3]);
    const int level = 63 - std::countl_zero(any);
    const auto y = static_cast<int>((a[1] ^ b[1]) >> level);
    const auto z = static_cast<int>((a[2] ^ b[2]) >> level);
    return point_slot_bits + (3 * level) + std::max(y, 2 * z);
}

std::size_t side_of(const std::array<std::uint64_t, 4> &point, int bit) noexcept {
    if (bit < point_slot_bits) return (point[3] >> bit) & 1U;
    const auto above = static_cast<unsigned>(bit - point_slot_bits);
    return (point[above % 3] >> (above / 3)) & 1U;
}

bool encloses(const Aabb &bounds, const Aabb &box) noexcept {
    bool inside = true;
    for (std::size_t axis = 0; axis < 3; ++axis)
        inside = inside && bounds[axis] <= box[axis] && box[axis + 3] <= bounds[axis + 3];
    return inside;
}

void enclose(Aabb &bounds, const Aabb &box) noexcept {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        bounds[axis] = std::min(bounds[axis], box[axis]);
        bounds[axis + 3] = std::max(bounds[axis + 3], box[axis + 3]);
    }
}

} // namespace

BoxForest::Ruler::Ruler(const Vec3 &cell_size) noexcept {
    constexpr double steps_per_cell = 65536;
    const double shortest = std::isfinite(shortest_side(cell_size)) ? shortest_side(cell_size) : 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const bool sliced = cell_size[axis] > 0;
        steps_per_unit[axis] = steps_per_cell / (sliced ? cell_size[axis] : shortest);
        // Ground is often near height 0. That is put a third of the way through every block, far from the halvings.
        zero[axis] = sliced ? 0x8000000000000000U : 0x9555555555555555U;
    }
}

BoxForest::Point BoxForest::Ruler::point_of(const Aabb &box, std::uint32_t slot) const noexcept {
    constexpr double most_steps = 0x1p62;
    Point point{0, 0, 0, slot};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double steps = std::clamp(middle_of(box, axis) * steps_per_unit[axis], -most_steps, most_steps);
        point[axis] = zero[axis] + static_cast<std::uint64_t>(static_cast<std::int64_t>(steps));
    }
    return point;
}

template <class T>
void BoxForest::Pool<T>::reserve() {
    if (spare == nullptr) give(*all.emplace_back(std::make_unique<T>()));
}

template <class T>
T &BoxForest::Pool<T>::take() noexcept {
    Node &node = *std::exchange(spare, spare->parent);
    node = {};
    return static_cast<T &>(node);
}

template <class T>
void BoxForest::Pool<T>::give(T &node) noexcept {
    node.parent = std::exchange(spare, &node);
}

void BoxForest::set(std::uint32_t slot, const Key &tree, const Vec3 &cell_size, const Aabb &box, std::uint64_t value) {
    if (slot >= seats_.size()) seats_.resize(std::size_t{slot} + 1);
    if (const auto [leaf, index] = seats_[slot]; leaf != nullptr && leaf->tree == tree) {
        const Node *parent = leaf->parent;
        if (parent == nullptr || highest_difference(leaf->ruler.point_of(box, slot), leaf->sample) < parent->bit) {
            leaf->boxes[index] = box;
            leaf->values[index] = value;
            // Bounds that are a little loose cost less than fitting them to every step.
            if (!encloses(leaf->bounds, box)) mark_stale(leaf);
            return;
        }
    }
    erase(slot);
    const Ruler ruler(cell_size);
    seat(leaf_with_room(tree, ruler, ruler.point_of(box, slot)), slot, box, value);
}

void BoxForest::erase(std::uint32_t slot) noexcept {
    if (slot >= seats_.size() || seats_[slot].leaf == nullptr) return;
    const auto [leaf, index] = std::exchange(seats_[slot], {});
    unseat(*leaf, index);
    // Two leaves join only when half of one would do, so that a box going to and fro does not split them again.
    const Node *parent = leaf->parent;
    Leaf *sibling = parent != nullptr ? parent->children[parent->children[0] == leaf ? 1 : 0]->leaf : nullptr;
    if (sibling != nullptr && leaf->count + sibling->count <= leaf_boxes / 2) {
        for (std::uint32_t i = 0; i < leaf->count; ++i) seat(*sibling, leaf->slots[i], leaf->boxes[i], leaf->values[i]);
        leaf->count = 0;
    }
    if (leaf->count == 0) drop(*leaf);
}

BoxForest::Leaf &BoxForest::leaf_with_room(const Key &tree, const Ruler &ruler, const Point &point) {
    leaves_.reserve();
    Node *&root = roots_[tree];
    if (root == nullptr) root = &new_leaf(tree, ruler, point);
    for (Node *node = root;;) {
        if (node->leaf != nullptr && node->leaf->count < leaf_boxes) return *node->leaf;
        const int bit = highest_difference(point, node->sample);
        if (node->leaf == nullptr && bit <= node->bit) {
            node = node->children[side_of(point, node->bit)];
            continue;
        }
        leaves_.reserve();
        forks_.reserve();
        node = node->leaf != nullptr ? &split(*node->leaf) : &fork(*node, new_leaf(tree, ruler, point), bit);
    }
}

BoxForest::Leaf &BoxForest::new_leaf(const Key &tree, const Ruler &ruler, const Point &sample) noexcept {
    Leaf &leaf = leaves_.take();
    leaf.leaf = &leaf;
    leaf.sample = sample;
    leaf.tree = tree;
    leaf.ruler = ruler;
    return leaf;
}

// Puts a node above `old`, with `added` as its other child. Their samples first differ in `bit`.
BoxForest::Node &BoxForest::fork(Node &old, Leaf &added, int bit) noexcept {
    Node &node = forks_.take();
    replace(old, node, added.tree);
    node.sample = added.sample;
    node.bit = bit;
    node.children = {&old, &old};
    node.children[side_of(added.sample, bit)] = &added;
    old.parent = added.parent = &node;
    mark_stale(&node);
    return node;
}

BoxForest::Node &BoxForest::split(Leaf &leaf) noexcept {
    std::array<Point, leaf_boxes> points{};
    int bit = -1;
    std::uint32_t other = 0;
    for (std::uint32_t i = 0; i < leaf_boxes; ++i) {
        points[i] = leaf.ruler.point_of(leaf.boxes[i], leaf.slots[i]);
        if (const int differs = highest_difference(points[i], points[0]); differs > bit) {
            bit = differs;
            other = i;
        }
    }
    leaf.sample = points[0];
    Leaf &added = new_leaf(leaf.tree, leaf.ruler, points[other]);
    Node &node = fork(leaf, added, bit);
    for (std::uint32_t i = leaf_boxes; i-- > 0;) {
        if (side_of(points[i], bit) == side_of(leaf.sample, bit)) continue;
        seat(added, leaf.slots[i], leaf.boxes[i], leaf.values[i]);
        unseat(leaf, i);
    }
    return node;
}

// Takes away an empty leaf, and the fork above it.
void BoxForest::drop(Leaf &leaf) noexcept {
    if (Node *parent = leaf.parent; parent != nullptr) {
        replace(*parent, *parent->children[parent->children[0] == &leaf ? 1 : 0], leaf.tree);
        forks_.give(*parent);
    } else {
        roots_.erase(leaf.tree);
    }
    leaves_.give(leaf);
}

void BoxForest::replace(const Node &old, Node &next, const Key &tree) noexcept {
    Node *parent = next.parent = old.parent;
    (parent != nullptr ? parent->children[parent->children[0] == &old ? 0 : 1] : *roots_.find(tree)) = &next;
}

void BoxForest::seat(Leaf &leaf, std::uint32_t slot, const Aabb &box, std::uint64_t value) noexcept {
    const std::uint32_t index = leaf.count++;
    leaf.boxes[index] = box;
    leaf.values[index] = value;
    leaf.slots[index] = slot;
    seats_[slot] = {&leaf, index};
    mark_stale(&leaf);
}

void BoxForest::unseat(Leaf &leaf, std::uint32_t index) noexcept {
    const std::uint32_t last = --leaf.count;
    mark_stale(&leaf);
    if (index == last) return;
    leaf.boxes[index] = leaf.boxes[last];
    leaf.values[index] = leaf.values[last];
    leaf.slots[index] = leaf.slots[last];
    seats_[leaf.slots[index]].index = index;
}

void BoxForest::mark_stale(Node *node) noexcept {
    for (; node != nullptr && !node->stale; node = node->parent) node->stale = true;
}

void BoxForest::refit(Node &node) noexcept {
    if (!std::exchange(node.stale, false)) return;
    if (const Leaf *leaf = node.leaf; leaf != nullptr) {
        Aabb bounds = leaf->boxes[0];
        for (std::uint32_t i = 1; i < leaf->count; ++i) enclose(bounds, leaf->boxes[i]);
        node.bounds = bounds;
        return;
    }
    for (Node *child : node.children) refit(*child);
    node.bounds = node.children[0]->bounds;
    enclose(node.bounds, node.children[1]->bounds);
}

void BoxForest::search(const Key &tree, const Volume &volume, Finds &finds) {
    Node *const *root = roots_.find(tree);
    if (root == nullptr) return;
    refit(**root);
    gather(**root, volume, volume.all_cuts(), finds);
}

// `cuts` are those of the parent. Under a node that has none, nothing is tested.
void BoxForest::gather(const Node &node, const Volume &volume, Volume::Cuts cuts, Finds &finds) {
    if (cuts != 0) {
        const std::optional<Volume::Cuts> left = volume.cuts_of(node.bounds, cuts);
        if (!left) return;
        cuts = *left;
    }
    if (node.leaf == nullptr) {
        for (const Node *child : node.children) gather(*child, volume, cuts, finds);
        return;
    }
    const Leaf &leaf = *node.leaf;
    const std::span<const Aabb> boxes(leaf.boxes.data(), leaf.count);
    if (cuts == 0) {
        finds.values.insert(finds.values.end(), leaf.values.begin(), leaf.values.begin() + leaf.count);
        if (!finds.with_depths) return;
        for (const Aabb &box : boxes) finds.depths.push_back(volume.depth_of(box));
        return;
    }
    std::array<std::uint8_t, leaf_boxes> indices{};
    const std::span<const std::uint8_t> chosen(indices.data(), volume.select(boxes, cuts, indices.data()));
    for (const std::uint8_t index : chosen) finds.values.push_back(leaf.values[index]);
    if (!finds.with_depths) return;
    for (const std::uint8_t index : chosen) finds.depths.push_back(volume.depth_of(boxes[index]));
}

} // namespace ows
