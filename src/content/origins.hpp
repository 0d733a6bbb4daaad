#pragma once

#include "content/generator.hpp"
#include "content/row_keeper.hpp"
#include "residency/transitions.hpp"
#include "save/journal.hpp"

namespace ows::content {

using Locations = std::array<pack::Location, brick_cells>;

// How one layer gets what no pack has, and what its chunks are.
struct LayerOrigin {
    ows_request_fn source = nullptr;
    void *user = nullptr;
    bool is_generated = false;
    bool keeps = false;    // What is generated is saved.
    bool is_input = false; // A generator reads this layer.
    bool has_rows = false; // Its payloads are StoredCells.

    [[nodiscard]] bool fills_gaps() const noexcept { return source != nullptr || is_generated; }
};

// Decides which origin wins for a key: the journal's unsaved changes, the save, the packs from last to first, and then
// the layer's generator or source. In a layer of rows, the save's rows are laid over whichever of the others wins.
class Origins {
public:
    Origins(const save::Journal &journal, const io::Payloads &payloads) noexcept
        : journal_(journal), payloads_(payloads) {}

    // ---- These are set before the first job that needs them, and any thread may read them from then on.
    [[nodiscard]] LayerOrigin &layer(std::uint32_t number) noexcept { return layers_[number]; }
    [[nodiscard]] const LayerOrigin &layer(std::uint32_t number) const noexcept { return layers_[number]; }
    [[nodiscard]] bool has_rows(const Key &key) const noexcept { return layers_[key.layer].has_rows; }
    // True if any layer goes on beyond the packs.
    [[nodiscard]] bool is_endless() const noexcept { return is_endless_; }
    void set_endless() noexcept { is_endless_ = true; }
    void set_rows(RowKeeper &rows) noexcept { rows_ = &rows; }
    [[nodiscard]] RowKeeper *rows() const noexcept { return rows_; }
    void set_generator(Generator &generator) noexcept { generator_ = &generator; }
    [[nodiscard]] Generator *generator() const noexcept { return generator_; }

    // Says what there is in `cells` of a brick, given what the packs have there.
    void find(const interest::Brick &brick, const Mask &cells, const Locations &locations,
              residency::Findings &findings) const;

    // A reserved payload with room for a cell's chunk and rows, and the rows' ids and sizes in place. Rows that are
    // kept in memory are left out. Null when the allocator has no memory.
    [[nodiscard]] io::Payload *make_stored_cell(const Key &cell, const pack::Location &where) const;
    // The most that such a payload takes.
    [[nodiscard]] std::uint32_t stored_cell_bytes(const Key &cell, const pack::Location &where) const noexcept;

private:
    void find_changed(const Key &key, std::uint32_t slot, const pack::Location &where,
                      residency::Findings &findings) const;
    [[nodiscard]] std::optional<save::Journal::Found> kept_chunk(const Key &cell,
                                                                 const pack::Location &where) const noexcept;

    const save::Journal &journal_;
    const io::Payloads &payloads_;
    std::array<LayerOrigin, 256> layers_{};
    bool is_endless_ = false;
    RowKeeper *rows_ = nullptr;
    Generator *generator_ = nullptr;
};

// Reads the parts whose ids and sizes a StoredCell has been given. For any thread.
void read_saved_rows(save::Backend &backend, const Key &saved_key, const StoredCell &stored);

} // namespace ows::content
