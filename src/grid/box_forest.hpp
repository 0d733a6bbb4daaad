#pragma once

#include "base/flat_map.hpp"
#include "grid/volume.hpp"

#include <memory>

namespace ows {

// What a search has found.
struct Finds {
    std::vector<std::uint64_t> values;
    std::vector<double> depths; // Of each, if `with_depths`.
    bool with_depths = false;
};

// Bounding-volume hierarchies over grids. Each box has a slot, by which it is changed, and a value, which is found.
//
// A tree halves aligned blocks of its grid, across one axis after another, skipping the halvings that would part
// nothing. A box lives in the block that holds its centre, and a node's bounds enclose all the boxes under it. So the
// depth is bounded whatever the order of changes, nothing is ever rebalanced, and cells may hold one box or millions.
class BoxForest {
public:
    // Adds or changes a box, which must be finite. Each tree is named by a key, and has one cell size.
    void set(std::uint32_t slot, const Key &tree, const Vec3 &cell_size, const Aabb &box, std::uint64_t value);
    // The slot may be empty.
    void erase(std::uint32_t slot) noexcept;

    // Appends the values of a tree's boxes that meet the volume.
    void search(const Key &tree, const Volume &volume, Finds &finds);

    [[nodiscard]] std::size_t bytes() const noexcept {
        return (leaves_.all.size() * sizeof(Leaf)) + (forks_.all.size() * sizeof(Node)) +
               (seats_.capacity() * sizeof(Seat));
    }

private:
    static constexpr std::uint32_t leaf_boxes = 64;

    // A box's centre in small steps of the grid, and its slot, which parts boxes with the same centre.
    using Point = std::array<std::uint64_t, 4>;

    struct Ruler {
        explicit Ruler(const Vec3 &cell_size = {}) noexcept;
        [[nodiscard]] Point point_of(const Aabb &box, std::uint32_t slot) const noexcept;

        Vec3 steps_per_unit{};
        std::array<std::uint64_t, 3> zero{};
    };

    struct Leaf;
    struct Node {
        Aabb bounds{};
        std::array<Node *, 2> children{};
        Leaf *leaf = nullptr; // Itself, if it is one.
        Node *parent = nullptr;
        Point sample{};     // Any point of its block.
        int bit = 0;        // The bit of a point that chooses a child. All under this node agree on the higher ones.
        bool stale = false; // Of the bounds. The parent's then are too.
    };
    struct Leaf : Node {
        std::uint32_t count = 0;
        Key tree{};
        Ruler ruler;
        std::array<std::uint64_t, leaf_boxes> values{};
        std::array<Aabb, leaf_boxes> boxes{};
        std::array<std::uint32_t, leaf_boxes> slots{};
    };
    struct Seat {
        Leaf *leaf = nullptr;
        std::uint32_t index = 0;
    };

    // Nodes that are out of use are linked through `parent`.
    template <class T>
    struct Pool {
        // After this, one take cannot fail.
        void reserve();
        T &take() noexcept;
        void give(T &node) noexcept;

        std::vector<std::unique_ptr<T>> all;
        Node *spare = nullptr;
    };

    Leaf &leaf_with_room(const Key &tree, const Ruler &ruler, const Point &point);
    Leaf &new_leaf(const Key &tree, const Ruler &ruler, const Point &sample) noexcept;
    Node &fork(Node &old, Leaf &added, int bit) noexcept;
    Node &split(Leaf &leaf) noexcept;
    void drop(Leaf &leaf) noexcept;
    void replace(const Node &old, Node &next, const Key &tree) noexcept;
    void seat(Leaf &leaf, std::uint32_t slot, const Aabb &box, std::uint64_t value) noexcept;
    void unseat(Leaf &leaf, std::uint32_t index) noexcept;

    static void mark_stale(Node *node) noexcept;
    static void refit(Node &node) noexcept;
    static void gather(const Node &node, const Volume &volume, Volume::Cuts cuts, Finds &finds);

    FlatMap<Key, Node *, KeyHash> roots_;
    std::vector<Seat> seats_; // By slot.
    Pool<Node> forks_;
    Pool<Leaf> leaves_;
};

} // namespace ows
