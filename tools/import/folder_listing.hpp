#pragma once

#include "common/feedback.hpp"

#include <filesystem>
#include <string>
#include <vector>

namespace ows::tools {

struct FolderEntry {
    std::string name; // Without its folder.
    bool is_folder = false;
};

// A folder's own files and subfolders, in no order. A link counts as what it leads to.
std::vector<FolderEntry> list_entries(const std::filesystem::path &folder, Feedback &feedback);

} // namespace ows::tools
