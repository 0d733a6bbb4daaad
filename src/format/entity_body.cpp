#include "format/entity_body.hpp"

#include <algorithm>
#include <optional>

namespace ows::entities {
namespace {

using Bounds = std::array<float, 6>;

// In the last word, beside the size of the data.
constexpr std::uint32_t has_bounds_bit = 0x80000000;
constexpr std::uint32_t has_distance_bit = 0x40000000;
constexpr std::uint32_t data_only_bit = 0x20000000;

struct BodyParts {
    format::ByteView data;
    Bounds bounds{};
    float distance = 0;
    std::string_view names; // The type and the assets, each ended by a zero byte.
};

std::optional<BodyParts> split_body(format::ByteView body) noexcept {
    if (body.size() < 4) return std::nullopt;
    const auto last = format::load<std::uint32_t>(&body[body.size() - 4]);
    const std::size_t data_bytes = last & ~(has_bounds_bit | has_distance_bit | data_only_bit);
    const std::size_t distance_at = data_bytes + ((last & has_bounds_bit) != 0 ? sizeof(Bounds) : 0);
    const std::size_t names_at = distance_at + ((last & has_distance_bit) != 0 ? sizeof(float) : 0);
    if (names_at >= body.size() - 4) return std::nullopt;
    return BodyParts{body.first(data_bytes),
                     distance_at > data_bytes ? format::load<Bounds>(&body[data_bytes]) : Bounds{},
                     names_at > distance_at ? format::load<float>(&body[distance_at]) : 0,
                     {reinterpret_cast<const char *>(&body[names_at]), body.size() - 4 - names_at}};
}

} // namespace

void append_body(const View &entity, format::Bytes &out) {
    const auto add = [&](format::ByteView bytes) { out.insert(out.end(), bytes.begin(), bytes.end()); };
    const auto add_name = [&](std::string_view name) {
        add(std::as_bytes(std::span(name.substr(0, name.find('\0')))));
        out.push_back({});
    };
    const bool has_bounds = entity.bounds != Bounds{};
    const bool has_distance = entity.distance != 0;
    add(entity.data);
    if (has_bounds) add(std::as_bytes(std::span(entity.bounds)));
    if (has_distance) add(std::as_bytes(std::span(&entity.distance, 1)));
    add_name(entity.type);
    for (const std::string_view name : entity.assets) add_name(name);
    const std::uint32_t bits = (has_bounds ? has_bounds_bit : 0) | (has_distance ? has_distance_bit : 0) |
                               (entity.is_data_only ? data_only_bit : 0);
    format::append(out, entity.data.size() | bits, 4);
}

bool is_data_only(format::ByteView body) noexcept {
    return body.size() >= 4 && (format::load<std::uint32_t>(&body[body.size() - 4]) & data_only_bit) != 0;
}

bool check_body(format::ByteView body) noexcept {
    const std::optional<BodyParts> parts = split_body(body);
    return parts && parts->names.back() == '\0' && parts->names.find('\0') <= OWS_MAX_NAME_BYTES &&
           std::ranges::count(parts->names, '\0') <= 65536 && std::isfinite(parts->distance) && parts->distance >= 0 &&
           std::ranges::all_of(parts->bounds, [](float value) { return std::isfinite(value); });
}

View decode_body(format::ByteView body, std::vector<std::string_view> &names) {
    auto [data, bounds, distance, text] = split_body(body).value_or(BodyParts{});
    names.clear();
    for (; !text.empty(); text.remove_prefix(names.back().size() + 1)) names.push_back(text.substr(0, text.find('\0')));
    return {0, {}, bounds, names.front(), std::span(names).subspan(1), data, distance, is_data_only(body)};
}

} // namespace ows::entities
