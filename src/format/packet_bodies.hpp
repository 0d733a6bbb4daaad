#pragma once

// The bodies of a packet's messages, but for that of tiles. Each reader throws Malformed, and points into the body.

#include "format/codec.hpp"
#include "format/entity_cell.hpp"
#include "format/packet.hpp"

namespace ows::packet {

constexpr std::uint64_t version = 1;

struct Layer {
    std::uint8_t number = 0;
    std::string_view name, format;
    ByteView parameters, metadata;
    Vec3 cell_size{};
    std::uint32_t lod_count = 1;
};

[[nodiscard]] Bytes write_layers(std::span<const Layer> layers);
// Throws OWS_ERROR_UNSUPPORTED for another version.
[[nodiscard]] std::vector<Layer> read_layers(ByteView body);

// For one thread at a time.
class ChunkEncoder {
public:
    [[nodiscard]] Bytes encode(ByteView chunk, std::span<const std::string> assets);

private:
    static constexpr int zstd_level = 3;

    format::EncodeTable table_{{}, zstd_level};
    format::Encoder encoder_;
    Bytes record_;
};

struct Chunk {
    explicit Chunk(ByteView body);

    // `chunk` has room for `size` bytes. Returns what is wrong, as a phrase, or null.
    [[nodiscard]] const char *decode(format::Decoder &decoder, std::span<std::byte> chunk) const noexcept;

    std::uint32_t size = 0;
    std::vector<std::string_view> assets;
    ByteView record;
};

// These leave out the id. `names` is scratch, which the result points into too.
void write_entity(const entities::View &entity, Bytes &body);
[[nodiscard]] entities::View read_entity(ByteView body, std::vector<std::string_view> &names);

} // namespace ows::packet
