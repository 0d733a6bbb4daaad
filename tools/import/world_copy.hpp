#pragma once

#include "common/world.hpp"
#include "import/pack_writer.hpp"

#include <set>

namespace ows::tools {

// Where a pack could not take a world as it was.
struct CopyNotes {
    std::set<std::string> missing_assets; // Things name them, and the world has none of that name.
    std::vector<std::string> dropped_records;
    // As in EntityCopy.
    uint64_t renumbered_entities = 0;
    uint64_t off_map_entities = 0;
    uint64_t fetched_entities = 0;
};

// Adds all of a world, as its save has it, to an empty pack. Damage is thrown as a Failure.
CopyNotes copy_world(const World &world, PackWriter &writer, Feedback &feedback);

} // namespace ows::tools
