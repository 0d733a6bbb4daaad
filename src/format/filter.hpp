#pragma once

#include "format/bytes.hpp"

namespace ows::format {

// Shuffling works on this much at a time, so undoing it needs no more scratch.
constexpr std::size_t shuffle_block_bytes = std::size_t{256} * 1024;

// A reversible rewrite of an array of numbers that helps it compress. Bytes after the last whole number stay.
struct Filter {
    std::uint8_t element_bytes = 1; // 1, 2, 4 or 8.
    bool delta = false;             // Subtract the number before.
    bool shuffle = false;           // Put all first bytes first, then all second bytes, and so on.
    std::uint32_t row_elements = 0; // If not 0, subtract the number one row before.

    [[nodiscard]] bool active() const noexcept { return delta || shuffle || row_elements != 0; }
};

constexpr bool is_element_size(std::uint32_t bytes) noexcept { return bytes <= 8 && std::has_single_bit(bytes); }

// Both work in place. `scratch` has shuffle_block_bytes.
void apply_filter(const Filter &filter, std::span<std::byte> bytes, std::byte *scratch) noexcept;
void undo_filter(const Filter &filter, std::span<std::byte> bytes, std::byte *scratch) noexcept;

} // namespace ows::format
