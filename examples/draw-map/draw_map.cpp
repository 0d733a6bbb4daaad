// Draws what a camera sees of an orthogonal map from Tiled or LDtk, from the streamed chunks, into a PNG.

#include "canvas.hpp"

#include <owstream/entities.h>

#include <nlohmann/json.hpp>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>

namespace {

using Json = nlohmann::json;

// How far a tall tile or an object may reach from its position, in pixels.
constexpr double overhang = 256;

ows_error error;

void check(ows_status status) {
    if (status != OWS_OK) throw std::runtime_error(error.message);
}

Json parse(const void *bytes, uint64_t size) {
    return Json::parse(std::string_view(static_cast<const char *>(bytes), static_cast<size_t>(size)));
}

struct Game {
    std::map<std::string, Picture> textures;
    Json tilesets;

    // A picture arrives before the first chunk that uses it, and leaves after the last.
    static void on_event(void *user, ows_world *, const ows_event *event) {
        auto &textures = static_cast<Game *>(user)->textures;
        if (event->kind == OWS_EVENT_ASSET_LOAD) textures[event->text] = Picture::decode(event->data, event->size);
        if (event->kind == OWS_EVENT_ASSET_EVICT) textures.erase(event->text);
    }

    // An LDtk layer names its tileset. Otherwise it is the one with the largest firstgid that is not above the id.
    [[nodiscard]] const Json *tileset_of(const Json &layer, int id) const {
        if (layer.contains("tileset")) return &tilesets.at(layer["tileset"].get<size_t>());
        const Json *found = nullptr;
        for (const Json &tileset : tilesets)
            if (tileset["firstgid"] <= id && (found == nullptr || tileset["firstgid"] >= (*found)["firstgid"]))
                found = &tileset;
        return found;
    }

    [[nodiscard]] const Picture *texture(const Json &owner) const {
        const auto found = textures.find(owner.value("image", ""));
        return found != textures.end() ? &found->second : nullptr;
    }

