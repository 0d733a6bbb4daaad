#pragma once

#include "format/codec.hpp"

namespace ows::format {

// One chunk of a layer, or the start of a long one.
struct Sample {
    Bytes raw;
    std::size_t host_bytes = 0;
};

struct TrialTerms {
    int level = 0;
    std::uint32_t element_bytes = 0; // The host's hints, or 0.
    std::uint32_t row_elements = 0;
    std::uint64_t layer_bytes = 0; // Raw, in the whole layer.
    std::uint64_t copies = 1;      // The files that would each hold the dictionary.
};

// Finds by trial the filter and the dictionary that pay for a layer. The same samples give the same answer.
[[nodiscard]] Coding choose_coding(std::span<const Sample> samples, const TrialTerms &terms);

} // namespace ows::format
