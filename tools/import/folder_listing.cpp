#include "import/folder_listing.hpp"

#include "common/failure.hpp"
#include "common/file.hpp"

#include <system_error>

namespace ows::tools {

std::vector<FolderEntry> list_entries(const std::filesystem::path &folder, Feedback &feedback) {
    std::vector<FolderEntry> entries;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
        feedback.progress("Listing", entries.size(), 0);
        std::error_code ignored;
        entries.push_back({to_name(entry->path().filename()), entry->is_directory(ignored)});
    }
    if (error) refuse("{} cannot be listed: {}.", to_name(folder), error.message());
    return entries;
}

} // namespace ows::tools
