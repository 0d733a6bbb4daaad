#pragma once

#include "core/cell.hpp"
#include "runtime/payload.hpp"
#include "store/location.hpp"
#include "store/save_file.hpp"

#include <cstring>

namespace ows::runtime {

// What is stored of a cell in a layer of rows: the packs' chunk, and then the save's rows, each 8-byte aligned behind
// its id and size. A row is a small thing with an id, which overrides whatever has that id in any chunk.
class StoredCell {
public:
    StoredCell(Payload &payload, const store::Location &where) noexcept
        : bytes_(payload.bytes()), chunk_bytes_(where.raw_bytes - (4U * where.asset_count)),
          rows_start_(first_row_at(where.raw_bytes)) {}

    static constexpr std::uint64_t row_header_bytes = 16;
    static constexpr std::uint64_t first_row_at(std::uint32_t raw_bytes) noexcept { return padded(raw_bytes); }
    static constexpr std::uint64_t row_bytes(std::uint64_t size) noexcept { return row_header_bytes + padded(size); }

    [[nodiscard]] std::span<const std::byte> chunk() const noexcept { return bytes_.first(chunk_bytes_); }

    // Calls visit(id, bytes).
    template <class Visit>
    void for_each_row(Visit &&visit) const {
        for (std::uint64_t at = rows_start_; at < bytes_.size();) {
            std::array<std::uint64_t, 2> id_and_size{};
            std::memcpy(id_and_size.data(), &bytes_[at], row_header_bytes);
            visit(id_and_size[0], bytes_.subspan(at + row_header_bytes, id_and_size[1]));
            at += row_bytes(id_and_size[1]);
        }
    }

private:
    static constexpr std::uint64_t padded(std::uint64_t size) noexcept { return (size + 7) / 8 * 8; }

    std::span<std::byte> bytes_;
    std::size_t chunk_bytes_;
    std::uint64_t rows_start_;
};

// The changed rows of one frame, copied so that a worker can encode them. Made and freed on the update thread.
class RowBatch {
public:
    using Emit =
        std::function<void(std::uint64_t id, const Key &cell, store::SaveChanges::Action, std::span<const std::byte>)>;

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
