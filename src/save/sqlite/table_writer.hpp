#pragma once

#include "save/entity_rules.hpp"
#include "save/sqlite/tables.hpp"

#include <map>

namespace ows::save {

// Applies the changes of one frame inside a transaction, and keeps the index in step with the rows.
class TableWriter {
public:
    explicit TableWriter(Tables &tables);
    TableWriter(const TableWriter &) = delete;
    TableWriter &operator=(const TableWriter &) = delete;
    ~TableWriter() { tables_.codec.drop_encoder(); }

    // Returns the bricks that it has changed.
    std::vector<SavedBrick> apply(const Changes &changes);
    // Writes the head, and returns it.
    const entry::Head &finish();

private:
    // An entity that comes into a cell, moves in it, or leaves it.
    struct Placement {
        Key group;
        entry::Group::Member member;
        const Changes::Entity *put; // Null if it leaves.
        std::int64_t added_bytes;
        std::int64_t written_s;
    };

    void write_names(const SavedNames &names, const std::bitset<256> &regridded);
    void write_chunks(const Changes &changes);
    void write_chunk(const Changes::Chunk &chunk, const Changes &changes);
    void write_bytes(const Blob &blob, const Changes::Chunk &chunk);
    void write_entities(const Changes &changes);
    // False if the homes are as they were.
    [[nodiscard]] bool write_entity(const EntityChange &change, const Changes &changes, entry::Homes &homes);
    // Each home is null if there is none, or it is destroyed.
    void write_place_and_body(const EntityChange &change, const EntityHome *old, const EntityHome *next);
    void replace_bases(const EntityBases &bases);
    void place(const Key &cell, const Changes::Entity &entity, bool stays, std::int64_t added_bytes);
    void write_group(std::span<const Placement> placements);
    void write_record(const Changes::Record &record);
    void write_over_changed(const OverChanged &found);

    [[nodiscard]] BrickShape shape_of(const Key &key) const;
    [[nodiscard]] SavedBrick &brick_of(const Key &cell);
    [[nodiscard]] static SavedCell &cell_in(SavedBrick &brick, std::uint32_t slot);
    // An empty value erases the entry.
    void set(const format::Bytes &key, const format::Bytes &value);

    Tables &tables_;
    entry::Head head_;
    const std::uint64_t stamp_;
    const SavedNames *names_ = nullptr;
    SavedNames own_names_;
    std::map<Key, SavedBrick> bricks_;
    std::vector<Placement> placements_;
};

} // namespace ows::save
