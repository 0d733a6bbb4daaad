#include "platform/file.hpp"

#include "base/error.hpp"

#include <boost/filesystem/directory.hpp>
#include <boost/filesystem/operations.hpp>

#include <cstdio>
#include <random>

namespace ows::platform {
namespace {

namespace fs = boost::filesystem;

#ifdef _WIN32
fs::path native_path(const std::string &path) { return to_wide(path); }
std::string path_text(const fs::path &path) { return to_utf8(path.native()); }
std::string reason_text(const std::error_code &reason) {
    // Boost has a system category of its own.
    return std::string(reason.category().name()) == "system" ? system_message(reason.value()) : reason.message();
}
#else
fs::path native_path(const std::string &path) { return path; }
std::string path_text(const fs::path &path) { return path.native(); }
std::string reason_text(const std::error_code &reason) { return reason.message(); }
#endif

} // namespace

void throw_file_error(const char *verb, const std::string &path, const std::error_code &reason) {
    std::string text = reason_text(reason);
    text.erase(text.find_last_not_of(". \r\n") + 1);
    const ows_status status = reason == std::errc::not_enough_memory ? OWS_ERROR_NO_MEMORY : OWS_ERROR_UNAVAILABLE;
    throw Error(status, std::string("Cannot ") + verb + " \"" + path + "\": " + text + ".");
}

PathKind kind_of(const std::string &path) {
    boost::system::error_code failure;
    switch (fs::status(native_path(path), failure).type()) {
    case fs::file_not_found: return PathKind::nothing;
    case fs::regular_file: return PathKind::file;
    case fs::directory_file: return PathKind::folder;
    case fs::status_error: throw_file_error("reach", path, failure);
    default: return PathKind::other;
    }
}

bool same_file(const std::string &a, const std::string &b) {
    boost::system::error_code failure;
    return fs::equivalent(native_path(a), native_path(b), failure);
}

std::string resolve_links(const std::string &path) {
    boost::system::error_code failure;
    if (!fs::is_symlink(native_path(path), failure)) return path;
    const fs::path target = fs::canonical(native_path(path), failure);
    return failure ? path : path_text(target);
}

std::string absolute_path(const std::string &path) {
    const fs::path given = native_path(path);
    if (given.empty() || given.is_absolute()) return path;
    boost::system::error_code failure;
    const fs::path working_folder = fs::current_path(failure);
    if (failure == boost::system::errc::not_enough_memory) throw std::bad_alloc();
    // A working folder that has been removed has no name, and whoever opens the path will say what is wrong.
    return failure ? path : path_text(fs::absolute(given, working_folder));
}

std::string parent_of(const std::string &path) {
    const fs::path parent = native_path(path).remove_trailing_separator().parent_path();
    return parent.empty() ? "." : path_text(parent);
}

std::vector<std::string> names_in(const std::string &folder) {
    std::vector<std::string> names;
    boost::system::error_code failure;
    for (fs::directory_iterator at(native_path(folder), failure); !failure && at != fs::directory_iterator();
         at.increment(failure)) {
        names.push_back(path_text(at->path().filename()));
    }
    if (failure) throw_file_error("list", folder, failure);
    return names;
}

std::string temporary_path(const std::string &folder) {
    std::random_device random;
    const std::uint64_t high = random();
    return path_text(native_path(folder) / (".owstream-" + std::to_string((high << 32U) | random()) + ".tmp"));
}

std::string temporary_folder() {
    boost::system::error_code failure;
    const fs::path folder = fs::temp_directory_path(failure);
    if (failure) throw_file_error("find", "the temporary folder", failure);
    return path_text(folder);
}

std::uint64_t size_of(const std::string &path) {
    boost::system::error_code failure;
    const std::uint64_t size = fs::file_size(native_path(path), failure);
    if (failure && kind_of(path) == PathKind::file) throw_file_error("reach", path, failure);
    return failure ? 0 : size;
}

void try_copy_permissions(const std::string &from, const std::string &to) {
    boost::system::error_code failure;
    const fs::file_status status = fs::status(native_path(from), failure);
    if (!failure) fs::permissions(native_path(to), status.permissions(), failure);
}

void create_folder(const std::string &path, const std::string &shown_path) {
    boost::system::error_code failure;
    fs::create_directory(native_path(path), failure);
    if (failure) throw_file_error("create the folder", shown_path, failure);
}

void try_remove(const std::string &path) noexcept {
#ifdef _WIN32
    try {
        boost::system::error_code ignored;
        fs::remove(native_path(path), ignored);
    } catch (const std::exception &) {
        return; // No memory even for the path.
    }
#else
    // It takes no memory, so a failure for want of that can still be tidied up.
    static_cast<void>(std::remove(path.c_str()));
#endif
}

} // namespace ows::platform
