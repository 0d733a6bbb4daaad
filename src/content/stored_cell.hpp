#pragma once

#include "format/bytes.hpp"
#include "grid/key.hpp"
#include "io/payload.hpp"
#include "pack/location.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

namespace ows::content {

// What is stored of a cell in a layer of rows: the packs' chunk, and then the save's rows, each 8-byte aligned behind
// its id and size. A row is one saved entity: its position and its body, or no bytes if it is damaged.
//
// Three more things are laid out as rows, with ids that no entity has: a generated chunk, where the packs have none; a
// bit for each of the chunk's entities that is set if the save overrides it, here or elsewhere; and the data of those
// that have only that saved, as rows within a row, in the order of the chunk.
class StoredCell {
public:
    StoredCell(io::Payload &payload, const pack::Location &where) noexcept
        : bytes_(payload.bytes()), chunk_bytes_(where.raw_bytes - (4U * where.asset_count)),
          rows_start_(padded(where.raw_bytes)) {}

    static constexpr std::uint64_t generated_id = 0;
    static constexpr std::uint64_t overrides_id = ~std::uint64_t{0};
    static constexpr std::uint64_t own_data_id = overrides_id - 1;

    // Goes through the saved data of the chunk's entities.
    class OwnData {
    public:
        explicit OwnData(format::ByteView rows) noexcept : rows_(rows) {}

        // Call it for each entity of the chunk in turn. Empty for one that has none.
        [[nodiscard]] std::optional<format::ByteView> take(std::uint64_t id) noexcept {
            if (at_ >= rows_.size() || format::load<std::uint64_t>(&rows_[at_]) != id) return std::nullopt;
            return next_row(rows_, at_).second;
        }

    private:
        format::ByteView rows_;
        std::uint64_t at_ = 0;
    };

    static constexpr std::uint64_t padded(std::uint64_t size) noexcept { return (size + 7) / 8 * 8; }
    static constexpr std::uint64_t row_bytes(std::uint64_t size) noexcept { return row_header_bytes + padded(size); }
    // The most that so many entities take, and the bits for a chunk of this size.
    static constexpr std::uint64_t entity_bytes(std::uint64_t count, std::uint64_t body_bytes) noexcept {
        return (count * (row_header_bytes + sizeof(Vec3) + 7)) + body_bytes;
    }
    static constexpr std::uint64_t overrides_bytes(std::uint64_t chunk_bytes) noexcept {
        return row_bytes((chunk_bytes / 512) + 1);
    }

    // Appends a row, and returns the room for its bytes.
    static std::span<std::byte> add_row(format::Bytes &rows, std::uint64_t id, std::size_t size) {
        const std::size_t start = rows.size();
        rows.resize(start + static_cast<std::size_t>(row_bytes(size)));
        format::put(&rows[start], std::array<std::uint64_t, 2>{id, size});
        return std::span(rows).subspan(start + row_header_bytes, size);
    }

    // A reserved payload of a generated chunk alone. Null when the allocator has no memory.
    static io::Payload *of_generated(const io::Payloads &payloads, format::ByteView chunk) noexcept {
        io::Payload *payload =
            payloads.make_reserved(static_cast<std::uint32_t>(chunk.empty() ? 0 : row_bytes(chunk.size())));
        if (payload == nullptr || chunk.empty()) return payload;
        format::put(payload->bytes().data(), std::array<std::uint64_t, 2>{generated_id, chunk.size()});
        std::ranges::copy(chunk, &payload->bytes()[row_header_bytes]);
        return payload;
    }

    // The packs', or the generated one.
    [[nodiscard]] format::ByteView chunk() const noexcept {
        return rows_start_ > 0 ? format::ByteView(bytes_.first(chunk_bytes_)) : part(generated_id);
    }
    // Empty if none is overridden.
    [[nodiscard]] format::ByteView overrides() const noexcept { return part(overrides_id); }
    [[nodiscard]] OwnData own_data() const noexcept { return OwnData(part(own_data_id)); }
    // True if the packs' chunk is all that it has.
    [[nodiscard]] bool is_only_packed() const noexcept { return rows_start_ >= bytes_.size(); }

    // Calls visit(id, bytes) for each entity.
    template <class Visit>
    void for_each_row(Visit &&visit) const {
        for (std::uint64_t at = rows_start_; at < bytes_.size();) {
            const auto [id, bytes] = next_row(bytes_, at);
            if (is_entity(id)) visit(id, bytes);
        }
    }

private:
    static constexpr std::size_t row_header_bytes = 16;

    static constexpr bool is_entity(std::uint64_t id) noexcept { return id != generated_id && id < own_data_id; }
    [[nodiscard]] static std::pair<std::uint64_t, format::ByteView> next_row(format::ByteView rows,
                                                                             std::uint64_t &at) noexcept {
        const auto [id, size] = format::load<std::array<std::uint64_t, 2>>(&rows[at]);
        return {id, rows.subspan(std::exchange(at, at + row_bytes(size)) + row_header_bytes, size)};
    }
    // These come before the entities.
    [[nodiscard]] format::ByteView part(std::uint64_t wanted) const noexcept {
        for (std::uint64_t at = rows_start_; at < bytes_.size();) {
            const auto [id, bytes] = next_row(bytes_, at);
            if (id == wanted) return bytes;
            if (is_entity(id)) break;
        }
        return {};
    }

    std::span<std::byte> bytes_;
    std::size_t chunk_bytes_;
    std::uint64_t rows_start_;
};

} // namespace ows::content
