#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace ows::store {

// An open file of a world. For any thread.
class Readable {
public:
    Readable() = default;
    Readable(const Readable &) = delete;
    Readable &operator=(const Readable &) = delete;
    virtual ~Readable() = default;

    [[nodiscard]] virtual std::uint64_t size() const noexcept = 0;

    // Blocks. Returns fewer bytes than asked only at the end of the file; throws OWS_ERROR_UNAVAILABLE.
    virtual std::size_t read(std::uint64_t offset, std::span<std::byte> into) = 0;
};

// Where a world's files come from: the disk, or the host's reader. For any thread.
class FileSystem {
public:
    FileSystem() = default;
    FileSystem(const FileSystem &) = delete;
    FileSystem &operator=(const FileSystem &) = delete;
    virtual ~FileSystem() = default;

    // Blocks. Throws OWS_ERROR_ABSENT (for a folder too) or OWS_ERROR_UNAVAILABLE.
    virtual std::shared_ptr<Readable> open(const std::string &path) = 0;
};

// The machine's own files.
std::unique_ptr<FileSystem> make_disk_file_system();

} // namespace ows::store
