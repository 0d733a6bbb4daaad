// Writes the world with pack.h, as a studio's build step would.
#include "check.hpp"
#include "content.hpp"
#include "island.hpp"

#include <owstream/entities.h>

#include <bitset>
#include <memory>

namespace sandbox {
namespace {

constexpr uint8_t land_layer = 0, crate_layer = 1;

class WorldMaker {
public:
    explicit WorldMaker(const std::string &path) {
        const ows_pack_desc desc = {.struct_size = sizeof desc, .path = path.c_str(), .name = "sandbox"};
        ows_pack *pack = nullptr;
        check(ows_pack_create, &desc, &pack);
        pack_.reset(pack);
        add_layer("land", "sandbox.land");
        add_layer("crates", "owstream.entities");
    }

    void add_sprites() {
        for (size_t index = 1; index < sprite_names.size(); ++index) {
            const auto sprite = static_cast<Sprite>(index);
            const std::vector<uint8_t> bytes = draw_sheet(sprite);
            // No cell names the hero as a need, so that one is loaded with the world.
            const ows_pack_asset_desc desc = {.struct_size = sizeof desc,
                                              .flags = sprite == Sprite::hero ? uint32_t{OWS_PACK_ASSET_RESIDENT} : 0,
                                              .name = name_of(sprite),
                                              .data = bytes.data(),
                                              .size = bytes.size()};
            check(ows_pack_add_asset, pack_.get(), &desc);
        }
    }

    void add_island(int side) {
        const Island island{side / 2 * cell_metres};
        for (int y = -side / 2; y < side - side / 2; ++y)
            for (int x = -side / 2; x < side - side / 2; ++x) add_island_cell(island, x, y);
    }

    // The inside is a space of its own, round that space's zero, with a portal each way.
    void add_cottage() {
        uint32_t inside = 0;
        check(ows_pack_add_space, pack_.get(), "cottage", &inside);
        for (int y = -1; y <= 0; ++y)
            for (int x = -1; x <= 0; ++x) add_room_cell({.x = x, .y = y, .space = static_cast<uint16_t>(inside)});
        add_crates({.space = static_cast<uint16_t>(inside)}, {{2, 1, 0}, {4, 3, 0}, {3, 3, 0}});

        const double door_x = start[0] + Island::cottage_x, door_y = start[1] + Island::cottage_y;
        const ows_portal in = {.from = {door_x, door_y + 0.3, 0}, .to = {0, 1.5, 0}, .to_space = inside};
        const ows_portal out = {.from = {0, 3, 0}, .to = {door_x, door_y + 1.5, 0}, .from_space = inside};
        check(ows_pack_add_portal, pack_.get(), &in);
        check(ows_pack_add_portal, pack_.get(), &out);
    }

    void finish() { check(ows_pack_finish, pack_.release()); }

private:
    void add_layer(const char *name, const char *format) {
        const ows_pack_layer_desc desc = {
            .struct_size = sizeof desc, .name = name, .cell_size = {cell_metres, cell_metres, 0}, .format = format};
        check(ows_pack_add_layer, pack_.get(), &desc, nullptr);
    }

    // (0, 0) is the cell whose corner is `start`.
    void add_island_cell(const Island &island, int cell_x, int cell_y) {
        const int left = cell_x * cell_metres, top = cell_y * cell_metres;
        const bool is_start = cell_x == 0 && cell_y == 0;
        Land land{};
        std::vector<Position> crates;
        for (int y = 0; y <= cell_metres; ++y) {
            for (int x = 0; x <= cell_metres; ++x) {
                land.ground[y][x] = island.ground(left + x, top + y);
                if (x == cell_metres || y == cell_metres) continue;
                land.props[y][x] = Island::prop(left + x, top + y, land.ground[y][x]);
                const bool is_free = land.ground[y][x] == Sprite::grass && land.props[y][x] == Sprite::none;
                if ((is_free && scatter(left + x, top + y, 5) % 250 == 0) || (is_start && x == 3 && y == 0))
                    crates.push_back({start[0] + left + x, start[1] + top + y, 0});
            }
        }
        const ows_key key = {.x = static_cast<int32_t>(start[0] / cell_metres) + cell_x,
                             .y = static_cast<int32_t>(start[1] / cell_metres) + cell_y};
        add_land(key, land);
        if (!crates.empty()) add_crates(key, crates);
    }

    void add_room_cell(const ows_key &key) {
        Land land{};
        for (int row = 0; row <= cell_metres; ++row) {
            for (int column = 0; column <= cell_metres; ++column) {
                const int x = key.x * cell_metres + column, y = key.y * cell_metres + row;
                if (std::abs(x) > 6 || y < -3 || y > 5) continue;
                land.ground[row][column] = Sprite::planks;
                if (row == cell_metres || column == cell_metres) continue;
                if (std::abs(x) == 6 || y == -3 || y == 5) land.props[row][column] = Sprite::wall;
                if (std::abs(x) == 4 && y == -1) land.props[row][column] = Sprite::fire;
                if (x == 0 && y == 3) land.props[row][column] = Sprite::doorway;
            }
        }
        add_land(key, land);
    }

    // A chunk names the sprites that it needs. The library loads each once, before the first chunk that needs it.
    void add_land(ows_key key, const Land &land) {
        std::bitset<sprite_names.size()> used;
        for (const auto &row : land.props)
            for (const Sprite prop : row) used.set(static_cast<size_t>(prop));
        for (const auto &row : land.ground)
            for (const Sprite ground : row) used.set(static_cast<size_t>(ground));
        std::vector<const char *> needs;
        for (size_t index = 1; index < used.size(); ++index)
            if (used[index]) needs.push_back(sprite_names[index]);

        key.layer = land_layer;
        const ows_pack_chunk_desc desc = {.struct_size = sizeof desc,
                                          .key = key,
                                          .data = &land,
                                          .size = sizeof land,
                                          .assets = needs.data(),
                                          .asset_count = static_cast<uint32_t>(needs.size())};
        check(ows_pack_add_chunk, pack_.get(), &desc);
    }

    void add_crates(ows_key key, const std::vector<Position> &positions) {
        const char *const sprite = name_of(Sprite::crate);
        key.layer = crate_layer;
        std::vector<ows_entity> crates;
        crates.reserve(positions.size());
        for (const auto &[x, y, z] : positions)
            crates.push_back(
                {.id = ++last_id_, .position = {x, y, z}, .type = "crate", .assets = &sprite, .asset_count = 1});
        check(ows_pack_add_entities, pack_.get(), &key, crates.data(), static_cast<uint32_t>(crates.size()));
    }

    std::unique_ptr<ows_pack, decltype(&ows_pack_discard)> pack_{nullptr, ows_pack_discard};
    uint64_t last_id_ = 0;
};

} // namespace

void make_world(const std::string &path, int side) {
    WorldMaker maker(path);
    maker.add_sprites();
    maker.add_island(side);
    maker.add_cottage();
    maker.finish();
}

} // namespace sandbox
