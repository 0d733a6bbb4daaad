#include "format/entity_cell.hpp"

#include "format/entities_generated.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

namespace ows::entities {
namespace {

std::string_view view_of(const flatbuffers::String &text) noexcept { return {text.c_str(), text.size()}; }

bool all_finite(const wire::Entity &entity) noexcept {
    const auto finite = [](const auto &v) {
        return std::isfinite(v.x()) && std::isfinite(v.y()) && std::isfinite(v.z());
    };
    return finite(entity.offset()) && finite(entity.bounds_min()) && finite(entity.bounds_max()) &&
           std::isfinite(entity.distance());
}

struct ByLook {
    bool operator()(const View *a, const View *b) const noexcept {
        if (a->type != b->type) return a->type < b->type;
        return std::ranges::lexicographical_compare(a->assets, b->assets);
    }
};

} // namespace

Vec3 corner_of(const Key &cell, const Vec3 &cell_size) noexcept {
    const auto inner = [](std::int32_t index) { return index < 0 ? index + 1 : index; };
    return {inner(cell.x) * cell_size[0], inner(cell.y) * cell_size[1], inner(cell.z) * cell_size[2]};
}

struct CellEncoder::State {
    flatbuffers::FlatBufferBuilder builder;
    std::vector<wire::Entity> entities;
    std::vector<flatbuffers::Offset<wire::Look>> looks;
    std::vector<flatbuffers::Offset<flatbuffers::String>> names;
    std::vector<std::uint64_t> words;

    void add_look(const View &entity) {
        const auto type = builder.CreateString(entity.type.data(), entity.type.size());
        names.clear();
        for (const std::string_view name : entity.assets)
            names.push_back(builder.CreateString(name.data(), name.size()));
        looks.push_back(names.empty() ? wire::CreateLook(builder, type)
                                      : wire::CreateLook(builder, type, builder.CreateVector(names)));
    }
};

CellEncoder::CellEncoder() : state_(std::make_unique<State>()) {}
CellEncoder::~CellEncoder() = default;

std::span<const std::byte> CellEncoder::encode(std::span<const View> entities, const Vec3 &corner) {
    auto &[builder, encoded, looks, names, words] = *state_;
    builder.Clear();
    encoded.clear();
    looks.clear();
    words.clear();
    std::map<const View *, std::uint32_t, ByLook> look_numbers;
    for (const View &entity : entities) {
        const auto [look, is_new] = look_numbers.try_emplace(&entity, static_cast<std::uint32_t>(looks.size()));
        if (is_new) state_->add_look(entity);
        const std::size_t first_word = words.size();
        words.resize(first_word + ((entity.data.size() + 7) / 8));
        if (!entity.data.empty()) std::memcpy(&words[first_word], entity.data.data(), entity.data.size());
        const auto &[at, box] = std::tie(entity.position, entity.bounds);
        // Adding 0 turns a distance of -0.0 into 0.0, so that equal entities are equal bytes.
        encoded.emplace_back(entity.id, wire::Offset3(at[0] - corner[0], at[1] - corner[1], at[2] - corner[2]),
                             wire::Extent3(box[0], box[1], box[2]), wire::Extent3(box[3], box[4], box[5]), look->second,
                             static_cast<std::uint32_t>(first_word), static_cast<std::uint32_t>(entity.data.size()),
                             entity.distance + 0.0F);
    }
    const auto data =
        words.empty() ? flatbuffers::Offset<flatbuffers::Vector<std::uint64_t>>() : builder.CreateVector(words);
    const auto look_list = builder.CreateVector(looks);
    builder.Finish(wire::CreateEntityCell(builder, builder.CreateVectorOfStructs(encoded), look_list, data));
    return {reinterpret_cast<const std::byte *>(builder.GetBufferPointer()), builder.GetSize()};
}

const char *check_cell(std::span<const std::byte> bytes) noexcept {
    constexpr const char *malformed = "its entities are malformed";
    flatbuffers::Verifier verifier(reinterpret_cast<const std::uint8_t *>(bytes.data()), bytes.size());
    if (!wire::VerifyEntityCellBuffer(verifier)) return malformed;
    const wire::EntityCell &cell = *wire::GetEntityCell(bytes.data());
    // The verifier checks the alignment of a vector's length, and not that of its elements.
    const auto aligned = [](const auto *list) {
        return list == nullptr || list->size() == 0 || reinterpret_cast<std::uintptr_t>(list->Data()) % 8 == 0;
    };
    if (!aligned(cell.entities()) || !aligned(cell.data())) return malformed;
    const std::uint64_t data_bytes = cell.data() != nullptr ? std::uint64_t{8} * cell.data()->size() : 0;
    for (const wire::Entity *entity : *cell.entities()) {
        const bool has_data = (std::uint64_t{8} * entity->data_word()) + entity->data_size() <= data_bytes;
        if (entity->id() == 0 || entity->look() >= cell.looks()->size() || !has_data || !all_finite(*entity) ||
            entity->distance() < 0)
            return malformed;
    }
    for (const wire::Look *look : *cell.looks()) {
        const bool too_many = look->assets() != nullptr && look->assets()->size() > 65535;
        if (too_many || look->type()->size() > OWS_MAX_NAME_BYTES) return malformed;
    }
    return nullptr;
}

void decode_cell(std::span<const std::byte> bytes, const Vec3 &corner, std::vector<std::string_view> &names,
                 const std::function<void(const View &)> &visit) {
    const wire::EntityCell &cell = *wire::GetEntityCell(bytes.data());
    const auto *data = cell.data() != nullptr ? reinterpret_cast<const std::byte *>(cell.data()->Data()) : nullptr;
    for (const wire::Entity *entity : *cell.entities()) {
        const wire::Look &look = *cell.looks()->Get(entity->look());
        names.clear();
        if (look.assets() != nullptr) {
            for (const flatbuffers::String *name : *look.assets()) names.push_back(view_of(*name));
        }
        const wire::Offset3 &at = entity->offset();
        const wire::Extent3 &low = entity->bounds_min();
        const wire::Extent3 &high = entity->bounds_max();
        visit({entity->id(),
               {corner[0] + at.x(), corner[1] + at.y(), corner[2] + at.z()},
               {low.x(), low.y(), low.z(), high.x(), high.y(), high.z()},
               view_of(*look.type()),
               names,
               {data + (std::size_t{8} * entity->data_word()), entity->data_size()},
               entity->distance()});
    }
}

} // namespace ows::entities
