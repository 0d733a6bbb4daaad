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
