#pragma once

#include "import/owman/folder.hpp"

#include <deque>
#include <fstream>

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
// is read. They wait in a temporary file, and memory holds only where each run of them lies.
class CellSorter {
public:
    // The temporary file goes beside `output`.
    explicit CellSorter(const std::string &output);
    ~CellSorter();
    CellSorter(const CellSorter &) = delete;
    CellSorter &operator=(const CellSorter &) = delete;

    // Takes those of one file. Its own cell is written even if nothing lies in it, so that the map keeps its extent.
    void add(const Cell &own, std::vector<Entity> entities);
    void write(uint8_t layer, PackWriter &writer, Feedback &feedback);

private:
    struct Run {
        Cell cell;
        uint64_t offset, size;

        auto operator<=>(const Run &) const = default;
    };

    void check_stream() const;

    std::filesystem::path path_;
    std::fstream stream_;
    uint64_t size_ = 0;
    std::deque<Run> runs_;
};

} // namespace ows::tools::owman
