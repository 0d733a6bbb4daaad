#include "import/scenes/object_writer.hpp"

#include "common/text.hpp"
#include "common/units.hpp"

#include <cmath>
#include <cstring>
#include <unordered_map>
#include <utility>

namespace ows::tools::scenes {
namespace {

constexpr double default_cell_size = 64;
constexpr size_t max_object_json_bytes = size_t{1} << 20U;
// As far as the coarsest level of a layer by bounds reaches.
constexpr double max_reach_cells = 512;

// What waits beside an entity until its cell is written.
struct ObjectNote {
    const Model *model; // In place of its assets' names, which may be many.
    uint64_t place : 63;
    uint64_t id_may_repeat : 1;
};

std::string entity_json(const Object &object) {
    std::string json = "{";
    if (!object.name.empty()) json += R"("name":)" + json_string(object.name) + ",";
    if (!object.given_id.empty()) json += R"("id":)" + json_string(object.given_id) + ",";
    if (!object.mesh.empty()) json += R"("mesh":)" + json_string(object.mesh) + ",";
    json += object.pose ? pose_json(*object.pose) : pose_json(object.transform);
    if (object.model != nullptr && !object.model->parts.empty())
        json.append(R"(,"parts":)").append(object.model->parts);
    if (!object.attributes.empty()) json.append(R"(,"attributes":)").append(object.attributes);
    if (!object.extras.empty()) json.append(R"(,"extras":)").append(object.extras);
    json += '}';
    return json;
}

} // namespace

Vec3 object_cell_size(const ImportRequest &request, size_t second_axis) {
    const std::vector<double> &given = request.cell_size;
    if (given.size() == 3) return {given[0], given[1], given[2]};
    Vec3 size{given.empty() ? default_cell_size : given.front(), 0, 0};
    size[second_axis] = given.empty() ? default_cell_size : given.back();
    return size;
}

ObjectWriter::ObjectWriter(const ImportRequest &request, const Vec3 &cell_size, PlaceText place_text,
                           Feedback &feedback)
    : file_(request.input), layer_(request.layer.empty() ? "objects" : request.layer), cell_size_(cell_size),
      offset_(offset_option(request.options)), place_text_(std::move(place_text)), feedback_(feedback),
      sorter_(request.output) {
    distance_ = parse_number("--distance", request.options.text("--distance", "0"));
    if (distance_ < 0 || distance_ > max_magnitude)
        refuse("--distance is from 0 to {}, not {}.", max_magnitude, distance_);
}

void ObjectWriter::fail(size_t place, const std::string &cause) const {
    refuse("{}, {}: {}", file_, place_text_(place), cause);
}

ows_key ObjectWriter::cell_of(const Vec3 &position, size_t place) const {
    std::array<int32_t, 3> cell{};
    for (size_t axis = 0; axis < 3; ++axis) {
        const double number = cell_size_[axis] > 0 ? std::floor(position[axis] / cell_size_[axis]) : 0;
        if (std::abs(number) > INT32_MAX)
            fail(place, fmt::format("{} is more than {} cells from the origin. Give a larger --cell-size.",
                                    position[axis], grouped(INT32_MAX)));
        cell[axis] = static_cast<int32_t>(number);
    }
    return {cell[0], cell[1], cell[2], 0, 0, 0};
}

void ObjectWriter::set_reach(const Object &object, ows_entity &entity) {
    Box bounds;
    if (object.model != nullptr) bounds.add(object.model->bounds, object.transform);
    if (bounds.is_empty()) bounds.add(Vec3{});
    const double distance = object.distance.value_or(distance_);
    if (distance < 0 || distance > max_magnitude)
        fail(object.place, fmt::format("a streaming distance is from 0 to {}, not {}.", max_magnitude, distance));
    entity.distance = static_cast<float>(distance);
    double reach_squared = 0;
    for (size_t axis = 0; axis < 3; ++axis) {
        const double side = std::max(std::abs(bounds.min[axis]), std::abs(bounds.max[axis]));
        if (side > max_magnitude)
            fail(object.place, fmt::format("its bounds are beyond the limit of {}.", max_magnitude));
        // Adding 0 turns -0.0 into 0.0, so that equal objects are equal bytes.
        entity.bounds_min[axis] = static_cast<float>(bounds.min[axis]) + 0.0F;
        entity.bounds_max[axis] = static_cast<float>(bounds.max[axis]) + 0.0F;
        if (cell_size_[axis] > 0) reach_squared += side * side;
    }
    const double reach = std::sqrt(reach_squared) + distance;
    if (reach > max_reach_cells * std::ranges::max(cell_size_) && !std::exchange(told_of_reach_, true))
        feedback_.warn(fmt::format("{}, {}: its bounds and distance reach {:.0f}, and it will appear only from {} "
                                   "cells. Give a larger --cell-size.",
                                   file_, place_text_(object.place), reach, max_reach_cells));
}

void ObjectWriter::add(const Object &object) {
    feedback_.progress("Reading objects", count_++, 0);
    Transform placed = object.transform;
    for (size_t axis = 0; axis < 3; ++axis) placed.origin[axis] += offset_[axis] + 0.0;
    if (!placed.is_in_range())
        fail(object.place, fmt::format("its position or scale is beyond the limit of {}.", max_magnitude));
    if (object.type.size() > OWS_MAX_NAME_BYTES || object.type.find('\0') != std::string::npos)
        fail(object.place, fmt::format("{} cannot be a type, which has at most {} bytes, none of them zero.",
                                       excerpt(object.type), grouped(OWS_MAX_NAME_BYTES)));
    const std::string json = entity_json(object);
    if (json.size() > max_object_json_bytes)
        fail(object.place, fmt::format("its name and extras take {}, and the limit is {}.", bytes_text(json.size()),
                                       bytes_text(max_object_json_bytes)));

    ows_entity entity{};
    entity.id = object.id;
    std::ranges::copy(placed.origin, entity.position);
    entity.type = object.type.c_str();
    entity.data = json.data();
    entity.size = static_cast<uint32_t>(json.size());
    set_reach(object, entity);
    entity.cell = cell_of(placed.origin, object.place);
    extent_.add(placed.origin);
    const ObjectNote note{object.model, object.place, object.id_may_repeat ? 1U : 0U};
    sorter_.add(entity, {reinterpret_cast<const char *>(&note), sizeof note});
}

void ObjectWriter::write_cell(EntitySorter::Cell &cell, PackWriter &writer) {
    std::unordered_map<const Model *, std::vector<const char *>> assets;
    std::unordered_map<uint64_t, size_t> repeats;
    for (size_t i = 0; i < cell.entities.size(); ++i) {
        ows_entity &entity = cell.entities[i];
        ObjectNote note{};
        std::memcpy(&note, cell.notes[i].data(), sizeof note);
        const size_t repeat = note.id_may_repeat != 0 ? repeats[entity.id]++ : 0;
        if (repeat > 0) entity.id = derived_id(entity.id, std::to_string(repeat));
        ids_.emplace_back(entity.id, static_cast<size_t>(note.place));
        entity.cell = cell.key;
        if (note.model == nullptr) continue;
        std::vector<const char *> &names = assets[note.model];
        if (names.empty()) names = c_strings(note.model->assets);
        entity.assets = names.data();
        entity.asset_count = static_cast<uint32_t>(names.size());
    }
    // The cell's bytes then do not depend on the order of the input.
    std::ranges::sort(cell.entities, {}, &ows_entity::id);
    writer.add_entities(cell.key, cell.entities);
}

void ObjectWriter::refuse_repeated_ids() {
    std::ranges::sort(ids_);
    const auto first = std::ranges::adjacent_find(ids_, {}, [](const auto &entry) { return entry.first; });
    if (first != ids_.end())
        fail(first[1].second, fmt::format("its id is also that of an object of {}. Each object needs an id of its own.",
                                          place_text_(first->second)));
}

void ObjectWriter::write(PackWriter &writer) {
    constexpr std::string_view metadata = R"({"kind":"scene"})";
    auto desc = sized<ows_pack_layer_desc>();
    desc.name = layer_.c_str();
    desc.format = entities_format;
    desc.flags = OWS_LAYER_BY_BOUNDS;
    desc.metadata = metadata.data();
    desc.metadata_size = metadata.size();
    std::ranges::copy(cell_size_, desc.cell_size);
    const uint8_t layer = writer.add_layer(desc);
    sorter_.drain(feedback_, [&](EntitySorter::Cell &cell) {
        cell.key.layer = layer;
        write_cell(cell, writer);
    });
    refuse_repeated_ids();
}

} // namespace ows::tools::scenes
