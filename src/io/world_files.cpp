#include "io/world_files.hpp"

#include "base/error.hpp"

#include <algorithm>

namespace ows::io {
namespace {

// What comes before "://", in lower case; empty for a path. One letter is a drive.
std::string scheme_of(const std::string &path) {
    std::string scheme;
    for (const char letter : path) {
        const char lower = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
        if ((lower < 'a' || lower > 'z') && (lower < '0' || lower > '9')) break;
        scheme += lower;
    }
    return scheme.size() > 1 && path.compare(scheme.size(), 3, "://") == 0 ? scheme : "";
}

bool is_web_url(const std::string &path) {
    const std::string scheme = scheme_of(path);
    return scheme == "http" || scheme == "https";
}

} // namespace

WorldFiles::WorldFiles(const std::vector<std::string> &packs, const std::optional<ows_file_reader> &file_reader,
                       const HttpSettings &http, ows_world *world, std::uint64_t handle_salt)
    : local_(file_reader ? std::make_unique<HostFiles>(*file_reader, world, handle_salt) : make_disk_file_system()),
      host_(file_reader ? static_cast<HostFiles *>(local_.get()) : nullptr),
      remote_(std::ranges::any_of(packs, is_web_url) ? make_remote(http) : nullptr) {}

MainFile WorldFiles::open_pack_within(const std::string &path, const platform::Deadline *limit) {
    if (remote_ != nullptr && is_web_url(path)) return remote_->open_pack(path, limit);
    // The rest of it is not shown, since it may hold a password.
    if (const std::string scheme = scheme_of(path); host_ == nullptr && !scheme.empty()) {
        throw Error(OWS_ERROR_UNSUPPORTED,
                    "A URL that starts with " + scheme + ":// cannot be opened. Give a path, or an http or https URL.");
    }
    const std::scoped_lock lock(mutex_);
    MainFile &pack = local_packs_[path];
    if (pack.file == nullptr) pack = local_->open_pack(path);
    return pack;
}

} // namespace ows::io
