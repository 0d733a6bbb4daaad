#include "import/ldtk/level.hpp"

#include "common/text.hpp"

#include <cmath>

namespace ows::tools::ldtk {
namespace {

// A tile's transparency, from 0 to 255, lies in the top eight of the game's flags.
constexpr uint32_t transparency_shift = 23;

// Reads one layer of one level.
class LayerReader {
public:
    LayerReader(const Node &instance, const LevelPlace &place, uint16_t space, Definitions &definitions,
                MapWorld &world)
        : instance_(instance), definition_(definitions.layer(instance["layerDefUid"])), definitions_(definitions),
          world_(world), grid_(instance.need("__gridSize").integer(1, maps::max_tile_pixels)), target_{0, space},
          origin_{place.origin[0] + instance.integer_or("__pxTotalOffsetX", instance.integer_or("pxOffsetX", 0)),
                  place.origin[1] + instance.integer_or("__pxTotalOffsetY", instance.integer_or("pxOffsetY", 0))} {}

    // Adds to `descriptions` one for each layer of the pack that it fills.
    void read(const std::string &level, maps::EntityIds &ids, Node &descriptions) {
        const std::string &name = instance_.need("__identifier").text();
        const std::string &type = instance_.need("__type").text();
        if (!is_one_of(type, {"Entities", "IntGrid", "Tiles", "AutoLayer"}))
            instance_["__type"].fail("a layer is Entities, IntGrid, Tiles or AutoLayer, not {}.", excerpt(type));
        if (type == "Entities") {
            descriptions.append(start_layer(name, "objects", definition_.only({})));
            return read_entities(level, ids);
        }
        if (type == "IntGrid") {
            descriptions.append(
                start_layer(name, "intgrid", definition_.only({"intGridValues", "intGridValuesGroups"})));
            read_values();
        }
        // An IntGrid layer may have tiles too, which are a layer of their own.
        const auto start_tiles = [&] {
            descriptions.append(start_layer(type == "IntGrid" ? name + "/tiles" : name, "tiles", tile_members()));
        };
        bool started = type != "IntGrid" || !tileset_uid().is(Node::Kind::null);
        if (started) start_tiles();
        for (const char *key : {"autoLayerTiles", "gridTiles"})
            instance_[key].each([&](const Node &tile) {
                if (!std::exchange(started, true)) start_tiles();
                read_tile(tile);
            });
    }

private:
    [[nodiscard]] const Node &tileset_uid() const {
        for (const char *key : {"overrideTilesetUid", "__tilesetDefUid"})
            if (instance_.has(key)) return instance_[key];
        return definition_[definition_.has("tilesetDefUid") ? "tilesetDefUid" : "autoTilesetDefUid"];
    }

    Node tile_members() {
        tileset_ = definitions_.use_tileset(tileset_uid());
        Node members = Node::of_object();
        if (tileset_ != maps::TileRef::none) members.set("tileset", tileset_);
        members.set("pivot",
                    maps::pair_node({definition_.number_or("tilePivotX", 0), definition_.number_or("tilePivotY", 0)}));
        return members;
    }

    // Returns what the level says of it.
    Node start_layer(const std::string &name, const std::string &kind, const Node &members) {
        const auto side = static_cast<double>(grid_);
        Node own = instance_.only({"iid"});
        own.set("visible", Node::of_flag(instance_.flag_or("visible", true)));
        own.set("opacity", instance_.number_or("__opacity", 1));
        Node description = own.without({"iid"});
        description.overlay(members);
        description.overlay(definition_.only({"parallaxFactorX", "parallaxFactorY", "parallaxScaling"}));
        description.set("kind", kind);
        description.set("orientation", "orthogonal");
        for (const char *key : {"tilewidth", "tileheight"}) description.set(key, side);
        for (const char *key : {"offsetx", "offsety"}) description.set(key, 0.0);
        // Ids hold only within a tileset, so a level that picks another one gets another layer.
        const std::string identity = fmt::format("{} {} {}", kind, grid_, members["tileset"].json());
        target_.layer = world_.add_layer({name, identity, kind == "objects", {side, side}, std::move(description)});
        own.set("layer", world_.layer(target_.layer).name);
        return own;
    }

    // `pixels` is within the layer.
    void place(const std::array<int64_t, 2> &pixels, maps::MapTile tile, const Node &source) {
        std::array<int64_t, 2> cell{};
        for (size_t axis = 0; axis < 2; ++axis) {
            const int64_t at = origin_[axis] + pixels[axis];
            tile.offset[axis] = static_cast<int16_t>(((at % grid_) + grid_) % grid_);
            cell[axis] = (at - tile.offset[axis]) / grid_;
        }
        world_.add_tile(target_, cell[0], cell[1], tile, source);
    }

