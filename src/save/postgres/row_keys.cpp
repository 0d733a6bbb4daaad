#include "save/postgres/row_keys.hpp"

#include "format/checksum.hpp"

namespace ows::save::postgres {
namespace {

constexpr std::size_t layer_at = 8, lod_at = 16, place_at = 17;

using Place = std::array<std::int32_t, 3>;

} // namespace

std::uint64_t RowKeys::tag_of(std::string_view name) noexcept {
    return format::checksum(std::as_bytes(std::span(name)));
}

void RowKeys::add_layer(SavedNames::Layer layer) {
    if (std::ranges::count(layer_tags_, tag_of(layer.name)) > 0) return;
    require(layer_tags_.size() < OWS_MAX_LAYERS, "A save can know at most 255 layers over its whole history.");
    layer_tags_.reserve(layer_tags_.size() + 1);
    layer_tags_.push_back(tag_of(names_.layers.emplace_back(std::move(layer)).name));
}

void RowKeys::add_space(const std::string &name) {
    if (space_numbers_.contains(tag_of(name))) return;
    require(space_tags_.size() < OWS_MAX_SPACES, "A save can know at most 65535 spaces over its whole history.");
    space_numbers_.emplace(tag_of(name), static_cast<std::uint16_t>(space_tags_.size()));
    space_tags_.push_back(tag_of(name));
    names_.spaces.push_back(name);
}

bool RowKeys::learn(const SavedNames &names) {
    const bool has_more = names.layers.size() > names_.layers.size() || names.spaces.size() > names_.spaces.size();
    for (std::size_t layer = names_.layers.size(); layer < names.layers.size(); ++layer) add_layer(names.layers[layer]);
    for (std::size_t space = names_.spaces.size(); space < names.spaces.size(); ++space) add_space(names.spaces[space]);
    return has_more;
}

RowKeys::Cell RowKeys::encode(const Key &cell) const {
    const BrickShape shape = names_.shape_of(cell);
    const Key brick = shape.brick_of(cell);
    Cell bytes{};
    format::put(bytes.data(), space_tags_.at(cell.space));
    format::put(&bytes[layer_at], layer_tags_.at(cell.layer));
    bytes[lod_at] = std::byte{cell.lod};
    format::put(&bytes[place_at], Place{brick.x, brick.y, brick.z});
    bytes[brick_bytes] = static_cast<std::byte>(shape.slot_of(cell));
    return bytes;
}

std::optional<Key> RowKeys::decode(format::ByteView bytes) const noexcept {
    if (bytes.size() != brick_bytes && bytes.size() != brick_bytes + 1) return std::nullopt;
    const auto space = space_numbers_.find(format::load<std::uint64_t>(bytes.data()));
    const auto layer = std::ranges::find(layer_tags_, format::load<std::uint64_t>(&bytes[layer_at]));
    const auto lod = std::to_integer<std::uint8_t>(bytes[lod_at]);
    if (space == space_numbers_.end() || layer == layer_tags_.end() || lod >= OWS_MAX_LODS) return std::nullopt;
    const auto [x, y, z] = format::load<Place>(&bytes[place_at]);
    const Key brick{x, y, z, space->second, static_cast<std::uint8_t>(layer - layer_tags_.begin()), lod};
    const BrickShape shape(names_.layers[brick.layer].cell_size);
    if (!shape.holds(brick) || !(shape.brick_of(brick) == brick)) return std::nullopt;
    return bytes.size() > brick_bytes ? shape.cell_at(brick, std::to_integer<std::uint32_t>(bytes[brick_bytes]))
                                      : brick;
}

// The lowest bit tells zones from records.
std::uint64_t RowKeys::tag_of_zone(const Key &zone) const {
    const Place place{zone.x, zone.y, zone.z};
    return format::checksum(std::as_bytes(std::span(place)), space_tags_.at(zone.space)) & ~std::uint64_t{1};
}

std::uint64_t RowKeys::zone_of(std::string_view record) noexcept { return tag_of(record) | 1U; }

std::uint64_t RowKeys::zone_of(const Key &cell) const {
    return tag_of_zone(zones_.zone_of(cell, names_.layers.at(cell.layer).cell_size));
}

std::uint64_t RowKeys::zone_of(const Leasable &what) const {
    return what.record.empty() ? tag_of_zone(what.zone) : zone_of(std::string_view(what.record));
}

std::vector<std::uint64_t> RowKeys::zones_of_brick(const Key &brick) const {
    const std::vector<ZoneGrid::Part> parts = zones_.parts_of(brick, names_.layers.at(brick.layer).cell_size);
    std::vector<std::uint64_t> zones(parts.size());
    std::ranges::transform(parts, zones.begin(), [this](const ZoneGrid::Part &part) { return tag_of_zone(part.zone); });
    return zones;
}

} // namespace ows::save::postgres
