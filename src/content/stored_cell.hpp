#pragma once

#include "io/payload.hpp"
#include "pack/location.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace ows::content {

// What is stored of a cell in a layer of rows: the packs' chunk, and then the save's rows, each 8-byte aligned behind
// its id and size. A row is a small thing with an id, which overrides whatever has that id in any chunk.
//
// Where the packs have no chunk, a generated one takes its place. It is laid out as a row, with an id that none has.
class StoredCell {
public:
    StoredCell(io::Payload &payload, const pack::Location &where) noexcept
        : bytes_(payload.bytes()), chunk_bytes_(where.raw_bytes - (4U * where.asset_count)),
          rows_start_(first_row_at(where.raw_bytes)) {}

    static constexpr std::uint64_t generated_id = 0;
    static constexpr std::uint64_t saved_generated_id = ~std::uint64_t{0}; // It is read from the save.

    static constexpr std::uint64_t row_header_bytes = 16;
    static constexpr std::uint64_t first_row_at(std::uint32_t raw_bytes) noexcept { return padded(raw_bytes); }
    static constexpr std::uint64_t row_bytes(std::uint64_t size) noexcept { return row_header_bytes + padded(size); }

    // Starts a row at the front of `rest`, and moves that past it. Returns the room for the row's bytes.
    static std::span<std::byte> lay_row(std::span<std::byte> &rest, std::uint64_t id, std::uint64_t size) noexcept {
        const std::array<std::uint64_t, 2> id_and_size{id, size};
        std::memcpy(rest.data(), id_and_size.data(), row_header_bytes);
        return std::exchange(rest, rest.subspan(row_bytes(size))).subspan(row_header_bytes, size);
    }

    // A reserved copy of a cell of rows alone, with this chunk. Null when the allocator has no memory.
    static io::Payload *with_generated(const io::Payloads &payloads, io::Payload &rows,
                                       std::span<const std::byte> chunk) noexcept {
        const std::uint64_t size = rows.size + (chunk.empty() ? 0 : row_bytes(chunk.size()));
        io::Payload *payload = payloads.make_reserved(static_cast<std::uint32_t>(size));
        if (payload == nullptr) return nullptr;
        std::span<std::byte> rest = payload->bytes();
        if (!chunk.empty()) std::ranges::copy(chunk, lay_row(rest, generated_id, chunk.size()).begin());
        std::ranges::copy(rows.bytes(), rest.begin());
        return payload;
    }

    // The packs', or the generated one.
    [[nodiscard]] std::span<const std::byte> chunk() const noexcept {
        if (rows_start_ > 0 || bytes_.empty()) return bytes_.first(chunk_bytes_);
        const auto [id, size] = header_at(0);
        return is_chunk(id) ? bytes_.subspan(row_header_bytes, size) : bytes_.first(0);
    }

    // True if the packs' chunk is all that it has.
    [[nodiscard]] bool is_only_packed() const noexcept { return rows_start_ >= bytes_.size(); }

    // Calls visit(id, bytes).
    template <class Visit>
    void for_each_row(Visit &&visit) const {
        for_each_part([&](std::uint64_t id, std::span<std::byte> bytes) {
            if (!is_chunk(id)) visit(id, bytes);
        });
    }
    // The same, with a generated chunk.
    template <class Visit>
    void for_each_part(Visit &&visit) const {
        for (std::uint64_t at = rows_start_; at < bytes_.size();) {
            const auto [id, size] = header_at(at);
            visit(id, bytes_.subspan(at + row_header_bytes, size));
            at += row_bytes(size);
        }
    }

private:
    static constexpr std::uint64_t padded(std::uint64_t size) noexcept { return (size + 7) / 8 * 8; }
    static constexpr bool is_chunk(std::uint64_t id) noexcept { return id == generated_id || id == saved_generated_id; }

    [[nodiscard]] std::array<std::uint64_t, 2> header_at(std::uint64_t at) const noexcept {
        std::array<std::uint64_t, 2> id_and_size{};
        std::memcpy(id_and_size.data(), &bytes_[at], row_header_bytes);
        return id_and_size;
    }

    std::span<std::byte> bytes_;
    std::size_t chunk_bytes_;
    std::uint64_t rows_start_;
};

} // namespace ows::content
