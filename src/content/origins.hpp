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
    Feed *feed = nullptr;
    bool is_generated = false;
    bool keeps = false;    // What is generated is saved.
    bool is_input = false; // A generator reads this layer.
    bool has_rows = false; // Its payloads are StoredCells.

    [[nodiscard]] bool fills_gaps() const noexcept { return source != nullptr || is_generated || feed != nullptr; }
};

// Decides which origin wins for a key: the journal's unsaved changes, the save, the packs from last to first, and then
// the layer's generator or source. In a layer of rows, the save's rows are laid over whichever of the others wins.
// A layer that has a feed has no other origin.
class Origins {
public:
    explicit Origins(const save::Journal &journal) noexcept : journal_(journal) {}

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
    // What makes a layer's chunks on the library's own workers. Null if a source gives them, or nothing does.
    [[nodiscard]] Generator *maker_of(std::uint32_t layer) const noexcept {
        return layers_[layer].is_generated ? generator_ : layers_[layer].feed;
    }

    // Says what there is in `cells` of a brick, given what the packs and the save have there.
    void find(const interest::Brick &brick, const Mask &cells, const Locations &locations,
              std::span<const save::SavedBricks::Cell> saved, residency::Findings &findings) const;
    // The same for a layer that has a feed.
    void find_fed(const interest::Brick &brick, residency::Findings &findings) const noexcept;

private:
    void find_all_changed(const interest::Brick &brick, const Mask &cells, const Locations &locations,
                          std::span<const save::SavedBricks::Cell> saved, residency::Findings &findings) const;
    void find_changed(const Key &key, save::SavedBricks::Cell saved, const pack::Location &where,
                      residency::Findings &findings) const;

    const save::Journal &journal_;
    std::array<LayerOrigin, 256> layers_{};
    bool is_endless_ = false;
    RowKeeper *rows_ = nullptr;
    Generator *generator_ = nullptr;
};

} // namespace ows::content
