#pragma once

// The checked bytes that every store keeps in its rows.

#include "format/codec.hpp"

#include <optional>

namespace ows::save {

// A compressor and a decompressor, each made when it is first needed.
class RowCodec {
public:
    // A pack's record of `raw`, valid until the next call. Its checksum is seeded by `seed`.
    [[nodiscard]] format::ByteView encode(const Key &seed, format::ByteView raw);
    // Null, or a phrase that says what is wrong.
    [[nodiscard]] const char *decode(const Key &seed, format::ByteView record, std::span<std::byte> raw);
    // The same without decompressing.
    [[nodiscard]] static bool is_sound(const Key &seed, format::ByteView record) noexcept;
    // A seed that no chunk's key equals.
    [[nodiscard]] static Key seed_of(std::uint64_t hash, std::uint32_t number) noexcept;

    void drop_encoder() noexcept;
    [[nodiscard]] std::size_t bytes() const noexcept { return decoder_ ? 192U << 10U : 0; }

private:
    std::optional<format::Encoder> encoder_;
    std::optional<format::Decoder> decoder_;
    format::Bytes record_;
};

// An entity's body behind its checksum, and the body in such a row: empty if it is damaged.
[[nodiscard]] format::Bytes body_row(std::uint64_t id, format::ByteView body);
[[nodiscard]] format::ByteView body_in(std::uint64_t id, format::ByteView row) noexcept;

// The names of a chunk's assets, each ended by a zero byte. The second gives those that have their end.
void append_asset_names(std::span<const std::string> names, format::Bytes &out);
[[nodiscard]] std::vector<std::string> asset_names_in(format::ByteView list);

} // namespace ows::save
