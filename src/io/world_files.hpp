#pragma once

#include "io/host_files.hpp"
#include "io/remote.hpp"

#include <map>
#include <mutex>
#include <optional>

namespace ows::io {

// All of one world's files: URLs come from their servers, and the rest from the host's reader or else the disk.
// Each pack is opened once, so all the world's readers see one version of it, whatever becomes of its path.
class WorldFiles final : public FileSystem {
public:
    WorldFiles(const std::vector<std::string> &packs, const std::optional<ows_file_reader> &file_reader,
               const HttpSettings &http, ows_world *world, std::uint64_t handle_salt);

    std::shared_ptr<Readable> open(const std::string &path) override { return local_->open(path); }
    MainFile open_pack(const std::string &path) override { return open_pack_within(path, nullptr); }
    // See Remote for these two.
    MainFile open_pack_within(const std::string &path, const platform::Deadline *limit);
    void interrupt(bool for_good) noexcept {
        if (remote_ != nullptr) remote_->interrupt(for_good);
    }

    [[nodiscard]] bool has_urls() const noexcept { return remote_ != nullptr; }
    // Null without a file reader.
    [[nodiscard]] HostFiles *host() const noexcept { return host_; }

private:
    std::unique_ptr<FileSystem> local_;
    HostFiles *host_;
    std::unique_ptr<Remote> remote_;
    std::mutex mutex_;
    std::map<std::string, MainFile> local_packs_; // By the path that was given.
};

// The same files, for a reader that must not wait long for the network. For one thread at a time.
class HurriedFiles final : public FileSystem {
public:
    explicit HurriedFiles(WorldFiles &files) noexcept : files_(files) {}

    // After this, a read of a URL fails unless the cache has it.
    void allow(const platform::Deadline &until) noexcept { limit_ = until; }

    std::shared_ptr<Readable> open(const std::string &path) override { return files_.open(path); }
    MainFile open_pack(const std::string &path) override { return files_.open_pack_within(path, &limit_); }
    [[nodiscard]] FilePool &pool() noexcept override { return files_.pool(); }

private:
    WorldFiles &files_;
    platform::Deadline limit_{0};
};

} // namespace ows::io
