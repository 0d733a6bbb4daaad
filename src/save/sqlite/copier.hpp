#pragma once

#include "save/sqlite/tables.hpp"

#include <set>

namespace ows::save {

// Walks over all that a save's index vouches for, checks each row, and copies it as it is. The copy has no free space,
// and its rows lie in the order of their keys. A damaged thing stays in its index without rows, so it is damaged there
// too.
class Copier {
public:
    // `from` stays at one frame meanwhile. With a null `to`, it only checks.
    Copier(Tables &from, Tables *to, OnDamage on_damage);

    // Does about a megabyte. True when all is done.
    bool step();
    // As Snapshot's.
    [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> progress() const noexcept;
    // Does all the rest.
    void run(const OnProgress &on_progress);

    // The copy's, which the caller writes.
    [[nodiscard]] const entry::Head &head() const noexcept { return head_; }
    // True if it has met damage that was not known when the save's file was made.
    [[nodiscard]] bool has_new_damage() const noexcept {
        return has_lost_index_ || head_.known_damage > old_.known_damage;
    }
    // True if it has left out things that it cannot name.
    [[nodiscard]] bool has_lost_index() const noexcept { return has_lost_index_; }

private:
    // Returns the copy's value for the entry.
    [[nodiscard]] format::Bytes copy_entry(entry::Kind kind, format::ByteView key, format::ByteView value);
    void copy_brick(SavedBrick &brick);
    void copy_group(const Key &key, entry::Group &group);
    void copy_homes(const entry::Homes &homes);
    void copy_record(const std::string &name, entry::Record &record);
    // Null, or a phrase that says what is wrong.
    [[nodiscard]] const char *copy_parts(const Blob &from, const Blob &to, std::uint32_t first_part);
    void put(Tables::Bulk table, std::uint64_t row, format::ByteView bytes);
    void report(const Damage &damage);
    void check_counts();

    Tables &from_;
    Tables *to_;
    OnDamage on_damage_;
    const entry::Head old_;
    entry::Head head_;
    const SavedNames names_;
    std::size_t phase_ = 0;
    format::Bytes after_; // The last key of this phase.
    std::uint64_t step_bytes_ = 0;
    std::set<std::uint64_t> damaged_entities_;
    bool has_lost_index_ = false, has_told_flaw_ = false;
};

} // namespace ows::save
