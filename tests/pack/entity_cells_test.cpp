#include "pack/fixtures.hpp"

#include "format/entity_body.hpp"
#include "format/entity_levels.hpp"
#include "pack/write/entity_spool.hpp"

#include <random>

namespace {

using namespace ows;
using namespace ows::test;

constexpr Vec3 thing_cell_size{10, 10, 0};

ows_entity thing(std::uint64_t id, double x, double y, float reach = 0, float distance = 0) {
    static constexpr std::array assets{"mesh"};
    ows_entity entity{};
    entity.id = id;
    entity.position[0] = x;
    entity.position[1] = y;
    entity.bounds_max[0] = reach;
    entity.distance = distance;
    entity.type = id % 2 == 0 ? "even" : "odd";
    entity.assets = assets.data();
    entity.asset_count = id % 3 == 0 ? 1 : 0;
    entity.data = "0123456789";
    entity.size = static_cast<std::uint32_t>(id % 11);
    return entity;
}

class ThingWriter : public Writer {
public:
    explicit ThingWriter(const std::string &path, std::uint32_t flags = OWS_LAYER_BY_BOUNDS, ows_pack_desc desc = {})
        : Writer(path, desc) {
        ows_pack_layer_desc things{};
        things.format = "owstream.entities";
        things.flags = flags;
        REQUIRE(layer("things", thing_cell_size, things) == OWS_OK);
        REQUIRE(asset("mesh", "m") == OWS_OK);
    }
    ows_status add(const Key &key, const std::vector<ows_entity> &all) {
        return ows_pack_add_entities(pack, &key, all.data(), static_cast<std::uint32_t>(all.size()), &error);
    }
};

Key level_cell(std::int32_t x, std::int32_t y, std::uint8_t level) { return {x, y, 0, 0, 0, level}; }

// Calls visit(cell, entity) for each, having checked that its cell names its assets.
template <class Visit>
void for_each_thing(Mounted &world, Visit visit) {
    std::vector<std::string_view> names;
    for (const pack::Listed &chunk : world.list_all()) {
        const auto content = world.scanner.read(chunk.key).value();
        REQUIRE(entities::check_cell(content.bytes) == nullptr);
        const double side = std::ldexp(thing_cell_size[0], chunk.key.lod);
        entities::decode_cell(content.bytes, entities::corner_of(chunk.key, {side, side, 0}), names,
                              [&](const entities::View &entity) {
                                  REQUIRE(entity.assets.size() <= content.assets.size());
                                  visit(chunk.key, entity);
                              });
    }
}

std::map<std::uint64_t, Key> cells_of_things(const std::string &path) {
    Mounted world({path});
    std::map<std::uint64_t, Key> cells;
    for_each_thing(world,
                   [&](const Key &key, const entities::View &entity) { CHECK(cells.emplace(entity.id, key).second); });
    return cells;
}

// What ows_world_verify reports.
Names damage_in_stack(const std::string &base, const std::vector<const char *> &patches) {
    ows_world_desc desc{};
    desc.struct_size = sizeof(desc);
    desc.path = base.c_str();
    desc.patches = patches.data();
    desc.patch_count = static_cast<std::uint32_t>(patches.size());
    desc.workers = OWS_NONE;
    ows_world *world = nullptr;
    REQUIRE(ows_world_open(&desc, &world, nullptr) == OWS_OK);
    Names messages;
    const auto note = [](void *user, const ows_key *, const char *text) {
        static_cast<Names *>(user)->emplace_back(text);
    };
    const ows_status status = ows_world_verify(world, note, nullptr, &messages, nullptr);
    CHECK(status == (messages.empty() ? OWS_OK : OWS_ERROR_CORRUPT));
    CHECK(ows_world_close(world, 1, nullptr) == OWS_OK);
    return messages;
}

} // namespace

