#pragma once

#include "import/maps/spool.hpp"
#include "import/owman/folder.hpp"

namespace ows::tools::owman {

struct Entity {
    uint64_t id = 0;
    Cell cell{}; // The one that it lies in.
    std::array<double, 2> position{};
    std::array<float, 2> half_size{};
    std::string type, json;
    std::vector<std::string> assets;
};

// Gathers entities by the cell that they lie in. Any file may add to any cell, so none is whole until the last file
// is read.
class CellSorter {
public:
    // The temporary file goes beside `output`.
    explicit CellSorter(std::string output) : spool_(std::move(output)) {}

    // Takes those of one file. Its own cell is written even if nothing lies in it, so that the map keeps its extent.
    void add(const Cell &own, const std::vector<Entity> &entities);
    void write(uint8_t layer, PackWriter &writer, Feedback &feedback);

private:
    maps::ChunkSpool spool_;
};

} // namespace ows::tools::owman
