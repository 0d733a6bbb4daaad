#pragma once

#include "save/entity_rules.hpp"
#include "save/postgres/footprint.hpp"

namespace ows::save::postgres {

// The rows of those that the save has. `home_in` reads their first columns, and the one after those is the zone.
[[nodiscard]] Rows find_homes(Connection &connection, const Column &ids);
constexpr int home_columns = 7;
// A cell of a layer or a space that `keys` have no name for is in no layer.
[[nodiscard]] EntityHome home_in(const Row &row, const RowKeys &keys) noexcept;

// Queues a frame's changes to entities. Each has one row, under the zone that decides about it, and only that zone's
// holder changes the row. So an entity is handed over by writing another zone into it.
class EntityRows {
public:
    // The changes to the `given_away` entities have landed already, and are passed over.
    EntityRows(Connection &connection, const RowKeys &keys, Footprint &footprint,
               const std::unordered_set<std::uint64_t> &given_away) noexcept
        : connection_(connection), keys_(keys), footprint_(footprint), given_away_(given_away) {}

    void write(const Changes &changes);

private:
    struct Saved {
        EntityHome home;
        std::uint64_t zone;
    };
    class Batch;

    [[nodiscard]] std::vector<std::optional<Saved>> find_saved(std::span<const EntityChange> merged);
    [[nodiscard]] std::uint64_t zone_of(const std::optional<Key> &cell) const {
        return cell ? keys_.zone_of(*cell) : 0;
    }
    void note(const std::optional<Key> &cell, bool is_news_here = false);
    void note_change(const EntityChange &change, const std::optional<Saved> &old,
                     const std::optional<EntityHome> &next);
    void replace_bases(const EntityBases &bases);

    Connection &connection_;
    const RowKeys &keys_;
    Footprint &footprint_;
    const std::unordered_set<std::uint64_t> &given_away_;
};

} // namespace ows::save::postgres