TEST_CASE("each entity goes whole to the cell of its position at its level, whatever the order of adding") {
    std::mt19937 random(9);
    std::map<std::uint64_t, ows_entity> given;
    std::vector<std::pair<Key, std::vector<ows_entity>>> cells;
    for (std::int32_t at = 0; at < 900; ++at) {
        auto &[key, all] = cells.emplace_back(cell((at % 30) - 15, (at / 30) - 15), std::vector<ows_entity>{});
        const auto within = [&](std::int32_t number) {
            return (number * 10.0) + (static_cast<double>(random() % 999) / 100);
        };
        const auto length = [&] { return random() % 2 == 0 ? 0 : std::ldexp(1.3F, static_cast<int>(random() % 15)); };
        for (auto count = random() % 5; count > 0; --count) {
            all.push_back(thing(given.size() + 1, within(key.x), within(key.y), length(), length()));
            given[all.back().id] = all.back();
        }
    }
    for (const std::uint32_t slice_cells : {0U, 16U}) {
        const TempDir first, second;
        for (const TempDir *dir : {&first, &second}) {
            std::ranges::shuffle(cells, random);
            ThingWriter writer(dir->path("world"), OWS_LAYER_BY_BOUNDS, sliced_by(slice_cells));
            for (const auto &[key, all] : cells) REQUIRE(writer.add(key, all) == OWS_OK);
            REQUIRE(writer.finish() == OWS_OK);
        }
        CHECK((snapshot(first.path()) == snapshot(second.path())));

        Mounted world({first.path("world")});
        auto left = given;
        std::set<std::uint32_t> levels;
        for_each_thing(world, [&](const Key &key, const entities::View &entity) {
            const ows_entity original = left.at(entity.id);
            left.erase(entity.id);
            levels.insert(key.lod);
            const double side = std::ldexp(10.0, key.lod);
            REQUIRE(entities::lies_in(entity.position, key, {side, side, 0}));
            REQUIRE(key.lod == entities::level_for(entity.bounds, entity.distance, thing_cell_size));
            REQUIRE(entity.position == std::to_array(original.position));
            REQUIRE(entity.bounds[3] == original.bounds_max[0]);
            REQUIRE(entity.distance == original.distance);
            REQUIRE((entity.type == original.type));
            REQUIRE(std::ranges::equal(entity.assets, std::span(original.assets, original.asset_count)));
            REQUIRE(text_of(entity.data) == std::string("0123456789", original.size));
        });
        CHECK(left.empty());
        CHECK(levels.size() == entities::by_bounds_levels);
        CHECK(world.damage() == Names{});
    }
}

TEST_CASE("a coarse cell may be given itself, and joins the entities that are gathered there") {
    const TempDir dir;
    ThingWriter writer(dir.path("world"));
    REQUIRE(writer.add(level_cell(-1, 0, 2), {thing(1, -35, 5, 30)}) == OWS_OK);
    REQUIRE(writer.add(cell(-1, 3), {thing(2, -5, 35, 0, 30)}) == OWS_OK);
    REQUIRE(writer.add(level_cell(7, 7, 9), {}) == OWS_OK);

    SUBCASE("once") {
        REQUIRE(writer.finish() == OWS_OK);
        const std::map<std::uint64_t, Key> expected{{1, level_cell(-1, 0, 2)}, {2, level_cell(-1, 0, 2)}};
        CHECK((cells_of_things(dir.path("world")) == expected));
        Mounted world({dir.path("world")});
        CHECK(world.list_all().size() == 3);
        CHECK(world.catalog.schema().layers[0].min_cell == std::array{-1, 3, 0});
    }
    SUBCASE("but not twice") {
        REQUIRE(writer.add(level_cell(7, 7, 9), {}) == OWS_OK);
        CHECK(writer.finish() == OWS_ERROR_ARGUMENT);
        CHECK_MESSAGE(mentions(writer.message(), "at level 9 was added twice"), writer.message());
    }
    SUBCASE("and not with an id of another level") {
        REQUIRE(writer.add(cell(0), {thing(1, 1, 1)}) == OWS_OK);
        CHECK(writer.finish() == OWS_ERROR_ARGUMENT);
    }
}

TEST_CASE("entities that do not belong to their cell are refused, with all the others of that call") {
    const TempDir dir;
    ThingWriter writer(dir.path("world"));
    const auto refused = [&](const Key &key, const std::vector<ows_entity> &all, const char *cause) {
        CHECK(writer.add(key, all) == OWS_ERROR_ARGUMENT);
        CHECK_MESSAGE(mentions(writer.message(), cause), writer.message());
    };
    refused(cell(0), {thing(1, 1, 1, 30), thing(2, 11, 1, 30)}, "Entity 2 does not lie in cell (0, 0, 0).");
    refused(level_cell(0, 0, 2), {thing(1, 41, 1, 30)}, "does not lie in cell (0, 0, 0) of level 2");
    refused(level_cell(0, 0, 2), {thing(1, 1, 1, 30), thing(2, 1, 1, 15)}, "Entity 2 belongs to level 1");
    refused(level_cell(0, 0, 10), {}, "below 10");
    refused({0, 0, 0, 1, 0, 2}, {thing(1, 1, 1, 30)}, "no such space");
    refused({0, 0, 1, 0, 0, 2}, {thing(1, 1, 1, 30)}, "must be 0 on an axis");
    refused(cell(0), {thing(1, 1, 1, 0, -1)}, "distance");
    REQUIRE(writer.finish() == OWS_OK);
    CHECK(cells_of_things(dir.path("world")).empty());

    ThingWriter plain(dir.path("plain"), 0);
    CHECK(plain.add(level_cell(0, 0, 2), {thing(1, 1, 1, 30)}) == OWS_ERROR_ARGUMENT);
    CHECK(plain.add(cell(0), {thing(1, 1, 1, 30, 99)}) == OWS_OK);
    REQUIRE(plain.finish() == OWS_OK);
    CHECK(cells_of_things(dir.path("plain")).at(1) == cell(0));
}

