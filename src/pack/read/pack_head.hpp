#pragma once

#include "format/header.hpp"
#include "format/manifest.hpp"
#include "io/file_system.hpp"

namespace ows::pack {

// All of a pack file that is read when it is opened.
struct PackHead {
    format::Header header;
    format::Manifest manifest;
    format::Link root;

    // Offsets in pages count from chunk_base, and chunks end within chunk_area_bytes of it.
    // Those of a sliced world's index point into its slices, whose sizes it does not know.
    [[nodiscard]] std::uint64_t chunk_base() const noexcept {
        return manifest.slice_cells != 0 ? 0 : header.records_offset();
    }
    [[nodiscard]] std::uint64_t chunk_area_bytes() const noexcept {
        return manifest.slice_cells != 0 ? std::uint64_t{1} << 60U : header.file_bytes - header.records_offset();
    }
};

// Reads and verifies the header and the manifest, in at most two reads. The file may be cut after its index.
// Throws OWS_ERROR_CORRUPT, OWS_ERROR_UNSUPPORTED, or what reading throws.
[[nodiscard]] PackHead read_pack_head(io::Readable &file, const std::string &path);

} // namespace ows::pack
