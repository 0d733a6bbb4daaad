#pragma once

// Which files make up an OWMAN world.

#include "import/importer.hpp"

#include <array>
#include <filesystem>

namespace ows::tools::owman {

using Cell = std::array<int32_t, 2>;

struct CellFile {
    Cell cell{};
    std::string name; // Within the world folder.
};

struct Folder {
    std::filesystem::path world; // Holds the cells.
    std::filesystem::path game;  // Its parent, which holds init_file.xml, sprites/ and img/.
    std::vector<CellFile> cells; // One for each cell, sorted.
    bool is_whole = true;        // False when one file was given.

    // The file of this name in the world folder, or else beside it. Empty if there is none.
    [[nodiscard]] std::string find(const std::string &name) const;
};

// Takes the world folder, its parent, or one cell's file. Warns of each file that it leaves out.
Folder list_folder(const ImportRequest &request, Feedback &feedback);

// Counts the cases of one warning, of which a world may have millions, and keeps the few that sort first.
class Tally {
public:
    void add(std::string item);

    [[nodiscard]] uint64_t count() const { return count_; }
    [[nodiscard]] std::string text() const;

private:
    uint64_t count_ = 0;
    std::vector<std::string> first_;
};

} // namespace ows::tools::owman
