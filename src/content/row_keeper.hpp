#pragma once

#include "content/stored_cell.hpp"
#include "grid/spans.hpp"
#include "save/row_batch.hpp"

namespace ows::content {

// Gives meaning to the layers of rows. It keeps rows in memory while they are in play or unsaved, and those are the
// truth.
class RowKeeper {
public:
    RowKeeper() = default;
    RowKeeper(const RowKeeper &) = delete;
    RowKeeper &operator=(const RowKeeper &) = delete;
    virtual ~RowKeeper() = default;

    // ---- Loading.
    // The cells of a grid that load even if nothing is stored there, so that rows can move into them.
    [[nodiscard]] virtual CellBox covered_cells(const Key &grid) const = 0;
    [[nodiscard]] virtual bool keeps(std::uint64_t id) const noexcept = 0;
    // Null, or a phrase that says what is wrong. For any thread.
    [[nodiscard]] virtual const char *check(const StoredCell &stored) const noexcept = 0;
    // Appends the assets that the cell needs beyond those that the packs list for it.
    virtual void list_needs(const Key &cell, const StoredCell &stored, std::vector<std::uint32_t> &assets) = 0;

    // ---- Saving.
    virtual std::unique_ptr<save::RowBatch> seal() = 0;
    virtual void committed(std::uint64_t revision) = 0;
    // Appends the cells that it has unsaved rows in.
    virtual void list_cells(std::vector<Key> &cells) const = 0;
};

} // namespace ows::content
