#pragma once

#include "io/world_files.hpp"
#include "pack/read/pack_reader.hpp"
#include "save/entity_bases.hpp"
#include "save/store.hpp"

#include <atomic>
#include <mutex>

namespace ows::save {

// The base of a saved chunk under which the packs have this.
[[nodiscard]] std::uint64_t base_of(const std::optional<pack::Scanner::Content> &content) noexcept;

// The blocking side of a save: its store, and the packs' chunks that saved ones lie over.
class Backend {
public:
    Backend(const pack::CurrentStack &stack, io::WorldFiles &files)
        : files_(files), stack_(stack), bases_(stack, files_) {}

    // Before any job runs. Without `open`, the first use makes a temporary save.
    void identify(const std::string &world_name) { world_name_ = world_name; }
    void open(const OpenOptions &options);
    // While no job runs. From now on the store is a scratch copy of what it was.
    void work_on_copy(const OnProgress &on_progress) { store_ = store_->scratch_copy(on_progress); }

    // ---- For any thread.
    [[nodiscard]] Store &store();
    // Null while nothing has been saved.
    [[nodiscard]] std::unique_ptr<Reader> read() { return is_open_ ? store_->read() : nullptr; }
    // Null unless other servers may write the save too.
    [[nodiscard]] Leases *leases() const noexcept { return is_open_ ? store_->leases() : nullptr; }
    void learn_names(const SavedNames &names) {
        if (is_open_) store_->learn_names(names);
    }
    // As it was opened, so it may hold a password.
    [[nodiscard]] const std::string &address() const noexcept { return address_; }
    // What messages call the save.
    [[nodiscard]] const std::string &path() const noexcept { return path_; }
    [[nodiscard]] std::uint64_t stack_id() const { return stack_.get()->id; }
    [[nodiscard]] std::size_t bytes() const noexcept { return is_open_ ? store_->memory_bytes() : 0; }
    // Looks at the size of an open save's files. If it cannot, the last size stands.
    void measure_disk() noexcept;
    // What that has found. It never blocks.
    [[nodiscard]] std::uint64_t disk_bytes() const noexcept { return disk_bytes_; }

    // A chunk that cannot be read by the deadline, if it must come from the network, gives unknown_base, so that it
    // never stops a commit.
    [[nodiscard]] std::uint64_t base_of(const Key &key, const platform::Deadline &deadline);
    // The same for the entities of a cell.
    [[nodiscard]] CellBases bases_in(const Key &cell, const platform::Deadline &deadline);
    // As the function of that name. Each read may wait `network_s`.
    void for_each_packed_entity(const std::bitset<256> &layers, double network_s,
                                const std::function<bool(const Key &, std::uint64_t)> &visit);

private:
    io::HurriedFiles files_;
    std::string world_name_, address_, path_ = "(temporary)";
    const pack::CurrentStack &stack_;
    std::mutex opening_, reading_bases_, measuring_;
    std::unique_ptr<Store> store_;
    std::atomic<bool> is_open_ = false;
    std::atomic<std::uint64_t> disk_bytes_ = 0;
    pack::PackReader bases_;
};

} // namespace ows::save
