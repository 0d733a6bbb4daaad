// Imports an OWMAN world: its cells as entities, its main character as a record, and its settings as metadata.

#include "common/file.hpp"
#include "common/text.hpp"
#include "common/world.hpp"
#include "import/entity_sorter.hpp"
#include "import/owman/art.hpp"
#include "import/owman/ids.hpp"

#include <cmath>
#include <limits>

namespace ows::tools::owman {
namespace {

using Size = std::array<double, 2>;

// What the engine's own worlds use.
constexpr double usual_cell_size = 250;

struct Entity {
    uint64_t id = 0;
    Cell cell{}; // The one that it lies in.
    std::array<double, 2> position{};
    std::array<float, 2> half_size{};
    std::string type, json;
    std::vector<std::string> assets;
};

struct Settings {
    std::optional<Size> cell_size;
    std::string json = "{";
};

std::optional<Size> given_cell_size(const ImportRequest &request) {
    const std::vector<double> &given = request.cell_size;
    if (given.empty()) return std::nullopt;
    const Size size{given[0], given[std::min<size_t>(given.size() - 1, 1)]};
    if (size[0] <= 0 || size[1] <= 0 || (given.size() == 3 && given[2] != 0))
        refuse("{} is an OWMAN world, which is flat: give --cell-size X or X,Y, above 0.", request.input);
    return size;
}

void settle_cell_size(const Document &init, std::optional<Size> &size, Feedback &feedback) {
    const pugi::xml_node element = init.child(init.top(), "cell_size");
    if (element.empty()) return;
    if (!size) {
        const double side = init.number(element);
        if (side <= 0) refuse("{}: <cell_size> must be above 0. Mend it, or give --cell-size.", init.place(element));
        size = {side, side};
    } else if (const auto side = to_number(Document::text(element)); side != (*size)[0] || side != (*size)[1]) {
        feedback.warn(fmt::format("{}: <cell_size> is {}, but the cells are placed by --cell-size.",
                                  init.place(element), excerpt(Document::text(element))));
    }
}

Settings read_settings(const ImportRequest &request, const Folder &folder, Feedback &feedback) {
    Settings settings{given_cell_size(request)};
    for (const std::string name : {"init_file", "next_entity_id", "window_size"}) {
        const std::string file = folder.find(name + ".xml");
        if (file.empty()) continue;
        const Document document(file, request.output);
        if (name == "init_file") settle_cell_size(document, settings.cell_size, feedback);
        append_key(name, settings.json);
        settings.json += '{';
        document.append_members(document.top(), {}, settings.json);
        settings.json += '}';
    }
    settings.json += '}';
    return settings;
}

void refuse_shared_ids(const Folder &folder) {
    std::vector<std::pair<uint64_t, const CellFile *>> numbers;
    numbers.reserve(folder.cells.size());
    for (const CellFile &file : folder.cells) numbers.emplace_back(FileIds::number_of(file.cell), &file);
    std::sort(numbers.begin(), numbers.end());
    for (size_t i = 1; i < numbers.size(); ++i)
        if (numbers[i - 1].first == numbers[i].first)
            refuse("{}: {} and {} would share their entities' ids. Keep cells within a million of the origin.",
                   to_name(folder.world), numbers[i - 1].second->name, numbers[i].second->name);
}

// Half the size of the box round an entity's picture and its body.
std::array<float, 2> half_size_of(const Document &document, const pugi::xml_node &element) {
    std::array<float, 2> half{};
    const auto cover = [&](const pugi::xml_node &part, const char *name, size_t axis, double share) {
        const pugi::xml_node value = document.child(part, name);
        if (value.empty()) return;
        const double extent = std::abs(document.number(value)) * share;
        if (extent > std::numeric_limits<float>::max()) refuse("{}: <{}> is too large.", document.place(value), name);
        half[axis] = std::max(half[axis], static_cast<float>(extent));
    };
    for (const pugi::xml_node &part : {document.child(element, "graphics"), document.child(element, "physics")}) {
        cover(part, "width", 0, 0.5);
        cover(part, "height", 1, 0.5);
        for (size_t axis = 0; axis < 2; ++axis) cover(part, "radius", axis, 1);
    }
    return half;
}

// Turns the files of one world into entities.
class EntityReader {
public:
    EntityReader(const ImportRequest &request, const Folder &folder, std::optional<Size> cell_size, Art &art)
        : request_(request), folder_(folder), cell_size_(cell_size), art_(art) {}

