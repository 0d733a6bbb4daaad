#pragma once

#include "save/renumbering.hpp"
#include "save/store.hpp"

namespace ows::save {

// Changes a save on a large scale, as one frame and in little memory: it forgets things, and takes them from another.
class Transfer {
public:
    // With a null `to`, it only reads and counts. `names` are those that the save is to have.
    Transfer(Store *to, SavedNames names) : writer_(to != nullptr ? to->write() : nullptr), names_(std::move(names)) {}

    // The save to take things from. Its layers and spaces are matched by name, or added.
    void take_from(Reader &from, const std::string &path, OnDamage on_damage);
    // A key of that save, in the numbering of this one.
    [[nodiscard]] Key renumbered(const Key &key) const { return renumbering_(key); }

    // These are false for a thing that is damaged, and left out.
    bool take_chunk(const SavedBrick &brick, const SavedCell &cell);
    bool take_entity(const EntityHome &home);
    // The two halves of that. Of a damaged one, the first gives all but its position and its body.
    [[nodiscard]] Changes::Entity read_entity(const EntityHome &home);
    void put_entity(const Changes::Entity &entity);
    void take_record(std::string_view name, format::Bytes bytes);
    void forget_chunk(const Key &key);
    void forget_entity(std::uint64_t id);
    // From here on, a layer that holds nothing is as given.
    void regrid(std::uint8_t number, SavedNames::Layer layer);

    void commit(std::uint64_t next_id);

private:
    void write_if_full();
    void write();

    std::unique_ptr<Writer> writer_;
    SavedNames names_;
    Changes batch_;
    Reader *from_ = nullptr;
    SavedNames from_names_;
    OnDamage on_damage_;
    Renumbering renumbering_;
    std::optional<SavedBrick> brick_; // Of the last entity.
};

} // namespace ows::save
