#pragma once

#include "capi/barrier.hpp"
#include "pack/write/pack_writer.hpp"

struct ows_pack : ows::pack::PackWriter {
    using PackWriter::PackWriter;

    std::vector<std::uint64_t> entity_ids; // Of all cells so far, so that finish can refuse a repeated one.
};

namespace ows::capi {

std::vector<std::string> read_asset_names(const char *const *names, std::uint32_t count);

} // namespace ows::capi
