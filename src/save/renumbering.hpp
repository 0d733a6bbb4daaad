#pragma once

#include "save/contents.hpp"

namespace ows::save {

// Translates the keys of one save into the numbering of another, whose layers and spaces are matched by name.
class Renumbering {
public:
    Renumbering() = default;
    // Adds to `into` the names that it lacks. Throws if a layer of the save at `path` differs from its namesake.
    Renumbering(const SavedNames &from, const std::string &path, SavedNames &into);

    [[nodiscard]] Key operator()(Key key) const {
        key.layer = layers_.at(key.layer);
        key.space = spaces_.at(key.space);
        return key;
    }
    [[nodiscard]] bool changes_nothing() const noexcept;

private:
    std::vector<std::uint8_t> layers_;
    std::vector<std::uint16_t> spaces_;
};

} // namespace ows::save
