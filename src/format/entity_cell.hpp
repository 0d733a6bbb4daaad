#pragma once

#include "grid/key.hpp"

#include <owstream/entities.h>

#include <cmath>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace ows::entities {

constexpr std::string_view layer_format = "owstream.entities";
constexpr std::uint64_t first_spawned_id = std::uint64_t{OWS_ENTITY_SPAWNED} << 62U;

// No chunk can hold a spawned entity, so the save need not hide one.
constexpr bool is_spawned(std::uint64_t id) noexcept { return id >> 62U == OWS_ENTITY_SPAWNED; }
// Only these can be in a pack.
constexpr bool is_authored(std::uint64_t id) noexcept { return id >> 62U == OWS_ENTITY_AUTHORED; }

// An entity, pointing into memory that someone else keeps.
struct View {
    std::uint64_t id = 0;
    Vec3 position{};
    std::array<float, 6> bounds{};
    std::string_view type;
    std::span<const std::string_view> assets;
    std::span<const std::byte> data;
    float distance = 0;
    bool is_data_only = false; // Play has changed only `data`, and the rest is whatever a chunk has for this id.
};

// The one nearest to zero, since the offset from there to any position in the cell is exact.
Vec3 corner_of(const Key &cell, const Vec3 &cell_size) noexcept;

// A quick test with no division. False near a border, where rounding could disagree with floor division.
inline bool well_inside(const Vec3 &position, const Key &cell, const Vec3 &cell_size) noexcept {
    const auto inside = [](double at, double number, double size) {
        return size == 0 || (at > (number + 1e-5) * size && at < (number + (1 - 1e-5)) * size);
    };
    return inside(position[0], cell.x, cell_size[0]) && inside(position[1], cell.y, cell_size[1]) &&
           inside(position[2], cell.z, cell_size[2]);
}

inline bool lies_in(const Vec3 &position, const Key &cell, const Vec3 &cell_size) noexcept {
    const auto inside = [](double at, double number, double size) {
        return size == 0 || std::floor(at / size) == number;
    };
    return inside(position[0], cell.x, cell_size[0]) && inside(position[1], cell.y, cell_size[1]) &&
           inside(position[2], cell.z, cell_size[2]);
}

// Encodes entities as offsets from a cell's corner.
class CellEncoder {
public:
    CellEncoder();
    CellEncoder(const CellEncoder &) = delete;
    CellEncoder &operator=(const CellEncoder &) = delete;
    ~CellEncoder();

    // Valid until the next call.
    std::span<const std::byte> encode(std::span<const View> entities, const Vec3 &corner);

private:
    struct State;
    std::unique_ptr<State> state_;
};

// Null, or a phrase that says what is wrong. The bytes must be 8-byte aligned.
const char *check_cell(std::span<const std::byte> bytes) noexcept;

// Visits the entities of bytes that have passed the check. `names` is scratch.
void decode_cell(std::span<const std::byte> bytes, const Vec3 &corner, std::vector<std::string_view> &names,
                 const std::function<void(const View &)> &visit);

} // namespace ows::entities
