#pragma once

#include "capi/barrier.hpp"
#include "store/pack_writer.hpp"

struct ows_pack : ows::store::PackWriter {
    using PackWriter::PackWriter;

    std::vector<std::uint64_t> entity_ids; // Of all cells so far, so that finish can refuse a repeated one.
};
