#pragma once

#include "import/maps/spool.hpp"

#include <owstream/entities.h>

#include <vector>

namespace ows::tools {

// Gathers entities that come in any order by their cells, since a pack takes each cell once.
//
// They wait in a temporary file beside the output, and memory holds one cell's at a time.
class EntitySorter {
public:
    // What a cell was given, in the order that it came. The pointers last until the next cell.
    struct Cell {
        ows_key key{};
        std::vector<ows_entity> entities;
        std::vector<std::string_view> notes; // One for each entity.
    };

    explicit EntitySorter(std::string output) : spool_(std::move(output)) {}

    // Makes a cell of level 0 exist, even with no entity.
    void add_cell(const ows_key &cell);
    // Copies the entity, whose cell is of level 0, with all that it points to. `note` is the caller's own bytes.
    void add(const ows_entity &entity, std::string_view note = {});
    // Hands over each cell once.
    void drain(Feedback &feedback, const std::function<void(Cell &)> &take);

private:
    maps::ChunkSpool spool_;
};

} // namespace ows::tools
