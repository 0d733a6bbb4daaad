#pragma once

#include "runtime/host_files.hpp"
#include "runtime/settings.hpp"

namespace ows::runtime {

// All of one world's files: URLs come from their servers, and the rest from the host's reader or else the disk.
class WorldFiles final : public store::FileSystem {
public:
    WorldFiles(const Settings &settings, ows_world *world, std::uint64_t handle_salt);

    std::shared_ptr<store::Readable> open(const std::string &path) override { return local_->open(path); }
    store::MainFile open_pack(const std::string &path) override { return open_pack_within(path, nullptr); }
    // See store::Remote for these two.
    store::MainFile open_pack_within(const std::string &path, const platform::Deadline *limit);
    void interrupt(bool for_good) noexcept {
        if (remote_ != nullptr) remote_->interrupt(for_good);
    }

    [[nodiscard]] bool has_urls() const noexcept { return remote_ != nullptr; }
    // Null without a file reader.
    [[nodiscard]] HostFiles *host() const noexcept { return host_; }

private:
    std::unique_ptr<store::FileSystem> local_;
    HostFiles *host_;
    std::unique_ptr<store::Remote> remote_;
};

// The same files, for a reader that must not wait long for the network. For one thread at a time.
class HurriedFiles final : public store::FileSystem {
public:
    explicit HurriedFiles(WorldFiles &files) noexcept : files_(files) {}

    // After this long, a read of a URL fails unless the cache has it.
    void allow(double seconds) noexcept { limit_ = platform::Deadline(seconds); }

    std::shared_ptr<store::Readable> open(const std::string &path) override { return files_.open(path); }
    store::MainFile open_pack(const std::string &path) override { return files_.open_pack_within(path, &limit_); }

private:
    WorldFiles &files_;
    platform::Deadline limit_{0};
};

} // namespace ows::runtime
