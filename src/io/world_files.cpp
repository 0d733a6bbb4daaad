#include "io/world_files.hpp"

#include "platform/file.hpp"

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
                       HttpSettings http, ows_world *world, std::uint64_t handle_salt)
    : local_(file_reader ? std::make_unique<HostFiles>(*file_reader, world, handle_salt) : make_disk_file_system()),
      host_(file_reader ? static_cast<HostFiles *>(local_.get()) : nullptr), http_(std::move(http)) {
    for (const std::string &path : packs) static_cast<void>(prepare_for(path));
}

std::string WorldFiles::prepare_for(const std::string &path) {
    if (is_web_url(path) && !has_urls_) {
        remote_ = make_remote(http_);
        has_urls_ = true;
    }
    return host_ != nullptr || !scheme_of(path).empty() ? path : platform::absolute_path(path);
}

MainFile WorldFiles::open_local(const std::string &path) {
    // The rest of it is not shown, since it may hold a password.
    if (const std::string scheme = scheme_of(path); host_ == nullptr && !scheme.empty()) {
        throw Error(OWS_ERROR_UNSUPPORTED,
                    "A URL that starts with " + scheme + ":// cannot be opened. Give a path, or an http or https URL.");
    }
    return local_->open_pack(path);
}

MainFile WorldFiles::open_pack_within(const std::string &path, const platform::Deadline *limit) {
    if (is_web_url(path)) return remote_->open_pack(path, limit);
    const std::scoped_lock lock(mutex_);
    MainFile &pack = local_packs_[path];
    if (pack.file == nullptr) pack = open_local(path);
    return pack;
}

MainFile WorldFiles::open_anew(const std::string &path, bool is_mounted) {
    if (!is_web_url(path)) return open_local(path);
    if (!is_mounted) return remote_->open_pack(path, nullptr);
    throw Error(OWS_ERROR_UNSUPPORTED,
                "That URL is mounted already, and stands for one version. Give a new version a URL of its own.");
}

bool WorldFiles::is_same_pack(const std::string &a, const std::string &b) const {
    return a == b || (host_ == nullptr && !is_web_url(a) && !is_web_url(b) && platform::same_file(a, b));
}

void WorldFiles::keep(const std::string &path, MainFile file) {
    const std::scoped_lock lock(mutex_);
    if (!is_web_url(path)) local_packs_[path] = std::move(file);
}

} // namespace ows::io
