#pragma once

#include "runtime/world_files.hpp"
#include "store/catalog.hpp"
#include "store/save_file.hpp"
#include "store/scanner.hpp"

#include <mutex>

namespace ows::runtime {

// The blocking side of a save: its file, and the packs' chunks that saved ones lie over.
class SaveBackend {
public:
    SaveBackend(const std::vector<std::string> &packs, WorldFiles &files) : packs_(packs), files_(files) {}

    // Before any job runs. Without `open`, the first use makes a temporary save.
    void identify(const store::Catalog &catalog);
    void open(const std::string &path, const std::string &snapshot);

    // For any thread.
    [[nodiscard]] store::SaveFile &file();
    [[nodiscard]] std::uint64_t stack() const noexcept { return stack_; }

    // For one thread at a time. A chunk that cannot be read gives an unknown base, so that it never stops a commit.
    [[nodiscard]] store::SavedBase base_of(const Key &key);
    // The calls of base_of from now on may wait this long for the network, in all.
    void allow_network(double seconds) noexcept { files_.allow(seconds); }

private:
    // A catalog of its own, since the world's belongs to the update thread.
    struct Packs {
        Packs(const std::vector<std::string> &paths, store::FileSystem &files);

        BlockPool pool{{}, 1U << 16U};
        store::Catalog catalog{pool};
        store::Scanner scanner;
    };

    const std::vector<std::string> &packs_;
    HurriedFiles files_;
    std::string world_name_;
    std::uint64_t stack_ = 0;
    std::size_t pack_layers_ = 0, pack_spaces_ = 0;
    std::mutex mutex_;
    std::unique_ptr<store::SaveFile> file_;
    std::unique_ptr<Packs> bases_;
};

} // namespace ows::runtime
