#pragma once

#include "import/entity_sorter.hpp"
#include "import/importer.hpp"
#include "import/scenes/object.hpp"

#include <deque>
#include <functional>

namespace ows::tools::scenes {

// The cells of a layer of objects. Unless --cell-size has three numbers, they slice X and `second_axis`.
Vec3 object_cell_size(const ImportRequest &request, size_t second_axis = 2);

// Makes a layer by bounds of objects that come in any order.
//
// The objects wait in a temporary file. Memory holds the id and the place of each, and then one cell at a time.
class ObjectWriter {
public:
    // Says where an Object::place is in the input: "line 12".
    using PlaceText = std::function<std::string(size_t place)>;

    ObjectWriter(const ImportRequest &request, const Vec3 &cell_size, PlaceText place_text, Feedback &feedback);

    void add(const Object &object);
    void write(PackWriter &writer);

    // The box round the positions so far.
    [[nodiscard]] const Box &extent() const { return extent_; }

private:
    [[noreturn]] void fail(size_t place, const std::string &cause) const;
    [[nodiscard]] ows_key cell_of(const Vec3 &position, size_t place) const;
    void set_reach(const Object &object, ows_entity &entity);
    void write_cell(EntitySorter::Cell &cell, PackWriter &writer);
    void refuse_repeated_ids();

    std::string file_;
    std::string layer_;
    Vec3 cell_size_;
    Vec3 offset_;
    double distance_ = 0;
    PlaceText place_text_;
    Feedback &feedback_;
    EntitySorter sorter_;
    std::deque<std::pair<uint64_t, size_t>> ids_; // With their places.
    Box extent_;
    uint64_t count_ = 0;
    bool told_of_reach_ = false;
};

} // namespace ows::tools::scenes
