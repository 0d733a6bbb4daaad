#pragma once

#include "content/brick_read.hpp"
#include "content/changed_cells.hpp"

#include <owstream/pack.h>

namespace ows::content {

// Blocking reads of the packs with the save laid over them, for tools.
class WholeReader {
public:
    WholeReader(pack::Catalog &catalog, io::FileSystem &files, const Origins &origins, const save::Journal &journal,
                save::Backend &backend, io::Payloads &payloads)
        : catalog_(catalog), files_(files), origins_(origins), journal_(journal), backend_(backend),
          payloads_(payloads), scanner_(catalog, files), changed_(catalog.schema(), origins, journal, backend) {}
    WholeReader(const WholeReader &) = delete;
    WholeReader &operator=(const WholeReader &) = delete;
    ~WholeReader() { release_held(); }

    std::uint32_t list(std::optional<Key> after, std::span<ows_chunk_entry> entries);
    [[nodiscard]] ChangedCells &changed() noexcept { return changed_; }
    void note_other_packs() noexcept { scanner_.forget_locations(); }
    // Those of a brick's cells that neither the packs nor the save have anything for.
    [[nodiscard]] Mask gaps(const Key &brick_key, const Mask &cells);

    // These last until the next of them.
    std::optional<std::span<const std::byte>> read(const Key &key);
    [[nodiscard]] std::span<const char *const> last_assets() const noexcept { return assets_; }
    // With `generates`, a generator makes the chunk that nothing else has.
    StoredCell read_stored_cell(const Key &cell, bool generates = false);
    // The cell of a saved entity, and its row as a StoredCell has it. Empty if it lies in none of this world's.
    std::optional<std::pair<Key, format::ByteView>> read_entity(std::uint64_t id);
    // As in EntityHome, for an entity that the save has.
    [[nodiscard]] std::optional<Key> ruling_cell_of(std::uint64_t id);

    using Damage = std::function<void(const Key *, const std::string &)>;
    std::uint64_t verify(const Damage &on_damage, const save::OnProgress &on_progress);

private:
    [[nodiscard]] BrickShape shape_of(const Key &key) const noexcept {
        return BrickShape(catalog_.schema().layers[key.layer].cell_size);
    }
    [[nodiscard]] std::optional<BrickRead> read_brick_of(const Key &key);
    [[noreturn]] void refuse_damaged(const Key &key, const char *cause) const;
    [[nodiscard]] std::optional<std::span<const std::byte>> read_fed(Feed &feed, const Key &key);
    void add_asset(std::uint32_t number);
    io::Payload &hold(io::Payload *payload);
    void release_held() noexcept;
    [[nodiscard]] const char *find_fault(const Key &key, std::span<const std::byte> chunk) const;
    std::uint64_t decode_changed_cells(const Damage &on_damage);

    pack::Catalog &catalog_;
    io::FileSystem &files_;
    const Origins &origins_;
    const save::Journal &journal_;
    save::Backend &backend_;
    io::Payloads &payloads_;
    pack::Scanner scanner_;
    ChangedCells changed_;
    io::Payload *held_ = nullptr;

    std::vector<const char *> assets_; // Of the chunk that was last read. They point into the schema, or these.
    std::vector<std::string> saved_assets_;
};

} // namespace ows::content
