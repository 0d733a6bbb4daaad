#include "import/tiled/objects.hpp"

#include "common/text.hpp"

#include <cmath>
#include <numbers>

namespace ows::tools::tiled {
namespace {

// Turns the members that tell a shape into "shape", and "points" if it has any.
void name_shape(Node &object) {
    for (const char *shape : {"ellipse", "point", "capsule"}) {
        if (object.flag_or(shape, false)) object.set("shape", shape);
        object.set(shape, Node());
    }
    for (const char *shape : {"polygon", "polyline"}) {
        if (!object.has(shape)) continue;
        Node points = Node::of_list();
        object[shape].each([&](const Node &point) {
            points.append(maps::pair_node({point.need("x").number(), point.need("y").number()}));
        });
        object.set("shape", shape);
        object.set("points", std::move(points));
        object.set(shape, Node());
    }
    if (object.has("text")) object.set("shape", "text");
}

Point alignment_pivot(const std::string &alignment, const Grid &grid) {
    if (is_one_of(alignment, {"", "unspecified"})) return {grid.is_isometric() ? 0.5 : 0, 1};
    const auto share = [](bool at_start, bool at_end) { return at_start ? 0 : (at_end ? 1 : 0.5); };
    return {share(alignment.ends_with("left"), alignment.ends_with("right")),
            share(alignment.starts_with("top"), alignment.starts_with("bottom"))};
}

std::vector<Point> box_corners(const Point &low, const Point &size) {
    return {low, {low[0] + size[0], low[1]}, {low[0], low[1] + size[1]}, {low[0] + size[0], low[1] + size[1]}};
}

// In pixels, from its position.
std::vector<Point> shape_corners(const Node &object, const Grid &grid) {
    std::vector<Point> corners;
    object["points"].each([&](const Node &point) {
        const std::vector<Node> pair = point.items();
        if (pair.size() != 2) point.fail("a point must have an x and a y.");
        corners.push_back({pair[0].number(), pair[1].number()});
    });
    if (corners.empty()) corners = box_corners({0, 0}, {object.number_or("width", 0), object.number_or("height", 0)});
    // Text stands upright, and other shapes lie on the ground.
    if (!object.has("text"))
        for (Point &corner : corners) corner = grid.to_pixels(corner);
    return corners;
}

void set_bounds(const std::vector<Point> &corners, double degrees, const Grid &grid, maps::MapEntity &entity) {
    // Rounded, so that a quarter turn is exact and every platform agrees.
    const auto rounded = [](double value) { return std::round(value * 1e12) / 1e12; };
    const double radians = std::fmod(degrees, 360) * std::numbers::pi / 180;
    const double cosine = rounded(std::cos(radians));
    const double sine = rounded(std::sin(radians));
    entity.low = {HUGE_VAL, HUGE_VAL};
    entity.high = {-HUGE_VAL, -HUGE_VAL};
    for (const auto &[x, y] : corners) {
        const Point turned = grid.to_world({(x * cosine) - (y * sine), (x * sine) + (y * cosine)});
        for (size_t axis = 0; axis < 2; ++axis) {
            entity.low[axis] = std::min(entity.low[axis], turned[axis]);
            entity.high[axis] = std::max(entity.high[axis], turned[axis]);
        }
    }
}

} // namespace

Objects::Resolved Objects::resolve(const Node &object, const std::string &holder, GidTable &gids, bool keep_gids) {
    Resolved resolved{with_type(with_plain_properties(object.without({"gid", "template"}), holder)), {}};
    name_shape(resolved.object);
    const auto gid = static_cast<uint32_t>(object.integer_or("gid", 0, INT32_MIN, UINT32_MAX));
    if (without_flips(gid) != 0) {
        resolved.tile = tilesets_.find(gids, without_flips(gid), keep_gids, object);
        resolved.object.set("shape", "tile");
        resolved.object.set("flips", flips_of(gid));
    }
    return resolved;
}

const Objects::Resolved &Objects::read_template(const Node &reference, const std::string &holder) {
    const std::string file = MapFiles::resolve(holder, reference.text());
    const auto [entry, is_new] = templates_.try_emplace(file);
    if (!is_new) return entry->second;
    if (world_.files().exists(file, reference, "template", ", so its objects have only their own values")) {
        const Node document = read_document(world_.files(), file);
        if (!document.has("object")) document.fail("this is not a template: it has no object.");
        GidTable gids;
        if (document.has("tileset")) tilesets_.add(document["tileset"], file, false, gids);
        entry->second = resolve(document["object"].without({"id", "x", "y"}), file, gids, false);
    }
    entry->second.object.set("template", file);
    return entry->second;
}

std::vector<Point> Objects::dress_as_tile(Node &object, const TileRef &ref, const Grid &grid) const {
    const Node &tileset = tilesets_.description(ref);
    const Node &tile = tilesets_.tile(ref);
    object = merged(tile.only({"type", "properties", "propertytypes"}), object);
    const Point pivot = alignment_pivot(tileset.text_or("objectalignment"), grid);
    object.set("pivot", maps::pair_node(pivot));
    Point low{};
    Point size{};
    for (size_t axis = 0; axis < 2; ++axis) {
        const std::string side = axis == 0 ? "width" : "height";
        const double natural =
            tile.number_or(side, tile.number_or("image" + side, tileset.number_or("tile" + side, 0)));
        size[axis] = object.number_or(side, 0) != 0 ? object[side].number() : natural;
        object.set(side, size[axis]);
        const double offset = tileset["tileoffset"].number_or(axis == 0 ? "x" : "y", 0);
        low[axis] = (natural > 0 ? offset * size[axis] / natural : offset) - (pivot[axis] * size[axis]);
    }
    return box_corners(low, size);
}

maps::MapEntity Objects::read(const Node &object, const ObjectSetting &setting) {
    auto [data, tile] = resolve(object, setting.file, setting.gids, setting.keep_gids);
    if (!object.text_or("template").empty()) {
        const Resolved &defaults = read_template(object["template"], setting.file);
        data = merged(defaults.object, data);
        if (tile.tileset == TileRef::none) tile = defaults.tile;
    }
    const std::vector<Point> corners =
        tile.tileset == TileRef::none ? shape_corners(data, setting.grid) : dress_as_tile(data, tile, setting.grid);

    maps::MapEntity entity;
    entity.id = static_cast<uint64_t>(data.integer_or("id", 0, 0));
    entity.position = {data.number_or("x", 0), data.number_or("y", 0)};
    entity.tile = tile;
    entity.type = data.text_or("type");
    set_bounds(corners, data.number_or("rotation", 0), setting.grid, entity);
    for (const char *key : {"width", "height", "rotation"}) data.set(key, data.number_or(key, 0));
    if (data.has("id")) data.set("id", static_cast<double>(entity.id));
    data.set("name", data.text_or("name"));
    data.set("shape", data.text_or("shape", "rectangle"));
    data.set("visible", Node::of_flag(data.flag_or("visible", true)));
    if (data.number_or("opacity", 1) == 1) data.set("opacity", Node());
    if (!data.has("properties")) data.set("properties", Node::of_object());
    for (const char *key : {"y", "x", "type"}) data.set(key, Node());
    entity.data = std::move(data);
    return entity;
}

} // namespace ows::tools::tiled