    // An engine would work this out once for each id.
    [[nodiscard]] Sprite sprite(const Json &layer, int id) const {
        const Json *tileset = tileset_of(layer, id);
        if (tileset == nullptr) return {};
        const int number = id - tileset->value("firstgid", 0);
        const Json offset = tileset->value("tileoffset", Json::object());
        Sprite sprite{texture(*tileset), {}, offset.value("x", 0.0), offset.value("y", 0.0)};
        if (sprite.texture != nullptr) { // A sheet.
            const int columns = std::max(tileset->value("columns", 1), 1);
            const int row = number / columns, column = number % columns;
            const double width = (*tileset)["tilewidth"], height = (*tileset)["tileheight"];
            const double margin = (*tileset)["margin"], spacing = (*tileset)["spacing"];
            sprite.source = {margin + (column * (width + spacing)), margin + (row * (height + spacing)), width, height};
        } else if (tileset->contains("tiles")) { // A collection of pictures.
            for (const Json &tile : (*tileset)["tiles"]) {
                if (tile["id"] != number || texture(tile) == nullptr) continue;
                sprite.texture = texture(tile);
                sprite.source = {tile.value("x", 0.0), tile.value("y", 0.0),
                                 tile.value<double>("width", sprite.texture->width),
                                 tile.value<double>("height", sprite.texture->height)};
            }
        }
        return sprite;
    }
};

void draw_tiles(const Game &game, const ows_world *world, uint32_t number, const Json &layer, const Rect &view,
                Canvas &canvas) {
    const double width = layer["tilewidth"], height = layer["tileheight"];
    const double offset_x = layer["offsetx"], offset_y = layer["offsety"];
    const double pivot_x = layer["pivot"][0], pivot_y = layer["pivot"][1], opacity = layer["opacity"];
    const auto cell = [](double pixels, double size) { return static_cast<int32_t>(std::floor(pixels / size)); };
    std::array<ows_tile, 32> stack{};
    for (int32_t y = cell(view.y - overhang, height); y <= cell(view.y + view.height + overhang, height); ++y)
        for (int32_t x = cell(view.x - overhang, width); x <= cell(view.x + view.width + overhang, width); ++x) {
            uint32_t depth = 0;
            // A game would leave a position that is not loaded yet for a later frame.
            check(ows_tile_get(world, 0, number, x, y, 0, stack.data(), stack.size(), &depth, &error));
            for (size_t i = 0; i < std::min<size_t>(depth, stack.size()); ++i) {
                const ows_tile &tile = stack[i];
                const Sprite sprite = game.sprite(layer, tile.id);
                Rect to = sprite.source;
                if ((tile.flips & OWS_FLIP_DIAGONAL) != 0) std::swap(to.width, to.height);
                to.x = (x * width) + (pivot_x * (width - to.width)) + offset_x + tile.offset[0] + sprite.offset_x;
                to.y = (y * height) + (pivot_y * (height - to.height)) + offset_y + tile.offset[1] + sprite.offset_y;
                canvas.draw(sprite, to, tile.flips, opacity * (1 - ((tile.flags >> 23U) / 255.0)));
            }
        }
}

// Those of Tiled's objects that are tiles. Each fills its bounds, unless it is turned, which this leaves undone.
void draw_objects(const Game &game, const ows_world *world, uint32_t number, const Json &layer, Canvas &canvas) {
    std::multimap<std::pair<double, int>, ows_entity> in_order;
    ows_entity entity{};
    uint32_t count = 0;
    for (uint64_t cursor = 0; ows_entity_list(world, &cursor, &entity, 1, &count, nullptr) == OWS_OK && count == 1;)
        if (entity.cell.layer == number) {
            const double y = layer.value("draworder", "topdown") == "topdown" ? entity.position[1] : 0;
            in_order.insert({{y, parse(entity.data, entity.size).value("index", 0)}, entity});
        }
    for (const auto &[rank, each] : in_order) {
        const Json object = parse(each.data, each.size);
        if (!object.contains("gid") || object["visible"] == false) continue;
        const Rect to{each.position[0] + each.bounds_min[0], each.position[1] + each.bounds_min[1],
                      each.bounds_max[0] - each.bounds_min[0], each.bounds_max[1] - each.bounds_min[1]};
        canvas.draw(game.sprite(layer, object["gid"]), to, object["flips"], layer["opacity"]);
    }
}

void draw_map(const char *path, const Rect &view, const char *output) {
    Game game;
    ows_world_desc desc{};
    desc.struct_size = sizeof desc;
    desc.path = path;
    desc.on_event = Game::on_event;
    desc.user = &game;
    ows_world *world = nullptr;
    check(ows_world_open(&desc, &world, &error));
    const std::shared_ptr<ows_world> closing(world, [](ows_world *open) { ows_world_close(open, 30, nullptr); });
    ows_world_info info{};
    info.struct_size = sizeof info;
    check(ows_world_get_info(world, &info, &error));
    game.tilesets = parse(info.metadata, info.metadata_size).at("tilesets");

    ows_observer_desc camera{};
    camera.struct_size = sizeof camera;
    camera.position[0] = view.x + (view.width / 2);
    camera.position[1] = view.y + (view.height / 2);
    camera.radius = (std::max(view.width, view.height) / 2) + overhang;
    camera.shape = OWS_SHAPE_BOX;
    ows_observer observer = 0;
    check(ows_observer_add(world, &camera, &observer, &error));
    check(ows_observer_wait(world, observer, 30, &error)); // A game would move it and update, each frame.

    Canvas canvas(view);
    for (uint32_t number = 0; number < info.layer_count; ++number) { // The bottom layer comes first.
        ows_layer_info about{};
        about.struct_size = sizeof about;
        check(ows_layer_get_info(world, number, &about, &error));
        const Json layer = parse(about.metadata, about.metadata_size);
        if (layer.at("orientation") != "orthogonal") throw std::runtime_error("This draws orthogonal maps only.");
        if (layer["visible"] == false) continue;
        if (layer["kind"] == "tiles") draw_tiles(game, world, number, layer, view, canvas);
        if (layer["kind"] == "objects") draw_objects(game, world, number, layer, canvas);
    }
    canvas.save(output);
}

} // namespace

int main(int argc, char **argv) {
    const auto number = [&](int index) { return argc == 7 ? static_cast<double>(std::atoi(argv[index])) : 0; };
    const Rect view{number(2), number(3), number(4), number(5)};
    if (std::min(view.width, view.height) < 1) {
        std::fputs("usage: draw-map WORLD LEFT TOP WIDTH HEIGHT OUT.png\n", stderr);
        return 2;
    }
    try {
        draw_map(argv[1], view, argv[6]);
        return 0;
    } catch (const std::exception &failure) {
        std::fprintf(stderr, "%s\n", failure.what());
        return 1;
    }
}
