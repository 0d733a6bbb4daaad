#pragma once

#include "features/entities/remote_changes.hpp"

namespace ows::entities {

// The entities that a server has sent. Their records stay until it takes them back, and are never saved.
class Replicas {
public:
    Replicas(const content::Origins &origins, Table &table, Records &records, CellNeeds &needs,
             Appearances &appearances, RemoteChanges &changes) noexcept
        : origins_(origins), table_(table), records_(records), needs_(needs), appearances_(appearances),
          changes_(changes) {}

    // Throws if one of the world's own entities has this id.
    void check_id(std::uint64_t id) const;
    // Takes over a copy of its bytes, which is null if there are none.
    void put(const View &entity, const Key &cell, io::Payload *data);
    // These pass over an id that has not been put.
    void move(std::uint64_t id, const Vec3 &position);
    void move_to(std::uint64_t id, const Key &cell);
    void remove(std::uint64_t id, bool is_destroyed);
    void clear();

    [[nodiscard]] std::size_t bytes() const noexcept { return all_.bytes(); }

private:
    const content::Origins &origins_;
    Table &table_;
    Records &records_;
    CellNeeds &needs_;
    Appearances &appearances_;
    RemoteChanges &changes_;
    FlatMap<std::uint64_t, Slot, NumberHash> all_;
};

} // namespace ows::entities
