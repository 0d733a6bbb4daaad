// Spawning, editing, destroying, finding and listing entities.

#include "save/game.hpp"

#include <limits>

using namespace ows::test;

TEST_CASE("every part of an authored, spawned or edited entity comes back, now and from the save") {
    const Thing authored{7, {1.5, 2.25, -300}, std::string("a\0b", 3), "rock", {"stone"}, {-1, -2, -3, 4, 5, 6}};
    const Stage stage(4, {authored, {8, {3, 3, 0}}},
                      [](Packer &packer) { packer.asset("stone", "s").asset("moss", "m"); });
    Things expected{{7, authored}, {8, {8, {4, 4, 4}, "edited", "bush", {"moss", "stone"}, {0, 0, 0, 1, 1, 1}}}};
    {
        Game game(stage);
        game.add({5, 5, 0}, 1);
        game.settle();
        CHECK(game.appeared == Things{{7, authored}, {8, {8, {3, 3, 0}}}});
        CHECK(game.resident() == Ids{{0, 0}, authored.cell});
        Thing spawned = authored;
        spawned.id = game.spawn(authored);
        CHECK((spawned.id >> 62U) == OWS_ENTITY_SPAWNED);
        expected[spawned.id] = spawned;
        game.ok(game.try_edit({expected[8]}));
        CHECK(game.all_things() == expected);
        game.settle();
        CHECK(game.active_things() == expected);
        CHECK(game.find(8) == expected[8]);
        CHECK_FALSE(game.find(9));
    }
    Game game(stage);
    CHECK(game.all_things() == expected);
    game.add({5, 5, 0}, 1);
    game.settle();
    CHECK(game.appeared == expected);
}

TEST_CASE("a destroyed entity disappears once, for good, and its id is not given out again") {
    const Stage stage(4, {{1, {5, 5, 0}}});
    std::set<std::uint64_t> ids;
    for (int session = 0; session < 3; ++session) {
        Game game(stage);
        game.add({5, 5, 0}, 1);
        std::vector<std::uint64_t> doomed{game.spawn({0, {6, 6, 0}})};
        CHECK(ids.insert(doomed[0]).second);
        const std::uint64_t unseen = game.spawn({0, {7, 7, 0}});
        CHECK(ids.insert(unseen).second);
        game.ok(game.try_destroy({unseen}));
        game.settle();
        if (session == 0) doomed.push_back(1);
        CHECK(game.appeared.size() == doomed.size());
        game.ok(game.try_destroy(doomed));
        CHECK_FALSE(game.find(doomed[0]));
        CHECK(game.try_place({doomed[0]}, {{1, 1, 0}}) == OWS_ERROR_ABSENT);
        game.settle();
        CHECK(game.gone.size() == doomed.size());
        for (const Thing &thing : game.gone) CHECK(thing.flags == OWS_ENTITY_DESTROYED);
        CHECK(game.all_things().empty());
    }
}

TEST_CASE("an entity batch with one fault changes nothing") {
    const Thing rock{1, {5, 5, 0}, "rock"};
    const Stage stage(4, {rock, {2, {6, 6, 0}}});
    Game game(stage);
    game.add({5, 5, 0}, 1);
    game.settle();
    const Things before = game.all_things();
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    const Thing changed{1, {7, 7, 0}, "changed"};
    const std::vector<std::pair<Thing, ows_status>> faults = {
        {{2, {nan, 0, 0}}, OWS_ERROR_ARGUMENT},
        {{2, {0, 0, std::numeric_limits<double>::infinity()}}, OWS_ERROR_ARGUMENT},
        {{.id = 2, .type = std::string(OWS_MAX_NAME_BYTES + 1, 't')}, OWS_ERROR_ARGUMENT},
        {{.id = 2, .assets = {"nothing"}}, OWS_ERROR_ABSENT},
        {{.id = 2, .cell = {0, 0, 0, things_layer, 9}}, OWS_ERROR_ARGUMENT},
    };
    std::vector<std::uint64_t> ids;
    for (const auto &fault : faults) {
        CAPTURE(fault.first);
        CHECK(game.try_spawn({changed, fault.first}, ids) == fault.second);
        CHECK(game.try_edit({changed, fault.first}) == fault.second);
    }
    CHECK(game.try_spawn({changed, {.cell = {0, 0, 0, 0}}}, ids) == OWS_ERROR_ARGUMENT);
    CHECK(game.try_edit({changed, {99}}) == OWS_ERROR_ABSENT);
    CHECK(game.try_place({1, 99}, {{7, 7, 0}, {7, 7, 0}}) == OWS_ERROR_ABSENT);
    CHECK(game.try_place({1, 2}, {{7, 7, 0}, {7, nan, 0}}) == OWS_ERROR_ARGUMENT);
    CHECK(game.try_destroy({1, 99}) == OWS_ERROR_ABSENT);
    game.settle();
    CHECK(game.all_things() == before);
    CHECK(game.active_things() == before);
    game.flush();
    CHECK(game.stats().commits == 0);
}