    [[nodiscard]] Size cell_size() const { return cell_size_.value_or(Size{usual_cell_size, usual_cell_size}); }
    [[nodiscard]] const Tally &passed_over() const { return passed_over_; }

    std::vector<Entity> read_cell(const CellFile &file) {
        const Document document(to_name(folder_.world / to_path(file.name)), request_.output);
        FileIds ids(file.cell);
        const std::vector<pugi::xml_node> elements = entity_elements(document);
        if (elements.size() > FileIds::most_entities)
            refuse("{}: a file may hold at most {} entities.", document.place(elements[FileIds::most_entities]),
                   grouped(FileIds::most_entities));
        std::vector<Entity> entities;
        for (const pugi::xml_node &element : elements) {
            entities.push_back(read(document, element, file.cell));
            entities.back().id = ids.next(to_integer(Document::text(document.child(element, "id"))));
        }
        return entities;
    }

    std::string read_main_character(const std::string &file, const Vec3 &shift) {
        const Document document(file, request_.output);
        const pugi::xml_node root = document.child(document.top(), "main_character");
        Entity character = read(document, root.empty() ? document.top() : root, {});
        art_.keep_resident(character.assets);
        for (size_t axis = 0; axis < 2; ++axis) character.position[axis] += shift[axis];
        character.json.back() = character.json.size() > 2 ? ',' : ' ';
        return fmt::format(R"({}"position":{},"assets":{}}})", character.json, json_numbers(character.position),
                           json_array(character.assets, json_string));
    }

private:
    // OWMAN takes an element of any name for an entity, so one that has a position is kept.
    std::vector<pugi::xml_node> entity_elements(const Document &document) {
        std::vector<pugi::xml_node> found;
        const auto take = [&](const pugi::xml_node &element) {
            const bool is_entity = std::string_view(element.name()) == "entity" || !element.child("position").empty();
            if (is_entity) found.push_back(element);
            return is_entity;
        };
        for (const pugi::xml_node &root : document.elements(document.top())) {
            if (std::string_view(root.name()) == "cell") {
                for (const pugi::xml_node &element : document.elements(root))
                    if (!take(element))
                        passed_over_.add(fmt::format("<{}> at {}", element.name(), document.place(element)));
            } else if (!take(root)) {
                refuse("{}: an OWMAN cell holds <cell> or <entity>, and this is <{}>. To pack such files as bytes, "
                       "give --as-is.",
                       document.place(root), root.name());
            }
        }
        return found;
    }

    Entity read(const Document &document, const pugi::xml_node &element, const Cell &origin) {
        Entity entity;
        place(document, document.required_child(element, "position"), origin, entity);
        entity.half_size = half_size_of(document, element);
        entity.type = element.name();
        entity.assets = art_.needed_by(document, element.child("graphics"));
        entity.json = "{";
        document.append_members(element, {"position"}, entity.json);
        entity.json += '}';
        return entity;
    }

