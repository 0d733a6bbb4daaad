#pragma once

#include "io/host_files.hpp"
#include "io/remote.hpp"

#include <atomic>
#include <map>
#include <mutex>
#include <optional>

namespace ows::io {

// All of one world's files: URLs come from their servers, and the rest from the host's reader or else the disk.
// Each pack is opened once, so all the world's readers see one version of it, whatever becomes of its path, until a
// mount puts another in its place.
class WorldFiles final : public FileSystem {
public:
    WorldFiles(const std::vector<std::string> &packs, const std::optional<ows_file_reader> &file_reader,
               HttpSettings http, ows_world *world, std::uint64_t handle_salt);

    std::shared_ptr<Readable> open(const std::string &path) override { return local_->open(path); }
    MainFile open_pack(const std::string &path) override { return open_pack_within(path, nullptr); }
    // ---- For a mount.
    // On the world's own thread. Returns the path as it will lead to the file from any working folder.
    [[nodiscard]] std::string prepare_for(const std::string &path);
    // The file as it is now. It throws for a URL that is open already, which stands for one version.
    [[nodiscard]] MainFile open_anew(const std::string &path, bool is_mounted);
    // Whether two prepared paths lead to one pack.
    [[nodiscard]] bool is_same_pack(const std::string &a, const std::string &b) const;
    // From now on `open_pack` gives this.
    void keep(const std::string &path, MainFile file);

    // See Remote for these two.
    MainFile open_pack_within(const std::string &path, const platform::Deadline *limit);
    void interrupt(bool for_good) noexcept {
        if (has_urls_) remote_->interrupt(for_good);
    }

    [[nodiscard]] bool has_urls() const noexcept { return has_urls_; }
    // Null without a file reader.
    [[nodiscard]] HostFiles *host() const noexcept { return host_; }

private:
    [[nodiscard]] MainFile open_local(const std::string &path);

    std::unique_ptr<FileSystem> local_;
    HostFiles *host_;
    const HttpSettings http_;
    std::unique_ptr<Remote> remote_;
    std::atomic<bool> has_urls_ = false; // `remote_` has been made.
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
