#pragma once

#include "features/entities/appearances.hpp"

namespace ows::entities {

// The entities that a server has sent. Their records stay until it takes them back, and are never saved.
class Replicas {
public:
    Replicas(const content::Origins &origins, Table &table, Records &records, CellNeeds &needs,
             Appearances &appearances) noexcept
        : origins_(origins), table_(table), records_(records), needs_(needs), appearances_(appearances) {}

    // Throws if one of the world's own entities has this id.
    void check_id(std::uint64_t id) const;
    // Takes over a copy of its bytes, which is null if there are none.
    void put(const View &entity, const Key &cell, io::Payload *data);
    // These pass over an id that has not been put.
    void move(std::uint64_t id, const Vec3 &position);
    void move_to(std::uint64_t id, const Key &cell);
    void remove(std::uint64_t id, bool is_destroyed);
    void clear();

    // ---- The events of their edits and moves.
    [[nodiscard]] bool has_event() const noexcept { return !edited_.empty() || !moved_.empty(); }
    bool next_event(ows_event &event);

    [[nodiscard]] std::size_t bytes() const noexcept { return all_.bytes() + edited_.bytes() + moved_.bytes(); }

private:
    struct Replica {
        Slot slot = no_slot;
        bool is_edited = false, is_moved = false; // And the host is still to hear of it.
    };

    bool next_event(ows_event &event, std::uint32_t kind, Ring<std::uint64_t> &ids, bool Replica::*is_listed);

    const content::Origins &origins_;
    Table &table_;
    Records &records_;
    CellNeeds &needs_;
    Appearances &appearances_;
    FlatMap<std::uint64_t, Replica, NumberHash> all_;
    Ring<std::uint64_t> edited_, moved_; // May be stale.
};

} // namespace ows::entities
