#include "import/tiled/tilesets.hpp"

#include "common/text.hpp"
#include "import/tiled/tile_data.hpp"

namespace ows::tools::tiled {
namespace {

constexpr int64_t max_gid = without_flips(UINT32_MAX);

// Before 1.2, Tiled's JSON had objects by id in place of the list of tiles.
std::vector<Node> tile_list(const Node &tileset) {
    if (tileset["tiles"].is(Node::Kind::list)) return tileset["tiles"].items();
    std::map<std::string, Node> by_id;
    const auto tile_of = [&](const Node &member) -> Node & {
        Node &tile = by_id.try_emplace(member.key(), Node::of_object().at(member.origin())).first->second;
        tile.set("id", member.key());
        return tile;
    };
    for (const Node &member : tileset["tiles"].members()) tile_of(member).overlay(member);
    for (const Node &member : tileset["tileproperties"].members()) tile_of(member).set("properties", member);
    for (const Node &member : tileset["tilepropertytypes"].members()) tile_of(member).set("propertytypes", member);
    std::vector<Node> list;
    list.reserve(by_id.size());
    for (auto &[id, tile] : by_id) list.push_back(std::move(tile));
    return list;
}

// What the two formats and their versions have in common.
Node plain_tileset(const Node &tileset, const std::string &holder) {
    Node plain = tileset.without({"firstgid", "type", "version", "tiledversion", "editorsettings", "tiles",
                                  "tileproperties", "tilepropertytypes"});
    plain.set("tiles", Node::of_list(tile_list(tileset)));
    for (const char *key : {"tilewidth", "tileheight"})
        plain.set(key, static_cast<double>(tileset.need(key).integer(0)));
    for (const char *key : {"margin", "spacing"}) plain.set(key, static_cast<double>(tileset.integer_or(key, 0, 0)));
    return with_plain_properties(plain, holder);
}

uint32_t flags_of(const Node &properties) {
    constexpr std::array<std::pair<std::string_view, uint32_t>, 5> known{{{"walkable", OWS_TILE_WALKABLE},
                                                                          {"swimmable", OWS_TILE_SWIMMABLE},
                                                                          {"flyable", OWS_TILE_FLYABLE},
                                                                          {"jumpable", OWS_TILE_JUMPABLE},
                                                                          {"transformable", OWS_TILE_TRANSFORMABLE}}};
    uint32_t flags = 0;
    for (const Node &property : properties.members())
        for (const auto &[name, flag] : known)
            if (lower(property.key()) == name && is_one_of(property.json(), {"true", R"("true")"})) flags |= flag;
    return flags;
}

} // namespace

uint32_t flips_of(uint32_t gid) {
    constexpr std::array<uint32_t, 4> from_top{OWS_FLIP_X, OWS_FLIP_Y, OWS_FLIP_DIAGONAL, OWS_FLIP_HEX_120};
    uint32_t flips = 0;
    for (size_t bit = 0; bit < from_top.size(); ++bit) flips |= (gid >> (31 - bit) & 1U) * from_top[bit];
    return flips;
}

void adopt_picture(Node &owner, const std::string &holder, MapFiles &files) {
    const std::string written = owner.text_or("image");
    if (written.empty()) return owner.set("image", Node());
    if (!written.starts_with("data:")) return owner.set("image", files.add_picture(holder, owner["image"]));
    std::string bytes = from_base64(std::string_view(written).substr(written.find(',') + 1), owner["image"]);
    if (bytes.empty()) owner["image"].fail("the embedded picture is empty.");
    owner.set("image", files.add_embedded_picture(holder, std::move(bytes)));
}

// As in Tiled, the picture itself settles the columns and the count of tiles. A file's figures may be stale or absent.
void Tilesets::measure_sheet(Node &description, Details &details) const {
    if (!description.has("image")) return;
    const auto measured = world_.files().picture_size(description.text_or("image"));
    const std::array size = measured.value_or(
        std::array{description.integer_or("imagewidth", 0, 0), description.integer_or("imageheight", 0, 0)});
    const auto fitting = [&](size_t axis, const char *key) {
        const int64_t spacing = description["spacing"].integer();
        const int64_t room = size[axis] - description["margin"].integer() + spacing;
        return std::clamp<int64_t>(room / std::max<int64_t>(description[key].integer() + spacing, 1), 0, max_gid);
    };
    const int64_t columns = fitting(0, "tilewidth");
    const int64_t count = std::min(columns * fitting(1, "tileheight"), max_gid);
    if (count == 0) return;
    const auto settle = [&](const char *key, int64_t value) {
        if (measured || description.integer_or(key, 0) == 0) description.set(key, static_cast<double>(value));
    };
    settle("imagewidth", size[0]);
    settle("imageheight", size[1]);
    settle("columns", columns);
    settle("tilecount", count);
    if (measured) details.tile_count = count;
}

uint32_t Tilesets::append(Node description, const std::string &holder, std::optional<int64_t> first_id) {
    maps::Tileset tileset;
    Details details;
    adopt_picture(description, holder, world_.files());
    measure_sheet(description, details);
    tileset.first_id = first_id;
    tileset.picture = description.text_or("image");
    tileset.id_count = std::max<int64_t>(description.integer_or("tilecount", 0, 0, max_gid), 1);
    description["tiles"].each([&](const Node &given) {
        const int64_t id = given.need("id").integer(0, max_gid);
        Node &tile = details.tiles[static_cast<uint32_t>(id)] = with_type(given);
        tile.set("id", static_cast<double>(id));
        adopt_picture(tile, holder, world_.files());
        tileset.id_count = std::max(tileset.id_count, id + 1);
    });
    Node tiles = Node::of_list();
    for (const auto &[id, tile] : details.tiles) {
        maps::Tileset::Tile own{flags_of(tile["properties"]), {}};
        if (tile.has("image")) own.pictures.push_back(tile["image"].text());
        tile["animation"].each([&](const Node &frame) {
            const auto shown = details.tiles.find(static_cast<uint32_t>(frame.need("tileid").integer()));
            if (shown != details.tiles.end() && shown->second.has("image"))
                own.pictures.push_back(shown->second["image"].text());
        });
        if (own.flags != 0 || !own.pictures.empty()) tileset.tiles[id] = std::move(own);
        tiles.append(tile);
    }
    description.set("tiles", details.tiles.empty() ? Node() : std::move(tiles));
    tileset.description = std::move(description);
    world_.tilesets().push_back(std::move(tileset));
    details_.push_back(std::move(details));
    return static_cast<uint32_t>(details_.size() - 1);
}

void Tilesets::add(const Node &entry, const std::string &holder, bool keep_gids, GidTable &table) {
    const int64_t first_gid = entry.need("firstgid").integer(1, max_gid);
    const bool external = !entry.text_or("source").empty();
    const std::string file = external ? MapFiles::resolve(holder, entry["source"].text()) : holder;
    Node description = external ? Node::of_object().at(entry.origin()) : plain_tileset(entry, holder);
    const std::string identity = external ? file : MapFiles::resolve(holder, ".") + description.json();
    if (keep_gids || !numbers_.contains(identity)) {
        if (external && world_.files().exists(file, entry, "tileset", ", so only the ids of its tiles are known")) {
            const Node document = read_document(world_.files(), file);
            if (document.text_or("type", "tileset") != "tileset") document.fail("this is not a tileset.");
            description = plain_tileset(document, file);
        }
        if (external) description.set("source", file);
        numbers_[identity] = append(std::move(description), file, keep_gids ? std::optional(first_gid) : std::nullopt);
    }
    // An empty tileset has the same first gid as the next, which wins.
    table[static_cast<uint32_t>(first_gid)] = numbers_[identity];
}

TileRef Tilesets::find(GidTable &table, uint32_t gid, bool keep_gids, const Node &source) {
    if (table.empty() || gid < table.begin()->first) {
        world_.feedback().warn(fmt::format("{}: the gid {} belongs to no tileset.", source.place(), gid));
        table[1] = append(Node::of_object().at(source.origin()), "", keep_gids ? std::optional(1) : std::nullopt);
    }
    const auto &[first_gid, number] = *std::prev(table.upper_bound(gid));
    const TileRef ref{number, gid - first_gid};
    maps::Tileset &tileset = world_.tilesets()[number];
    tileset.id_count = std::max(tileset.id_count, int64_t{ref.number} + 1);
    if (ref.number >= details_[number].tile_count)
        world_.feedback().warn(
            fmt::format("{}: the gid {} lies beyond the {} of the tileset {}.", source.place(), gid,
                        counted(static_cast<uint64_t>(std::exchange(details_[number].tile_count, INT64_MAX)), "tile"),
                        excerpt(tileset.description.text_or("name"))));
    return ref;
}

const Node &Tilesets::description(const TileRef &ref) const { return world_.tilesets()[ref.tileset].description; }

const Node &Tilesets::tile(const TileRef &ref) const {
    static const Node plain;
    const auto found = details_[ref.tileset].tiles.find(ref.number);
    return found != details_[ref.tileset].tiles.end() ? found->second : plain;
}

} // namespace ows::tools::tiled
