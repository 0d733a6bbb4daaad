#include "sim/content.hpp"

namespace ows::test::sim {
namespace {

constexpr std::array<const char *, 2> thing_types{"hare", "fox"};

const char *type_of(const Thing &thing) { return thing_types[(thing.name + thing.data.assets) % 2]; }

} // namespace

Point cell_size_of(int layer, int lod) {
    const double size = cell_units * (1 << (lod + layer_doublings[layer]));
    return {size, size, layer == sky ? size : 0};
}

Id cell_at(const Point &position, int layer, int space, int lod) {
    const Point size = cell_size_of(layer, lod);
    const auto on = [&](std::size_t axis) {
        return size[axis] > 0 ? static_cast<std::int32_t>(std::floor(position[axis] / size[axis])) : 0;
    };
    return {on(0), on(1), on(2), layer, space, lod};
}

std::vector<Id> cells_under(const Id &coarse, int layer, int lod) {
    const int across = 1 << (coarse.lod + layer_doublings[coarse.layer] - lod - layer_doublings[layer]);
    const int count = across * across * (layer == sky ? across : 1);
    std::vector<Id> cells;
    cells.reserve(static_cast<std::size_t>(count));
    for (int at = 0; at < count; ++at) {
        cells.push_back({(coarse.x * across) + (at % across), (coarse.y * across) + (at / across % across),
                         (coarse.z * across) + (at / across / across), layer, coarse.space, lod});
    }
    return cells;
}

std::vector<const char *> names_of(unsigned assets) {
    std::vector<const char *> names;
    for (std::size_t asset = 0; asset < asset_names.size(); ++asset) {
        if (((assets >> asset) & 1U) != 0) names.push_back(asset_names[asset]);
    }
    return names;
}

unsigned asset_named(std::string_view name) {
    const auto *const found = std::ranges::find(asset_names, name);
    expect(found != asset_names.end(), "there is no asset", name);
    return static_cast<unsigned>(found - asset_names.begin());
}

// An asset needs only those before it.
unsigned with_needs(unsigned assets) {
    for (std::size_t asset = asset_names.size(); asset-- > 0;)
        assets |= ((assets >> asset) & 1U) != 0 ? asset_needs[asset] : 0;
    return assets;
}

Content Content::of(const void *data, std::uint64_t size) {
    Content content{0, static_cast<std::uint32_t>(size)};
    if (size == 0) return content;
    const auto *bytes = static_cast<const char *>(data);
    expect(size >= 8 && std::memcmp(bytes, bytes + 8, size - 8) == 0, "the library gave", size, "garbled bytes");
    std::memcpy(&content.tag, data, 8);
    return content;
}

std::string Content::bytes() const {
    std::string out(size + 8, '\0');
    for (std::size_t at = 0; at < size; at += 8) std::memcpy(&out[at], &tag, 8);
    out.resize(size);
    return out;
}

std::ostream &operator<<(std::ostream &out, const Content &content) {
    return out << '[' << std::hex << content.tag << std::dec << " size " << content.size << " assets " << content.assets
               << ']';
}

bool same_bytes(const MaybeContent &a, const MaybeContent &b) { return a && b ? a->same_bytes(*b) : !a && !b; }

Content or_nothing(const MaybeContent &content) { return content.value_or(Content{0xAB5E17}); }

TileIds tile_ids(std::uint64_t tag) {
    TileIds ids{};
    for (std::size_t at = 0; at < ids.size(); ++at) ids[at] = static_cast<std::int32_t>((tag >> (4 * at)) & 15U) - 1;
    return ids;
}

std::uint64_t tile_tag(const TileIds &ids) {
    std::uint64_t tag = 0;
    for (std::size_t at = 0; at < ids.size(); ++at) {
        expect(ids[at] >= OWS_TILE_EMPTY && ids[at] < 15, "a tile has the id", ids[at]);
        tag |= static_cast<std::uint64_t>(ids[at] + 1) << (4 * at);
    }
    return tag;
}

ows_tile_box tile_box(const Id &cell) {
    return {static_cast<std::uint32_t>(cell.space),
            tiles,
            {cell.x * tiles_across, cell.y * tiles_across, 0},
            {tiles_across, tiles_across, 1},
            {}};
}

double margin_at(int lod) { return lod == 0 ? cell_units / 2 : cell_size_of(things, lod)[0]; }

Extent Extent::any(std::uint64_t hash) {
    constexpr std::array<float, 12> lengths{0, 0, 0, 0, 0, 1, 1, 4, 4, 6, 17, 33};
    constexpr std::array<float, 16> distances{0.5, 12, 45, 600};
    return {lengths[hash % lengths.size()], distances[(hash >> 16U) % distances.size()]};
}

int Extent::level() const {
    int lod = 0;
    while (lod + 1 < by_bounds_levels && margin_at(lod) < std::hypot(length, length / 2) + distance) ++lod;
    return lod;
}

Thing Thing::of(const ows_entity &entity) {
    Thing thing{static_cast<Name>(entity.position[2]),
                entity.position[0],
                entity.position[1],
                Id::of(entity.cell),
                Content::of(entity.data, entity.size),
                {entity.bounds_max[0], entity.distance}};
    const auto [min, max] = thing.extent.bounds();
    expect(std::to_array(entity.bounds_min) == min && std::to_array(entity.bounds_max) == max,
           "the bounds are wrong in", thing);
    for (std::uint32_t at = 0; at < entity.asset_count; ++at) thing.data.assets |= 1U << asset_named(entity.assets[at]);
    expect(std::strcmp(entity.type, type_of(thing)) == 0, "the type is wrong in", thing);
    return thing;
}

std::ostream &operator<<(std::ostream &out, const Thing &thing) {
    return out << "entity " << thing.name << " at " << thing.x << ',' << thing.y << " in " << thing.cell << thing.data
               << " length " << thing.extent.length << " distance " << thing.extent.distance;
}

Things things_of(const ows_entity *entities, std::uint32_t count) {
    Things all;
    for (std::uint32_t at = 0; at < count; ++at) all.push_back(Thing::of(entities[at]));
    std::ranges::sort(all, {}, &Thing::name);
    return all;
}

void GivenThings::add(const Thing &thing, std::uint64_t id) {
    ows_entity &entity = entities_.emplace_back();
    entity.id = id;
    entity.cell = thing.cell.key();
    std::ranges::copy(Point{thing.x, thing.y, static_cast<double>(thing.name)}, entity.position);
    entity.type = type_of(thing);
    entity.size = thing.data.size;
    std::ranges::copy(thing.extent.bounds()[0], entity.bounds_min);
    std::ranges::copy(thing.extent.bounds()[1], entity.bounds_max);
    entity.distance = thing.extent.distance;
    parts_.emplace_back(thing.data.bytes(), names_of(thing.data.assets));
}

const ows_entity *GivenThings::data() {
    for (std::size_t at = 0; at < entities_.size(); ++at) {
        entities_[at].data = parts_[at].first.data();
        entities_[at].assets = parts_[at].second.data();
        entities_[at].asset_count = static_cast<std::uint32_t>(parts_[at].second.size());
    }
    return entities_.data();
}

void GivenWrites::add(std::uint32_t kind, const Id &id, const Content &content, const char *record) {
    writes_.push_back({kind, 0, id.key(), record, nullptr, content.size, nullptr, {}});
    parts_.emplace_back(content.bytes(), names_of(content.assets));
}

const ows_write *GivenWrites::data() {
    for (std::size_t at = 0; at < writes_.size(); ++at) {
        writes_[at].data = parts_[at].first.data();
        writes_[at].assets = parts_[at].second.data();
        writes_[at].asset_count = static_cast<std::uint32_t>(parts_[at].second.size());
    }
    return writes_.data();
}

} // namespace ows::test::sim
