#include "replay/presence.hpp"

#include "common/credentials.hpp"
#include "common/file.hpp"

#include <system_error>

namespace ows::tools {

Presence::Presence(const World &catalogue, const WorldFiles &files, const std::string &save) : catalogue_(catalogue) {
    std::error_code absent;
    const bool is_new = !is_database(save) && (std::filesystem::file_size(to_path(save), absent) == 0 || absent);
    if (save.empty() || is_new) return;
    saved_files_.emplace(files).save = save;
}

bool Presence::has(const ows_key &key) {
    const auto [known, is_new] = known_.try_emplace(key, false);
    if (!is_new) return known->second;
    if (saved_files_ && !saved_) saved_.emplace(*saved_files_);
    const void *data = nullptr;
    uint64_t size = 0;
    return known->second = ows_chunk_read(saved_ ? saved_->get() : catalogue_.get(), &key, &data, &size, nullptr) !=
                           OWS_ERROR_ABSENT;
}

} // namespace ows::tools
