#pragma once

#include "core/cell.hpp"
#include "runtime/stored_cell.hpp"
#include "save/save_file.hpp"

namespace ows::runtime {

// The changed rows of one frame, copied so that a worker can encode them. Made and freed on the update thread.
class RowBatch {
public:
    using Emit =
        std::function<void(std::uint64_t id, const Key &cell, save::SaveChanges::Action, std::span<const std::byte>)>;

    RowBatch() = default;
    RowBatch(const RowBatch &) = delete;
    RowBatch &operator=(const RowBatch &) = delete;
    virtual ~RowBatch() = default;

    virtual void encode(const Emit &emit) const = 0;
};

// Gives meaning to the layers of rows. It keeps rows in memory while they are in play or unsaved, and those are the
// truth.
class RowKeeper {
public:
    RowKeeper() = default;
    RowKeeper(const RowKeeper &) = delete;
    RowKeeper &operator=(const RowKeeper &) = delete;
    virtual ~RowKeeper() = default;

    // ---- Loading. A cell that it covers loads even if nothing is stored there, so that rows can move into it.
    [[nodiscard]] virtual bool covers(const Key &cell) const = 0;
    [[nodiscard]] virtual bool keeps(std::uint64_t id) const noexcept = 0;
    // Null, or a phrase that says what is wrong. For any thread.
    [[nodiscard]] virtual const char *check(const StoredCell &stored) const noexcept = 0;
    virtual void list_needs(const Key &cell, const StoredCell &stored, std::vector<std::uint32_t> &assets) = 0;

    // ---- Delivery. Its events go ahead of the core's next.
    virtual void shown(core::ChunkId id, const Key &cell, Payload &payload, const StoredCell &stored) = 0;
    virtual void hidden(const Key &cell) = 0;
    virtual void asset_shown() = 0;
    [[nodiscard]] virtual bool has_event() const noexcept = 0;
    virtual bool next_event(ows_event &event) = 0;
    // In a stopped world: one event that takes back all the rows that the host has. False if it has none.
    virtual bool last_event(ows_event &event) = 0;
    // The events so far are over.
    virtual void expire() = 0;
    virtual void begin_update() = 0;
    // Tells the core what the cells have come to need.
    virtual void catch_up() = 0;

    // ---- Saving.
    virtual std::unique_ptr<RowBatch> seal() = 0;
    virtual void committed(std::uint64_t revision) = 0;
    // Appends the cells that it has rows in.
    virtual void list_cells(std::vector<Key> &cells) const = 0;
};

} // namespace ows::runtime