TEST_CASE("the spool of entities forgets a step that fails") {
    const TempDir dir;
    pack::EntitySpool spool({dir.path(), "world"});
    for (std::uint64_t id = 6; id > 0; --id) {
        entities::View entity;
        entity.id = id;
        failure_of([&] {
            spool.all_or_none([&] {
                spool.add({}, {&entity, 1}, false);
                require(id % 3 == 2, "It fails.");
            });
        });
    }
    pack::EntitySpool::Cell taken;
    REQUIRE(spool.take(taken));
    CHECK(std::ranges::equal(taken.entities, std::array{2U, 5U}, {}, &entities::View::id));
    CHECK_FALSE(spool.take(taken));
}

TEST_CASE("a layer streams by bounds only if it holds entities, and in every pack or in none") {
    const TempDir dir;
    REQUIRE(ThingWriter(dir.path("by bounds")).finish() == OWS_OK);
    REQUIRE(ThingWriter(dir.path("plain"), 0).finish() == OWS_OK);
    Writer bare(dir.path("bare"));
    ows_pack_layer_desc desc{};
    desc.flags = OWS_LAYER_BY_BOUNDS;
    CHECK(bare.layer("things", thing_cell_size, desc) == OWS_ERROR_ARGUMENT);
    desc.flags = 2;
    CHECK(bare.layer("things", thing_cell_size, desc) == OWS_ERROR_UNSUPPORTED);
    bare.layer("things", thing_cell_size);
    bare.chunk(level_cell(0, 0, 3), "", {}, OWS_PACK_CHUNK_DELETED);
    REQUIRE(bare.finish() == OWS_OK);

    for (const char *patch : {"by bounds", "bare"}) {
        const Mounted world({dir.path("by bounds"), dir.path(patch)});
        CHECK(world.catalog.schema().layers[0].lod_count == entities::by_bounds_levels);
    }
    for (const Names &paths :
         {Names{dir.path("by bounds"), dir.path("plain")}, {dir.path("plain"), dir.path("by bounds")}}) {
        const Failure failure = mount_failure(paths);
        CHECK(failure.status == OWS_ERROR_MISMATCH);
        CHECK_MESSAGE(mentions(failure.message, "by bounds, and theirs"), failure.message);
    }
}

TEST_CASE("a distance is kept in a saved body, and checked there and in a cell") {
    entities::View entity;
    entity.id = 1;
    entity.type = "tower";
    std::vector<std::string_view> names;
    for (const float reach : {0.0F, 3.0F}) {
        entity.bounds[3] = reach;
        std::size_t plain_bytes = 0;
        for (const float distance : {0.0F, 5000.0F, -1.0F, INFINITY, NAN}) {
            entity.distance = distance;
            Bytes body;
            entities::append_body(entity, body);
            if (distance == 0) plain_bytes = body.size();
            CHECK(body.size() == plain_bytes + (distance == 0 ? 0 : 4));
            const bool is_sound = distance == 0 || distance == 5000;
            CHECK(entities::check_body(body) == is_sound);
            entities::CellEncoder encoder;
            CHECK((entities::check_cell(encoder.encode({&entity, 1}, {})) == nullptr) == is_sound);
            if (!is_sound) continue;
            const entities::View read = entities::decode_body(body, names);
            CHECK((read.distance == distance && read.bounds == entity.bounds && read.type == "tower"));
        }
    }
}

TEST_CASE("verify names an entity that a patch has left in two cells") {
    const TempDir dir;
    const std::string base_path = dir.path("base"), patch_path = dir.path("patch"), fix_path = dir.path("fix");
    ThingWriter base(base_path);
    base.add(cell(0), {thing(1, 1, 1), thing(2, 2, 2), thing(3, 3, 3, 30)});
    base.add(cell(1), {thing(4, 11, 1)});
    REQUIRE(base.finish() == OWS_OK);
    ThingWriter patch(patch_path);
    patch.add(cell(1), {thing(4, 12, 1)});
    patch.add(cell(40), {thing(1, 401, 1), thing(3, 403, 3)});
    REQUIRE(patch.finish() == OWS_OK);

    const Names messages = damage_in_stack(base_path, {patch_path.c_str()});
    REQUIRE(messages.size() == 2);
    for (const std::string &part : Names{"Entity 1 ", "(0, 0, 0) of layer \"things\" in \"" + base_path,
                                         "(40, 0, 0) of layer \"things\" in \"" + patch_path})
        CHECK_MESSAGE(mentions(messages[0], part), messages[0]);
    for (const char *part : {"Entity 3 ", "at level 2"}) CHECK_MESSAGE(mentions(messages[1], part), messages[1]);

    ThingWriter fix(fix_path);
    fix.add(cell(0), {thing(2, 2, 2)});
    fix.chunk(level_cell(0, 0, 2), "", {}, OWS_PACK_CHUNK_DELETED);
    REQUIRE(fix.finish() == OWS_OK);
    CHECK(damage_in_stack(base_path, {patch_path.c_str(), fix_path.c_str()}) == Names{});
}
