#pragma once

#include "io/payload.hpp"
#include "io/world_files.hpp"
#include "pack/read/pack_reader.hpp"
#include "save/save_file.hpp"

#include <atomic>
#include <mutex>

namespace ows::save {

// The blocking side of a save: its file, and the packs' chunks that saved ones lie over.
class Backend {
public:
    Backend(const std::vector<std::string> &packs, io::WorldFiles &files) : files_(files), bases_(packs, files_) {}

    // Before any job runs. Without `open`, the first use makes a temporary save.
    void identify(const pack::Catalog &catalog);
    void open(const std::string &path, const std::string &snapshot);

    // For any thread.
    [[nodiscard]] SaveFile &file();
    [[nodiscard]] const pack::PackStack &stack() const noexcept { return stack_; }

    // Reads a saved chunk into `payload`, with the world's numbers for its assets.
    void read_chunk(const pack::Schema &schema, const Key &saved_key, io::Payload &payload);
    [[nodiscard]] std::size_t bytes() const noexcept { return is_open_ ? file_->memory_bytes() : 0; }

    // For one thread at a time. A chunk that cannot be read gives an unknown base, so that it never stops a commit.
    [[nodiscard]] SavedBase base_of(const Key &key);
    // The calls of base_of from now on may wait this long for the network, in all.
    void allow_network(double seconds) noexcept { files_.allow(seconds); }

private:
    io::HurriedFiles files_;
    std::string world_name_;
    pack::PackStack stack_;
    std::mutex mutex_;
    std::unique_ptr<SaveFile> file_;
    std::atomic<bool> is_open_ = false;
    pack::PackReader bases_;
};

} // namespace ows::save
