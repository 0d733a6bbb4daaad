#pragma once

#include "content/origins.hpp"
#include "grid/hilbert.hpp"

#include <owstream/pack.h>

namespace ows::content {

// Blocking reads of the packs with the save laid over them, for tools.
class WholeReader {
public:
    WholeReader(pack::Catalog &catalog, io::FileSystem &files, const Origins &origins, const save::Journal &journal,
                save::Backend &backend, io::Payloads &payloads)
        : catalog_(catalog), files_(files), origins_(origins), journal_(journal), backend_(backend),
          payloads_(payloads), scanner_(catalog, files) {}
    WholeReader(const WholeReader &) = delete;
    WholeReader &operator=(const WholeReader &) = delete;
    ~WholeReader() { payloads_.release(held_); }

    std::uint32_t list(std::optional<Key> after, std::span<ows_chunk_entry> entries);

    // These last until the next of either.
    std::optional<std::span<const std::byte>> read(const Key &key);
    StoredCell read_stored_cell(const Key &cell);

    using Damage = std::function<void(const Key *, const std::string &)>;
    std::uint64_t verify(const Damage &on_damage, const std::function<void(std::uint64_t, std::uint64_t)> &on_progress);

private:
    [[nodiscard]] Order place_of(const Key &key) const noexcept;
    [[nodiscard]] bool precedes(const Key &a, const Key &b) const noexcept { return place_of(a) < place_of(b); }
    const std::vector<Key> &changed_keys();
    io::Payload &hold(io::Payload *payload);
    [[nodiscard]] const char *find_fault(const Key &key, std::span<const std::byte> chunk) const;
    std::uint64_t decode_changed_cells(const Damage &on_damage);

    pack::Catalog &catalog_;
    io::FileSystem &files_;
    const Origins &origins_;
    const save::Journal &journal_;
    save::Backend &backend_;
    io::Payloads &payloads_;
    pack::Scanner scanner_;
    io::Payload *held_ = nullptr;
    std::vector<Key> changed_; // In storage order.
    std::tuple<std::uint64_t, std::uint64_t, std::size_t> changed_as_of_;
};

} // namespace ows::content
