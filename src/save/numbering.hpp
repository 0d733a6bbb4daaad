#pragma once

#include "pack/schema.hpp"
#include "save/contents.hpp"

#include <memory>

namespace ows::save {

// A layer of a world, as a save describes it.
[[nodiscard]] SavedNames::Layer as_saved(const pack::LayerInfo &layer);

// How a world's layers and spaces are numbered in its save. What belongs to those that the world lacks is kept, unseen.
class Numbering {
public:
    // Immutable once shared, so that a commit can take it along.
    struct Table {
        SavedNames names;
        std::vector<std::uint8_t> layers; // By the world's number.
        std::vector<std::uint16_t> spaces;

        [[nodiscard]] Key to_save(Key key) const noexcept {
            key.layer = layers[key.layer];
            key.space = spaces[key.space];
            return key;
        }
        // As Numbering's, but slower.
        [[nodiscard]] std::optional<Key> to_world(Key key) const noexcept;
    };

    void load(SavedNames names, const std::string &path);
    // The save has these layers now, which differ only in some that the world has not named yet.
    void replace_layers(std::vector<SavedNames::Layer> layers);
    // Gives a number to each name of the schema that has none. Throws if a layer disagrees with the save's.
    void name(const pack::Schema &schema);
    // Throws as `name` would for a layer that is about to be added.
    void check_layer(const pack::LayerInfo &layer) const;

    [[nodiscard]] const std::shared_ptr<const Table> &table() const noexcept { return table_; }
    [[nodiscard]] Key to_save(const Key &key) const noexcept { return table_->to_save(key); }
    // Empty for a key that the world has no names for.
    [[nodiscard]] std::optional<Key> to_world(const Key &saved) const noexcept;

private:
    std::string path_;
    std::shared_ptr<const Table> table_ = std::make_shared<Table>();
    std::vector<int> world_layers_, world_spaces_;       // By the save's number; -1 for none.
    std::map<std::string, std::uint16_t> loaded_spaces_; // Those that the save had when it was opened.
};

} // namespace ows::save
