// An entity has exactly one owner, wherever it goes.

#include "save/game.hpp"

using namespace ows::test;

TEST_CASE("an entity that moves between resident cells stays active, and leaves with its new cell") {
    const Stage stage(4, {{1, {5, 5, 0}}});
    Game game(stage);
    const ows_observer player = game.add({10, 5, 0}, 1);
    game.settle();
    game.place(1, {15, 5, 0});
    CHECK(game.find(1)->cell == cell_at({15, 5, 0}));
    game.move(player, {15, 5, 0});
    game.settle();
    CHECK(game.gone.empty());
    game.move(player, {5, 5, 0});
    game.settle();
    CHECK(game.gone.size() == 1);
    CHECK(game.appeared.empty());
}

TEST_CASE("an entity that moves into a cell that is not loaded disappears, and waits there without a read") {
    const Stage stage(4, {{1, {5, 5, 0}, "walker"}, {2, {35, 35, 0}, "local"}});
    Point target{};
    SUBCASE("one that the pack has") { target = {36, 36, 0}; }
    SUBCASE("an absent one") { target = {25, 5, 0}; }
    const Thing moved{.id = 1, .position = target, .bytes = "walker", .cell = cell_at(target)};
    for (const bool first : {true, false}) {
        Game game(stage);
        const ows_observer player = game.add({5, 5, 0}, 1);
        game.settle();
        if (first) {
            const std::uint64_t reads = game.stats().reads;
            game.place(1, target);
            game.settle();
            CHECK(game.gone == std::vector{moved});
            CHECK(game.stats().reads == reads);
        }
        CHECK(game.appeared.empty());
        game.move(player, target);
        game.settle();
        CHECK(game.appeared[1] == moved);
    }
}

TEST_CASE("an entity that moves into a corrupt cell is there once the pack is repaired") {
    const Stage stage(4, {{1, {5, 5, 0}, "walker"}, {2, {15, 5, 0}, "the victim"}});
    const std::string whole = file_bytes(stage.pack);
    put_file(stage.pack, std::string(whole).replace(whole.find("victim"), 1, "V"));
    {
        Game game(stage);
        CHECK(ows_observer_wait(game.world, game.add({10, 5, 0}, 1), 30, &game.error) == OWS_ERROR_CORRUPT);
        game.place(1, {16, 5, 0});
        game.settle();
        CHECK(game.appeared.empty());
    }
    put_file(stage.pack, whole);
    Game game(stage);
    game.add({15, 5, 0}, 1);
    game.settle();
    CHECK(game.appeared.size() == 2);
}

TEST_CASE("a cell whose bytes are not entities is corrupt") {
    const Stage stage(4, {}, [](Packer &packer) { packer.chunk({0, 0, 0, things_layer}, std::string(64, '\x7F')); });
    Game game(stage);
    CHECK(ows_observer_wait(game.world, game.add({5, 5, 0}, 1), 30, &game.error) == OWS_ERROR_CORRUPT);
    CHECK(game.says("(0, 0, 0)"));
    const ows_key cell = cell_at({}).key();
    const ows_entity *entities = nullptr;
    std::uint32_t count = 0;
    CHECK(ows_entity_read_cell(game.world, &cell, &entities, &count, nullptr) == OWS_ERROR_CORRUPT);
}

TEST_CASE("an entity that leaves the map keeps its true position, however often its cell reloads") {
    const Stage stage(4, {{1, {35, 5, 0}, "runaway"}, {2, {36, 6, 0}}});
    Point outside{};
    SUBCASE("nearby") { outside = {1234.5, -7, 0}; }
    SUBCASE("beyond every cell") { outside = {1e30, 5, 0}; }
    const Thing expected{
        .id = 1, .position = outside, .bytes = "runaway", .cell = cell_at({35, 5, 0}), .flags = OWS_ENTITY_OFF_MAP};
    for (int session = 0; session < 2; ++session) {
        Game game(stage);
        const ows_observer player = game.add({35, 5, 0}, 1);
        game.settle();
        if (session == 0) game.place(1, outside);
        for (int reloads = 0; reloads < 100; ++reloads) {
            game.move(player, {5, 35, 0});
            game.frame(0.3);
            game.settle();
            REQUIRE(game.appeared.empty());
            game.move(player, {35, 5, 0});
            game.settle();
            REQUIRE(game.appeared.size() == 2);
            REQUIRE(game.appeared[1] == expected);
        }
        if (session == 0) continue;
        game.place(1, {34, 4, 0});
        CHECK(game.find(1)->flags == 0);
    }
}

