// Imports a project from LDtk.

#include "common/text.hpp"
#include "import/ldtk/level.hpp"

namespace ows::tools {
namespace ldtk {
namespace {

// `source` is a world, or a project that is its own only world. `space` is the name of its depth 0.
void read_world(const Node &source, const std::string &space, Definitions &definitions, MapWorld &world) {
    const std::string layout = source.text_or("worldLayout", "LinearHorizontal");
    if (!is_one_of(layout, {"Free", "GridVania", "LinearHorizontal", "LinearVertical"}))
        source["worldLayout"].fail("the layout {} is not Free, GridVania, LinearHorizontal or LinearVertical.",
                                   excerpt(layout));
    const size_t axis = layout == "LinearVertical" ? 1 : 0;
    int64_t next = 0;
    source.need("levels").each([&](const Node &level) {
        const int64_t depth = level.integer_or("worldDepth", 0);
        LevelPlace place{source.text_or("identifier"), depth == 0 ? space : fmt::format("{}@{}", space, depth)};
        if (layout.starts_with("Linear")) {
            // Each starts on the grid, so that no cell is shared by two.
            const int64_t grid = definitions.largest_grid();
            place.origin[axis] = next;
            next += (level.need(axis == 0 ? "pxWid" : "pxHei").integer(0) + grid - 1) / grid * grid;
        } else {
            place.origin = {level.need("worldX").integer(), level.need("worldY").integer()};
        }
        if (level.has("layerInstances")) return read_level(level, place, definitions, world);
        const Node &reference = level.need("externalRelPath");
        const std::string file = maps::MapFiles::resolve(world.files().input(), reference.text());
        if (!world.files().exists(file, reference, "level", ", and is left out")) return;
        const Node own = read_ldtk_file(world.files(), file);
        if (!own.has("layerInstances")) own.fail("this is not a level: it has no layers.");
        read_level(own, place, definitions, world);
    });
}

} // namespace
} // namespace ldtk

void import_ldtk(const ImportRequest &request, PackWriter &writer, Feedback &feedback) {
    using maps::Node;
    if (!request.layer.empty()) refuse("{} is an LDtk project, so --layer does not apply.", request.input);
    maps::MapWorld world(request, feedback);
    const Node project = ldtk::read_ldtk_file(world.files(), world.files().input());
    if (project.has("layerInstances")) project.fail("this is one level. Give the .ldtk project that it belongs to.");
    ldtk::Definitions definitions(project, world);

    Node worlds = Node::of_list();
    std::set<std::string> spaces;
    const auto add_world = [&](const Node &source) {
        std::string space = spaces.empty() ? "main" : source.need("identifier").text();
        if (spaces.contains(space)) space += fmt::format("#{}", spaces.size() + 1);
        spaces.insert(space);
        ldtk::read_world(source, space, definitions, world);
        Node description = source.only({"identifier", "iid", "worldLayout", "worldGridWidth", "worldGridHeight"});
        description.set("space", space);
        worlds.append(std::move(description));
    };
    bool has_levels = false;
    project["levels"].each([&](const Node &) { has_levels = true; });
    if (has_levels) add_world(project);
    project["worlds"].each(add_world);
    if (world.map_count() == 0) refuse("{} has no level that is there.", request.input);

    Node metadata = project["defs"].only({"enums", "externalEnums"});
    metadata.set("editor", "ldtk");
    metadata.set("backgroundcolor", project["bgColor"]);
    metadata.set("worlds", std::move(worlds));
    world.write(std::move(metadata), writer);
}

} // namespace ows::tools
