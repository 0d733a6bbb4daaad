#pragma once

#include "content/origins.hpp"
#include "grid/hilbert.hpp"

namespace ows::content {

// Lists the cells that play has changed, saved or not, in storage order. It blocks.
class ChangedCells {
public:
    using Visit = std::function<bool(const Key &, const save::SavedCell &)>;

    ChangedCells(const pack::Schema &schema, const Origins &origins, const save::Journal &journal,
                 save::Backend &backend) noexcept
        : schema_(schema), origins_(origins), journal_(journal), backend_(backend) {}

    // Visits those from `min` to `max` that follow `after`, until a visit gives false.
    void for_each(const Key &min, const Key &max, const std::optional<Key> &after, const Visit &visit);
    // All of them.
    void for_each(const std::optional<Key> &after, const Visit &visit);
    // A brick's directory, with the unsaved chunks laid over it. The key is the world's.
    [[nodiscard]] save::SavedBrick directory(const Key &brick_key) const;

    [[nodiscard]] Order place_of(const Key &key) const noexcept { return order_of(key, shape_of(key)); }

private:
    [[nodiscard]] BrickShape shape_of(const Key &key) const noexcept {
        return BrickShape(schema_.layers[key.layer].cell_size);
    }
    void list_bricks();

    const pack::Schema &schema_;
    const Origins &origins_;
    const save::Journal &journal_;
    save::Backend &backend_;
    std::vector<std::pair<Order, Key>> bricks_;
    std::set<Key> unsaved_rows_;
    std::optional<std::tuple<std::uint64_t, std::uint64_t, std::size_t>> listed_as_of_;
};

} // namespace ows::content