TEST_CASE("an id may come twice in a batch, and the later one counts") {
    const Stage stage(4, {{1, {5, 5, 0}}, {2, {5, 5, 0}}});
    Game game(stage);
    game.add({5, 5, 0}, 1);
    game.settle();
    game.ok(game.try_place({1, 1}, {{35, 35, 0}, {7, 7, 0}}));
    game.ok(game.try_destroy({2, 2}));
    game.settle();
    CHECK(game.active_things() == Things{{1, {1, {7, 7, 0}}}});
    CHECK(game.gone.size() == 1);
}

TEST_CASE("an entity can be given back with the library's own pointers") {
    const Thing rock{1, {5, 5, 0}, std::string(100, 'r'), "rock", {"stone"}};
    const Stage stage(4, {rock}, [](Packer &packer) { packer.asset("stone", "s"); });
    Game game(stage);
    game.add({5, 5, 0}, 1);
    game.settle();
    for (int edits = 0; edits < 3; ++edits) {
        std::array<ows_entity, 2> entities{};
        game.ok(ows_entity_find(game.world, 1, entities.data(), nullptr));
        entities[1] = entities[0];
        game.ok(ows_entity_edit(game.world, entities.data(), 2, &game.error));
    }
    CHECK(game.find(1) == rock);
}

TEST_CASE("entities can be moved, edited and destroyed while they are listed") {
    std::vector<Thing> things;
    for (std::uint64_t id = 1; id <= 100; ++id) things.push_back({id, {static_cast<double>(id % 20), 5, 0}});
    const Stage stage(4, things);
    Game game(stage);
    game.add({10, 5, 0}, 1);
    game.settle();
    std::set<std::uint64_t> listed;
    std::uint64_t cursor = 0;
    for (std::uint32_t found = 1; found > 0;) {
        ows_entity entity{};
        game.ok(ows_entity_list(game.world, &cursor, &entity, 1, &found, nullptr));
        if (found == 0) break;
        CHECK(listed.insert(entity.id).second);
        if (entity.id % 4 == 0) game.ok(game.try_destroy({entity.id}));
        if (entity.id % 4 == 1) game.place(entity.id, {19 - entity.position[0], 5, 0});
        if (entity.id % 4 == 2) game.ok(game.try_edit({{entity.id, {35, 35, 0}, "edited"}}));
    }
    CHECK(listed.size() == 100);
    game.settle();
    CHECK(game.appeared.size() == 50);
}

TEST_CASE("what the host changes as an entity disappears is saved, at close too") {
    const Stage stage(4, {{1, {5, 5, 0}, ""}});
    {
        Game game;
        SUBCASE("called back") {}
        SUBCASE("polled") { game.polls = true; }
        game.start(stage.pack, stage.save);
        game.on_game_event = [&](const ows_event &event) {
            if (event.kind != OWS_EVENT_ENTITIES_DISAPPEAR) return;
            Thing thing = game.gone.back();
            thing.bytes += "left;";
            game.ok(game.try_edit({thing}));
        };
        const ows_observer player = game.add({5, 5, 0}, 1);
        for (const double x : {5, 500, 5}) {
            game.move(player, {x, 5, 0});
            game.settle();
        }
        game.close();
    }
    CHECK(Game(stage).all_things() == Things{{1, {1, {5, 5, 0}, "left;left;"}}});
}

