#include "import/ldtk/definitions.hpp"

#include "common/text.hpp"

namespace ows::tools::ldtk {

Node read_ldtk_file(const maps::MapFiles &files, const std::string &name) {
    static constexpr std::array<std::string_view, 7> streamed{
        "autoLayerTiles", "autoRuleGroups", "entityInstances", "gridTiles", "intGrid", "intGridCsv", "toc"};
    return maps::parse_json_file(files.path(name), files.read(name), streamed);
}

Point read_pair(const Node &list) {
    Point pair{};
    size_t count = 0;
    list.each([&](const Node &item) { pair[count++ % 2] = item.number(); });
    if (count != 2) list.fail("{} must be a list of two numbers.", excerpt(list.key()));
    return pair;
}

void set_fields(const Node &owner, Node &result) {
    std::vector<Node> values;
    std::vector<Node> types;
    owner["fieldInstances"].each([&](const Node &field) {
        const std::string &name = field.need("__identifier").text();
        const std::string type = field.text_or("__type", "String");
        values.push_back(Node(field["__value"]).named(name));
        if (!is_one_of(type, {"String", "Int", "Float", "Bool"})) types.push_back(Node::of(type).named(name));
    });
    result.set("properties", Node::of_object(std::move(values)));
    if (!types.empty()) result.set("propertytypes", Node::of_object(std::move(types)));
}

Definitions::Definitions(const Node &project, MapWorld &world) : world_(world) {
    const Node &defs = project.need("defs");
    defs["layers"].each([&](const Node &layer) {
        layers_[layer.need("uid").integer()] = layer;
        largest_grid_ = std::max(largest_grid_, layer.integer_or("gridSize", 1, 1, maps::max_tile_pixels));
    });
    defs["entities"].each([&](const Node &entity) { entities_[entity.need("uid").integer()] = entity; });
    defs["tilesets"].each([&](const Node &tileset) { add_tileset(tileset); });
}

// It is described in Tiled's words, so that one renderer serves both.
void Definitions::add_tileset(const Node &given) {
    const auto number = static_cast<uint32_t>(world_.tilesets().size());
    tilesets_[given.need("uid").integer()] = number;
    maps::Tileset &tileset = world_.tilesets().emplace_back();
    tileset.first_id = 0;
    Node &description = tileset.description = given.only({"uid", "tags", "enumTags", "customData", "embedAtlas"});
    const int64_t side = given.need("tileGridSize").integer(1, maps::max_tile_pixels);
    const int64_t margin = given.integer_or("padding", 0, 0);
    const int64_t spacing = given.integer_or("spacing", 0, 0);
    // Unlike Tiled, LDtk counts a column or a row that the picture has only part of.
    const auto fitting = [&](const char *stated, const char *pixels) {
        const int64_t room = std::max<int64_t>(given.integer_or(pixels, 0, 0) - (2 * margin), 0);
        return static_cast<double>(given.integer_or(stated, (room + side + spacing - 1) / (side + spacing), 0));
    };
    description.set("name", given["identifier"]);
    description.set("tilewidth", static_cast<double>(side));
    description.set("tileheight", static_cast<double>(side));
    description.set("margin", static_cast<double>(margin));
    description.set("spacing", static_cast<double>(spacing));
    description.set("imagewidth", given["pxWid"]);
    description.set("imageheight", given["pxHei"]);
    description.set("columns", fitting("__cWid", "pxWid"));
    description.set("tilecount", fitting("__cWid", "pxWid") * fitting("__cHei", "pxHei"));
    if (given.text_or("relPath").empty()) {
        without_picture_.insert(number);
    } else {
        tileset.picture = world_.files().add_picture(world_.files().input(), given["relPath"]);
        description.set("image", tileset.picture);
    }
}

const Node &Definitions::find(const ByUid &all, const Node &uid) {
    static const Node undefined;
    const auto found = uid.is(Node::Kind::null) ? all.end() : all.find(uid.integer());
    return found != all.end() ? found->second : undefined;
}

uint32_t Definitions::use_tileset(const Node &uid) {
    if (uid.is(Node::Kind::null)) return maps::TileRef::none;
    const auto [entry, unknown] = tilesets_.try_emplace(uid.integer(), maps::TileRef::none);
    if (unknown) world_.feedback().warn(fmt::format("{}: no tileset has the uid {}.", uid.place(), entry->first));
    if (without_picture_.erase(entry->second) > 0)
        world_.feedback().warn(fmt::format("{}: the tileset {} has no picture file, or one that only LDtk has.",
                                           uid.place(),
                                           excerpt(world_.tilesets()[entry->second].description.text_or("name"))));
    return entry->second;
}

} // namespace ows::tools::ldtk
