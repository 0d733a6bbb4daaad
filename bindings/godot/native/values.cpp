#include "values.hpp"

#include <algorithm>

namespace owsgd {

Vector4i from_key(const ows_key &key) noexcept {
    const std::uint32_t rest = std::uint32_t{key.space} << 16U | std::uint32_t{key.layer} << 8U | key.lod;
    return {key.x, key.y, key.z, static_cast<std::int32_t>(rest)};
}

ows_key to_key(Vector4i key) noexcept {
    const auto rest = static_cast<std::uint32_t>(key.w);
    return {key.x,
            key.y,
            key.z,
            static_cast<std::uint16_t>(rest >> 16U),
            static_cast<std::uint8_t>(rest >> 8U),
            static_cast<std::uint8_t>(rest)};
}

TextList::TextList(const Variant &array) {
    for (const Variant &item : array.items()) texts_.push_back(item.text());
    pointers_.reserve(texts_.size());
    for (const std::string &text : texts_) pointers_.push_back(text.c_str());
}

Dictionary from_entity(const ows_entity &entity) {
    const Texts assets;
    for (const char *name : std::span(entity.assets, entity.asset_count)) assets.call("push_back", {name});
    const float *low = entity.bounds_min;
    const float *high = entity.bounds_max;
    return make_dictionary({
        {"id", entity.id},
        {"layer", entity.cell.layer},
        {"position", std::span<const double>(entity.position)},
        {"bounds", Aabb{{low[0], low[1], low[2]}, {high[0] - low[0], high[1] - low[1], high[2] - low[2]}}},
        {"distance", double{entity.distance}},
        {"type", entity.type},
        {"assets", assets},
        {"data", make_bytes(entity.data, entity.size)},
    });
}

EntityArgument::EntityArgument(const Variant &entity)
    : entity_(entity), data_(entity["data"]), type_(entity["type"].text()), assets_(entity["assets"]) {}

ows_entity EntityArgument::get(const ows_key &cell) const {
    ows_entity made{};
    made.id = entity_["id"].integer<std::uint64_t>();
    made.cell = cell;
    entity_["position"].read_reals(made.position);
    const auto [low, size] = entity_["bounds"].aabb();
    std::ranges::copy(std::array{low.x, low.y, low.z}, made.bounds_min);
    std::ranges::copy(std::array{low.x + size.x, low.y + size.y, low.z + size.z}, made.bounds_max);
    made.distance = static_cast<float>(entity_["distance"].real());
    made.type = type_.c_str();
    made.assets = assets_.data();
    made.asset_count = assets_.size();
    const std::span<const std::uint8_t> bytes = data_.bytes();
    made.data = bytes.data();
    made.size = static_cast<std::uint32_t>(bytes.size());
    return made;
}

} // namespace owsgd
