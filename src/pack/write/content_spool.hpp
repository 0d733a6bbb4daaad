#pragma once

#include "format/codec.hpp"
#include "format/index.hpp"
#include "pack/write/spool.hpp"

#include <optional>

namespace ows::pack {

// Holds a writer's chunks and assets until their coding is chosen.
//
// A small pack's are spooled as they are, which is quickest. Later ones are compressed lightly, so that a large pack
// needs temporary space in proportion to its packed size. An extent's `stored_bytes` tells the two apart.
class ContentSpool {
public:
    // What one thread needs to read.
    struct Scratch {
        std::optional<format::Decoder> decoder;
        format::Bytes record;
    };

    explicit ContentSpool(ScratchPlace place) : spool_(std::move(place)) {}

    // Adds the host's bytes, followed by the numbers of their assets.
    format::Extent add(format::ByteView bytes, std::span<const std::uint32_t> assets);

    // These two are for any number of threads, while none adds.
    void read(const format::Extent &extent, Scratch &scratch, format::Bytes &raw) const;
    [[nodiscard]] format::Bytes read_start(const format::Extent &extent, std::size_t size, Scratch &scratch) const;

    void release() noexcept { spool_.clear(); }

private:
    Spool spool_;
    std::optional<format::Encoder> encoder_;
    format::Bytes joined_, record_;
};

} // namespace ows::pack