    void place(const Document &document, const pugi::xml_node &position, const Cell &origin, Entity &entity) {
        for (const pugi::xml_node &part : document.elements(position))
            if (!is_one_of(part.name(), {"x", "y", "cell_x", "cell_y"}))
                passed_over_.add(fmt::format("<{}> at {}", part.name(), document.place(part)));
        for (size_t axis = 0; axis < 2; ++axis) {
            const pugi::xml_node own_cell = document.child(position, axis == 0 ? "cell_x" : "cell_y");
            const double from = own_cell.empty() ? origin[axis] : document.number(own_cell);
            if (from != 0 && !cell_size_)
                refuse(
                    "{}: the size of a cell is unknown, as no init_file.xml beside the world folder has a <cell_size>. "
                    "Give it with --cell-size; OWMAN's own worlds use {}.",
                    request_.input, usual_cell_size);
            const pugi::xml_node offset = document.required_child(position, axis == 0 ? "x" : "y");
            entity.position[axis] = (from * cell_size()[axis]) + document.number(offset);
            const double cell = std::floor(entity.position[axis] / cell_size()[axis]);
            if (cell < INT32_MIN || cell > INT32_MAX)
                refuse("{}: this position is beyond the cells' coordinates, which have 32 bits.",
                       document.place(offset));
            entity.cell[axis] = static_cast<int32_t>(cell);
        }
    }

    const ImportRequest &request_;
    const Folder &folder_;
    std::optional<Size> cell_size_;
    Art &art_;
    Tally passed_over_;
};

uint8_t add_owman_layer(const ImportRequest &request, const Size &cell_size, PackWriter &writer) {
    auto desc = sized<ows_pack_layer_desc>();
    desc.name = request.layer.empty() ? "entities" : request.layer.c_str();
    desc.format = entities_format;
    std::ranges::copy(cell_size, desc.cell_size);
    return writer.add_layer(desc);
}

void add_to_sorter(const Entity &read, uint8_t layer, EntitySorter &sorter) {
    const std::vector<const char *> assets = c_strings(read.assets);
    ows_entity entity{};
    entity.id = read.id;
    entity.cell = {read.cell[0], read.cell[1], 0, 0, layer, 0};
    for (size_t axis = 0; axis < 2; ++axis) {
        entity.position[axis] = read.position[axis];
        entity.bounds_min[axis] = 0 - read.half_size[axis];
        entity.bounds_max[axis] = read.half_size[axis];
    }
    entity.type = read.type.c_str();
    entity.data = read.json.data();
    entity.size = static_cast<uint32_t>(read.json.size());
    entity.assets = assets.data();
    entity.asset_count = static_cast<uint32_t>(assets.size());
    sorter.add(entity);
}

} // namespace

void import_world(const ImportRequest &request, PackWriter &writer, Feedback &feedback) {
    Folder folder = list_folder(request, feedback);
    refuse_shared_ids(folder);
    const Settings settings = read_settings(request, folder, feedback);
    Art art(folder, request.output, feedback);
    EntityReader reader(request, folder, settings.cell_size, art);
    writer.set_metadata(settings.json);
    const uint8_t layer = add_owman_layer(request, reader.cell_size(), writer);

    if (const std::string file = folder.find("main_character.xml"); folder.is_whole && !file.empty())
        writer.add_record("main_character", reader.read_main_character(file, writer.shift()));
    EntitySorter sorter(request.output);
    for (size_t i = 0; i < folder.cells.size(); ++i) {
        feedback.progress("Reading", i, folder.cells.size());
        const CellFile &file = folder.cells[i];
        // A file's own cell is written even if nothing lies in it, so that the map keeps its extent.
        sorter.add_cell({file.cell[0], file.cell[1], 0, 0, layer, 0});
        for (const Entity &entity : reader.read_cell(file)) add_to_sorter(entity, layer, sorter);
    }
    folder.cells = std::vector<CellFile>();
    if (folder.is_whole) art.add_other_sprites();

    if (const Tally &passed = reader.passed_over(); passed.count() > 0)
        feedback.warn(fmt::format("Left out {} that OWMAN has no use for: {}.", counted(passed.count(), "element"),
                                  passed.text()));
    if (!settings.cell_size)
        feedback.warn(
            fmt::format("{}: no init_file.xml gives the size of a cell. No position depends on it, so it is {}. "
                        "Set it with --cell-size.",
                        request.input, usual_cell_size));
    art.write(writer);
    sorter.drain(feedback, [&](const EntitySorter::Cell &cell) { writer.add_entities(cell.key, cell.entities); });
}

} // namespace ows::tools::owman
