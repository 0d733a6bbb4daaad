#pragma once

#include "import/entity_sorter.hpp"
#include "import/project/shared_layers.hpp"

#include <deque>

namespace ows::tools::project {

// Gathers the entities of all inputs, since several may put theirs in one cell and a pack takes each cell once.
//
// They wait in a temporary file beside the output. Memory holds 16 bytes for each.
class SharedEntities {
public:
    explicit SharedEntities(const std::string &output) : sorter_(output) {}

    // Makes the cell exist, even with no entity.
    void add_cell(const ows_key &cell) { sorter_.add_cell(cell); }
    // Copies the entity, which has the id, the position and the cell of level 0 that it will have in the pack.
    void add(const Input &input, const ows_entity &entity);

    // Refuses an id that two have. `project` is the project's file.
    void write(const std::string &project, const SharedLayers &layers, PackWriter &writer, Feedback &feedback);

private:
    void refuse_shared_ids();

    EntitySorter sorter_;
    std::deque<std::pair<uint64_t, const Input *>> ids_;
};

} // namespace ows::tools::project
