#pragma once

// Files and folders, by UTF-8 path. A failure throws an Error that names the path and the system's reason.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <system_error>
#include <vector>

namespace ows::platform {

// An open file with no position of its own, so any number of threads may read it.
class File {
public:
    enum class Mode : std::uint8_t {
        read,    // Throws OWS_ERROR_ABSENT unless it is a regular file.
        create,  // A new file, to write and read.
        scratch, // The same, but it vanishes when it is closed or the process dies.
        update,  // To write and read; made if it is not there.
    };

    // Messages call the file `shown_path`.
    File(const std::string &path, Mode mode, std::string shown_path);
    File(const File &) = delete;
    File &operator=(const File &) = delete;
    ~File();

    // As it was when opened.
    [[nodiscard]] std::uint64_t size() const noexcept { return size_; }

    // Returns fewer bytes than asked only at the end of the file.
    [[nodiscard]] std::size_t read(std::uint64_t offset, std::span<std::byte> into) const;
    void write(std::uint64_t offset, std::span<const std::byte> bytes) const;
    // Returns once all that was written is on the disk.
    void sync() const;

private:
    std::string shown_path_;
    std::intptr_t handle_ = -1;
    std::uint64_t size_ = 0;
};

// Gives `from` the name `to` in one step, in place of any file there.
void replace_file(const std::string &from, const std::string &to, const std::string &shown_path);
inline void replace_file(const std::string &from, const std::string &to) { replace_file(from, to, to); }
// Makes a folder's new names durable, where the system can.
void sync_folder(const std::string &folder) noexcept;

enum class PathKind : std::uint8_t { nothing, file, folder, other };

[[nodiscard]] PathKind kind_of(const std::string &path);
// Whether both exist and are one file, by whatever names.
[[nodiscard]] bool same_file(const std::string &a, const std::string &b);
// Where symbolic links lead; `path` itself when nothing is there.
[[nodiscard]] std::string resolve_links(const std::string &path);
// `path` as it leads from the present working folder, so that it names the same file after that has changed. Links
// are not followed. Empty stays empty.
[[nodiscard]] std::string absolute_path(const std::string &path);
// The folder that holds `path`; "." for a bare name.
[[nodiscard]] std::string parent_of(const std::string &path);
[[nodiscard]] std::vector<std::string> names_in(const std::string &folder);
// A path in `folder` with a random hidden name.
[[nodiscard]] std::string temporary_path(const std::string &folder);
// The system's folder for temporary files.
[[nodiscard]] std::string temporary_folder();
// 0 if there is no such file.
[[nodiscard]] std::uint64_t size_of(const std::string &path);
// Gives `to` the permissions of `from`, if it can.
void try_copy_permissions(const std::string &from, const std::string &to);
void create_folder(const std::string &path, const std::string &shown_path);
// Removes a file or an empty folder, if it can.
void try_remove(const std::string &path) noexcept;

// Throws `Cannot <verb> "<path>": <reason>.` as OWS_ERROR_UNAVAILABLE, or OWS_ERROR_NO_MEMORY.
[[noreturn]] void throw_file_error(const char *verb, const std::string &path, const std::error_code &reason);

#ifdef _WIN32
[[nodiscard]] std::wstring to_wide(const std::string &utf8);
[[nodiscard]] std::string to_utf8(const std::wstring &wide);
[[nodiscard]] std::string system_message(int code);
#endif

} // namespace ows::platform