TEST_CASE("a crowd appears and disappears in batches, within the frame budget") {
    std::vector<Thing> crowd;
    for (std::uint64_t id = 1; id <= 5000; ++id) crowd.push_back({id, {5, 5, 0}});
    const Stage stage(4, crowd);
    Game game;
    game.desc.frame_budget_s = 0.002;
    game.start(stage.pack, stage.save);
    std::uint64_t in_frame = 0;
    game.on_game_event = [&](const ows_event &event) {
        in_frame += event.count;
        game.time_s = game.time_s + (static_cast<double>(event.count) * 1e-5);
    };
    const ows_observer player = game.add({5, 5, 0}, 1);
    for (const std::size_t goal : {5000, 0}) {
        for (int frames = 0; game.appeared.size() != goal; ++frames) {
            REQUIRE(frames < 100);
            if (goal > 0) CHECK(game.info(player).readiness == OWS_READINESS_PENDING);
            in_frame = 0;
            game.frame();
            CHECK(in_frame <= 600);
        }
        game.move(player, {500, 5, 0});
    }
    CHECK(game.count(OWS_EVENT_ENTITIES_APPEAR) < 200);
}

TEST_CASE("a layer that no pack has holds spawned entities anywhere") {
    const TempDir dir;
    const std::string save = new_save(dir);
    Things expected;
    for (const bool first : {true, false}) {
        Game game;
        game.start("", save);
        game.add_source("ground", {10, 10, 0});
        ows_entity_layer_desc added{sizeof added, 0, "things", {10, 10, 0}, 0, 0, 0};
        std::uint32_t layer = 0;
        game.ok(ows_entity_layer_add(game.world, &added, &layer, &game.error));
        REQUIRE(layer == things_layer);
        added.name = "ground";
        CHECK(ows_entity_layer_add(game.world, &added, nullptr, nullptr) != OWS_OK);
        Thing thing{.position = {-12345, 678, 9}, .bytes = "far", .cell = cell_at({-12345, 678, 9})};
        if (first) thing.id = game.spawn(thing);
        if (first) expected[thing.id] = thing;
        game.ok(ows_observer_wait(game.world, game.add(thing.position, 1), 30, &game.error));
        CHECK(game.appeared == expected);
    }
}

TEST_CASE("the pack writer refuses an entity outside its cell, with an id out of range, or with another's id") {
    const TempDir dir;
    Packer packer(dir.path("w.ows"));
    packer.layer("ground", {10, 10, 0}).layer("things", {10, 10, 0}, "owstream.entities");
    const auto add = [&](const Id &cell, std::uint64_t id, double x) {
        ows_entity entity{};
        entity.id = id;
        entity.position[0] = x;
        const ows_key key = cell.key();
        return ows_pack_add_entities(packer.get(), &key, &entity, 1, nullptr);
    };
    const Id cell{0, 0, 0, things_layer};
    CHECK(add(cell, 1, 10) == OWS_ERROR_ARGUMENT);
    CHECK(add(cell, 0, 5) == OWS_ERROR_ARGUMENT);
    CHECK(add(cell, std::uint64_t{1} << 62U, 5) == OWS_ERROR_ARGUMENT);
    CHECK(add({0, 0}, 1, 5) == OWS_ERROR_ARGUMENT);
    CHECK(add(cell, 1, 5) == OWS_OK);
    CHECK(add({1, 0, 0, things_layer}, 1, 15) == OWS_OK);
    ows_error error{};
    CHECK(ows_pack_finish(packer.release(), &error) == OWS_ERROR_ARGUMENT);
    CHECK(mentions(error.message, " 1"));
}