TEST_CASE("an edit can take an entity to another space") {
    const Stage stage(4, {{1, {5, 5, 0}}}, [](Packer &packer) { packer.space("cave"); });
    const Thing below{.id = 1, .position = {5, 5, 0}, .cell = cell_at({5, 5, 0}, 1)};
    Game game(stage);
    const ows_observer player = game.add({5, 5, 0}, 1);
    game.settle();
    game.ok(game.try_edit({below}));
    game.settle();
    CHECK(game.appeared.empty());
    game.teleport(player, {5, 5, 0}, 1);
    game.settle();
    CHECK(game.appeared == Things{{1, below}});
}

TEST_CASE("a billion units from zero, a move of 0.001 comes back from the save") {
    const Point start{1e9 + 3.3, -1e9 - 4.4, 1e9};
    const Stage stage(1, {{1, start}});
    Point position = start;
    for (int session = 0; session < 3; ++session) {
        Game game(stage);
        game.add(start, 1);
        game.settle();
        REQUIRE(game.find(1));
        for (std::size_t axis = 0; axis < 3; ++axis) {
            CHECK(std::abs(game.find(1)->position[axis] - position[axis]) < 0.0001);
            position[axis] += 0.001;
        }
        game.place(1, position);
    }
}

TEST_CASE("1,000 entities that wander over loading, saving, unloaded and absent cells each have one owner" *
          doctest::test_suite("threads")) {
    std::mt19937 random(8);
    const auto roll = [&](unsigned below) { return static_cast<double>(random() % below); };
    std::vector<Thing> things;
    // The cells with an odd x are absent from the pack.
    for (std::uint64_t id = 1; id <= 1000; ++id) things.push_back({id, {(roll(5) * 20) + roll(10), roll(100), 0}});
    const Stage stage(10, things);
    Things expected;
    for (Thing thing : things) {
        thing.cell = cell_at(thing.position);
        expected[thing.id] = thing;
    }
    for (const std::int32_t workers : {std::int32_t{OWS_NONE}, 2}) {
        Game game;
        game.desc.workers = workers;
        game.desc.commit_interval_s = OWS_NONE;
        game.start(stage.pack, stage.save);
        const ows_observer player = game.add({50, 50, 0}, 20);
        for (int frame = 0; frame < 150; ++frame) {
            if (frame % 5 == 0) game.move(player, {roll(100), roll(100), 0});
            if (frame % 50 == 0) game.ok(ows_observer_wait(game.world, player, 30, &game.error));
            std::vector<std::uint64_t> ids;
            std::vector<Point> positions;
            for (const auto &[id, thing] : game.active_things()) {
                REQUIRE(thing == expected[id]);
                Point &to = expected[id].position;
                for (const std::size_t axis : {0, 1}) to[axis] = std::clamp(to[axis] + roll(13) - 6, 0.0, 99.0);
                expected[id].cell = cell_at(to);
                ids.push_back(id);
                positions.push_back(to);
            }
            game.ok(game.try_place(ids, positions));
            game.update();
            if (workers == OWS_NONE) game.run_jobs(1 + (random() % 6));
            if (frame % 10 == 0) REQUIRE(game.all_things() == expected);
        }
        CHECK(game.gone.size() > 300);
    }
    Game game(stage);
    game.add({50, 50, 0}, 50);
    game.settle();
    CHECK(game.appeared == expected);
}
