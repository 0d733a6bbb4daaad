#pragma once

#include "io/world_files.hpp"
#include "pack/read/pack_reader.hpp"
#include "save/save_file.hpp"

#include <mutex>

namespace ows::runtime {

// The blocking side of a save: its file, and the packs' chunks that saved ones lie over.
class SaveBackend {
public:
    SaveBackend(const std::vector<std::string> &packs, io::WorldFiles &files) : files_(files), bases_(packs, files_) {}

    // Before any job runs. Without `open`, the first use makes a temporary save.
    void identify(const pack::Catalog &catalog);
    void open(const std::string &path, const std::string &snapshot);

    // For any thread.
    [[nodiscard]] save::SaveFile &file();
    [[nodiscard]] const pack::PackStack &stack() const noexcept { return stack_; }

    // For one thread at a time. A chunk that cannot be read gives an unknown base, so that it never stops a commit.
    [[nodiscard]] save::SavedBase base_of(const Key &key);
    // The calls of base_of from now on may wait this long for the network, in all.
    void allow_network(double seconds) noexcept { files_.allow(seconds); }

private:
    io::HurriedFiles files_;
    std::string world_name_;
    pack::PackStack stack_;
    std::mutex mutex_;
    std::unique_ptr<save::SaveFile> file_;
    pack::PackReader bases_;
};

} // namespace ows::runtime
