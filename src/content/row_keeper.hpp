#pragma once

#include "content/stored_cell.hpp"
#include "grid/spans.hpp"
#include "save/sealed_frame.hpp"

namespace ows::content {

// Keeps the entities of the layers of rows in memory while they are in play or unsaved, and those are the truth.
class RowKeeper {
public:
    RowKeeper() = default;
    RowKeeper(const RowKeeper &) = delete;
    RowKeeper &operator=(const RowKeeper &) = delete;
    virtual ~RowKeeper() = default;

    // ---- Loading.
    // The cells of a grid that load even if nothing is stored there, so that rows can move into them.
    [[nodiscard]] virtual CellBox covered_cells(const Key &grid) const = 0;
    // Appends the assets that the cell needs beyond those that the packs list for it.
    virtual void list_needs(const Key &cell, const StoredCell &stored, std::vector<std::uint32_t> &assets) = 0;

    // ---- Saving.
    // Positions that are saved seldom become changes once they are due by this clock. At infinity all do, at once.
    virtual void catch_up_positions(double now_s) = 0;
    virtual std::unique_ptr<save::SealedEntities> seal() = 0;
    // As Journal's.
    virtual bool tidy() = 0;
    [[nodiscard]] virtual bool is_concluding() const noexcept = 0;
    // What the next commit would free beside the unsaved bytes: in the budget, and beside it.
    [[nodiscard]] virtual residency::Weight held_until_saved() const noexcept = 0;
    // Lays over `takeovers` what its unsaved changes do.
    virtual void list_takeovers(save::Takeovers &takeovers) const = 0;
    // Appends the cells that it has unsaved rows in.
    virtual void list_cells(std::vector<Key> &cells) const = 0;
};

} // namespace ows::content