    void read_values() {
        const int64_t columns = instance_.need("__cWid").integer(0);
        const int64_t count = columns * instance_.need("__cHei").integer(0);
        const auto add = [&](int64_t index, int64_t value, const Node &source) {
            if (index >= count) source.fail("this value lies beyond the layer's {} cells.", count);
            maps::MapTile tile;
            tile.ref.number = static_cast<uint32_t>(value);
            if (value != 0) place({index % columns * grid_, index / columns * grid_}, tile, source);
        };
        // Old files list only the cells that are set, and count their values from 0.
        if (!instance_.has("intGridCsv"))
            return instance_.need("intGrid").each([&](const Node &cell) {
                add(cell.need("coordId").integer(0), cell.need("v").integer(-1, INT32_MAX - 1) + 1, cell);
            });
        int64_t index = 0;
        instance_["intGridCsv"].each([&](const Node &value) { add(index++, value.integer(0), value); });
        if (index != count) instance_["intGridCsv"].fail("the layer has {} cells, and {} values.", count, index);
    }

    // The oldest files give only where a tile lies in its picture.
    [[nodiscard]] int64_t tile_number(const Node &tile) const {
        if (tile.has("t") || !tile.has("src") || tileset_ == maps::TileRef::none) return tile.need("t").integer(0);
        const Node &tileset = world_.tilesets()[tileset_].description;
        const auto [x, y] = read_pair(tile["src"]);
        const auto index = [&](double pixels) {
            return std::floor((pixels - tileset["margin"].number()) /
                              (tileset["tilewidth"].number() + tileset["spacing"].number()));
        };
        return Node::of(index(x) + (index(y) * tileset["columns"].number())).at(tile.origin()).integer(0);
    }

    void read_tile(const Node &given) {
        static_assert(OWS_FLIP_X == 1 && OWS_FLIP_Y == 2);
        maps::MapTile tile;
        tile.ref = {tileset_, static_cast<uint32_t>(tile_number(given))};
        tile.flips = static_cast<uint32_t>(given.integer_or("f", 0, 0, 3));
        const double transparency = 1 - std::clamp(given.number_or("a", 1), 0.0, 1.0);
        tile.flags = static_cast<uint32_t>(std::lround(transparency * 255)) << transparency_shift;
        const auto [x, y] = read_pair(given.need("px"));
        if (std::max(std::abs(x), std::abs(y)) > INT32_MAX) given.fail("this tile is too far from its level.");
        place({std::llround(x), std::llround(y)}, tile, given);
    }

    void read_entities(const std::string &level, maps::EntityIds &ids) {
        double index = 0;
        instance_["entityInstances"].each([&](const Node &given) {
            const Node &kind = definitions_.entity(given["defUid"]);
            const Point pivot = given.has("__pivot") ? read_pair(given["__pivot"])
                                                     : Point{kind.number_or("pivotX", 0), kind.number_or("pivotY", 0)};
            const Point pixels = read_pair(given.need("px"));
            maps::MapEntity entity;
            entity.id = ids.next(maps::name_checksum(given.text_or("iid")) >> 1U);
            entity.type = given.need("__identifier").text();
            entity.tile.tileset = definitions_.use_tileset(given["__tile"]["tilesetUid"]);
            entity.data = given.only({"iid"});
            for (size_t axis = 0; axis < 2; ++axis) {
                const char *key = axis == 0 ? "width" : "height";
                const double size = std::max(given.number_or(key, kind.number_or(key, 0)), 0.0);
                entity.position[axis] = static_cast<double>(origin_[axis]) + pixels[axis];
                entity.low[axis] = -pivot[axis] * size;
                entity.high[axis] = entity.low[axis] + size;
                entity.data.set(key, size);
            }
            set_fields(given, entity.data);
            entity.data.set("pivot", maps::pair_node(pivot));
            entity.data.set("tags", given["__tags"]);
            entity.data.set("tile", given["__tile"]);
            entity.data.set("index", index++);
            entity.data.set("map", level);
            world_.add_entity(target_, entity);
        });
    }

    const Node &instance_;
    const Node &definition_;
    Definitions &definitions_;
    MapWorld &world_;
    int64_t grid_;
    MapWorld::Target target_;
    std::array<int64_t, 2> origin_; // In pixels, with the layer's offset.
    uint32_t tileset_ = maps::TileRef::none;
};

} // namespace

void read_level(const Node &level, const LevelPlace &place, Definitions &definitions, MapWorld &world) {
    const std::string &name = level.need("identifier").text();
    const uint16_t space = world.add_space(place.space, level);
    maps::EntityIds ids = world.start_map(level.text_or("iid", place.world + "/" + name));
    std::vector<Node> instances = level["layerInstances"].items();
    std::reverse(instances.begin(), instances.end()); // LDtk lists the top one first.
    Node layers = Node::of_list();
    for (const Node &instance : instances)
        LayerReader(instance, place, space, definitions, world).read(name, ids, layers);

    Node description = level.only({"iid", "uid", "pxWid", "pxHei", "worldDepth", "__neighbours", "__bgPos"});
    description.set("name", name);
    description.set("space", place.space);
    if (!place.world.empty()) description.set("world", place.world);
    description.set("position",
                    maps::pair_node({static_cast<double>(place.origin[0]), static_cast<double>(place.origin[1])}));
    description.set("backgroundcolor", level["__bgColor"]);
    if (!level.text_or("bgRelPath").empty())
        description.set("image", world.files().add_picture(world.files().input(), level["bgRelPath"]));
    description.set("layers", std::move(layers));
    set_fields(level, description);
    world.end_map(description);
}

} // namespace ows::tools::ldtk
