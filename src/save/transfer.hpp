#pragma once

#include "save/renumbering.hpp"
#include "save/store.hpp"

namespace ows::save {

// Changes a save on a large scale, as one frame and in little memory: it forgets things, and takes them from another.
class Transfer {
public:
    // With a null `to`, it only reads and counts. `names` are those that the save is to have.
    Transfer(Store *to, SavedNames names) : Transfer(to != nullptr ? to->write() : nullptr, std::move(names)) {}
    Transfer(std::unique_ptr<Writer> to, SavedNames names) noexcept
        : writer_(std::move(to)), names_(std::move(names)) {}

    // The save to take things from. Its layers and spaces are matched by name, or added.
    void take_from(Reader &from, const std::string &path, OnDamage on_damage);
    // From now on a damaged thing is taken too, and is damaged here.
    void keep_damage() noexcept { keeps_damage_ = true; }
    // A key of that save, in the numbering of this one.
    [[nodiscard]] Key renumbered(const Key &key) const { return renumbering_(key); }

    // Takes all that it holds. `total` is how many things that is.
    void take_all(std::uint64_t total, const OnProgress &on_progress);
    // The parts of that. The last comes after all chunks and entities.
    void take_chunks(const SavedBrick &brick);
    void take_chunk(const SavedBrick &brick, const SavedCell &cell);
    void take_entity(const EntityHome &home);
    void take_the_rest();
    // Its `chunks`, `entities` and `records` count what has been taken.
    [[nodiscard]] const Summary &taken() const noexcept { return taken_; }
    // The two halves of taking an entity. Of a damaged one, the first gives all but its position and its body.
    [[nodiscard]] Changes::Entity read_entity(const EntityHome &home);
    void put_entity(const Changes::Entity &entity);
    void forget_chunk(const Key &key);
    void forget_entity(std::uint64_t id);
    // From here on, a layer that holds nothing is as given.
    void regrid(std::uint8_t number, SavedNames::Layer layer);

    void commit(std::uint64_t next_id);

private:
    [[nodiscard]] std::int64_t time_of(const Key &cell);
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
    Summary taken_;
    bool keeps_damage_ = false;
};

} // namespace ows::save
