#pragma once

#include "io/file_pool.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace ows::io {

// The main file of a folder of slices.
constexpr const char *index_file_name = "index.ows";

// An open file of a world. For any thread.
class Readable {
public:
    Readable() = default;
    Readable(const Readable &) = delete;
    Readable &operator=(const Readable &) = delete;
    virtual ~Readable() = default;

    [[nodiscard]] virtual std::uint64_t size() const noexcept = 0;

    // Blocks. Returns fewer bytes than asked only at the end of the file; throws OWS_ERROR_UNAVAILABLE, or
    // OWS_ERROR_MISMATCH if the file has become another version.
    virtual std::size_t read(std::uint64_t offset, std::span<std::byte> into) = 0;
    // The same, but it may stop after `needed` bytes where the rest would cost more.
    virtual std::size_t read_ahead(std::uint64_t offset, std::span<std::byte> into, std::size_t /*needed*/) {
        return read(offset, into);
    }
    // A slice in the same folder, which should have that content id. Null: it is opened by its path.
    virtual std::shared_ptr<Readable> open_beside(const std::string & /*name*/, std::uint64_t /*content_id*/) {
        return nullptr;
    }

    // Whether its path leads to another version of its pack now. Only a file on the disk can tell. Blocks briefly.
    [[nodiscard]] virtual bool has_been_rewritten() const { return false; }

    // ---- Only a file on a server does more than this.
    // Whether it is a RemoteFile.
    [[nodiscard]] virtual bool is_remote() const noexcept { return false; }
    // The widest gap that a merged read may span.
    [[nodiscard]] virtual std::uint64_t most_gap_bytes() const noexcept { return UINT64_MAX; }
    // Whether reads should be merged at all just now.
    [[nodiscard]] virtual bool may_merge() const noexcept { return true; }
    // This range proved damaged, and `got` is what came of it. No cache gives those bytes again. Returns true if they
    // may have been garbled on the way: then read the range again. That ends with sound bytes, with a read that fails,
    // or with false, which means that the file itself is damaged.
    [[nodiscard]] virtual bool distrust(std::uint64_t /*offset*/, std::uint64_t /*size*/,
                                        std::span<const std::byte> /*got*/) noexcept {
        return false;
    }
};

// A pack in one file, or the index of a folder of slices.
struct MainFile {
    std::string path; // For messages, so a URL is without its credentials.
    std::shared_ptr<Readable> file;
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
    // Opens `path`, or else `path`/index.ows.
    virtual MainFile open_pack(const std::string &path);

    // Where every reader of these files keeps its slices open, so that one cap holds for them all.
    [[nodiscard]] virtual FilePool &pool() noexcept { return pool_; }

private:
    FilePool pool_;
};

// The path of `name` in the folder that holds the file `path`.
[[nodiscard]] std::string path_beside(const std::string &path, const std::string &name);

// The machine's own files.
std::unique_ptr<FileSystem> make_disk_file_system();

} // namespace ows::io
