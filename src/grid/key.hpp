#pragma once

#include <owstream/owstream.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <tuple>

// In the global namespace, like the C struct, so that argument-dependent lookup finds them.
inline bool operator==(const ows_key &a, const ows_key &b) noexcept {
    return a.x == b.x && a.y == b.y && a.z == b.z && a.space == b.space && a.layer == b.layer && a.lod == b.lod;
}
inline bool operator<(const ows_key &a, const ows_key &b) noexcept {
    return std::tie(a.space, a.layer, a.lod, a.z, a.y, a.x) < std::tie(b.space, b.layer, b.lod, b.z, b.y, b.x);
}

namespace ows {

using Key = ows_key;
using Vec3 = std::array<double, 3>;

// In the place of a number that names something.
constexpr std::uint32_t no_id = 0xFFFFFFFF;

// Assets stream as the chunks of a layer that no world can name, with the asset's number as x.
constexpr std::uint8_t asset_layer = OWS_ASSET_LAYER;
constexpr Vec3 asset_cell_size{1, 0, 0};

constexpr std::uint64_t mix_bits(std::uint64_t value) noexcept {
    value = (value ^ (value >> 32U)) * 0x9E3779B97F4A7C15ULL;
    return value ^ (value >> 29U);
}

struct NumberHash {
    std::size_t operator()(std::uint64_t number) const noexcept { return mix_bits(number); }
};

struct KeyHash {
    std::size_t operator()(const Key &key) const noexcept {
        const auto bits = [](std::int32_t value) { return std::uint64_t{static_cast<std::uint32_t>(value)}; };
        const std::uint64_t grid = (std::uint64_t{key.space} << 16U) | (std::uint64_t{key.layer} << 8U) | key.lod;
        return mix_bits(mix_bits((bits(key.x) << 32U) | bits(key.y)) + ((bits(key.z) << 32U) | grid));
    }
};

// The cell of the next coarser level that holds this one.
constexpr Key parent_of(const Key &key) noexcept {
    return {key.x >> 1, key.y >> 1, key.z >> 1, key.space, key.layer, static_cast<std::uint8_t>(key.lod + 1)};
}

// "(3, -4, 0)", for messages.
std::string cell_text(const Key &key);
void append_cell_text(std::string &text, const Key &key);

// Throws unless each size is 0 or a finite positive number.
void check_cell_size(const Vec3 &cell_size);

[[nodiscard]] bool is_sound(const ows_portal &portal) noexcept;
// Throws unless it is sound, and both its spaces are under `space_count`.
void check_portal(const ows_portal &portal, std::size_t space_count);

} // namespace ows
