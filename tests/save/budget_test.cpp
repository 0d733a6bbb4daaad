// Batches are accepted or refused whole, and unsaved bytes are part of a budget that is a hard cap.

#include "save/faulty_disk.hpp"
#include "save/game.hpp"

using namespace ows::test;

namespace {

void add_large_chunks(Packer &packer) {
    for (const Id &id : square(10, 19)) packer.chunk(id, bytes_for(id, 1000));
}

} // namespace

TEST_CASE("a batch with one bad write changes nothing") {
    const Stage stage;
    Game game;
    game.desc.budget_bytes = 100000;
    game.start(stage.pack, stage.save);
    const std::vector<std::pair<Write, ows_status>> faults = {
        {{99, {1, 1}}, OWS_ERROR_ARGUMENT},
        {{OWS_WRITE_CHUNK, {1, 1, 0, 7}, "no such layer"}, OWS_ERROR_ARGUMENT},
        {{OWS_WRITE_CHUNK, {1, 1, 0, OWS_ASSET_LAYER}, "an asset"}, OWS_ERROR_ARGUMENT},
        {{OWS_WRITE_CHUNK, {1, 1, 0, things_layer}, "an entity layer"}, OWS_ERROR_ARGUMENT},
        {{OWS_WRITE_CHUNK, {1, 1, 0, 0, 3}, "no such space"}, OWS_ERROR_ARGUMENT},
        {{OWS_WRITE_CHUNK, {1, 1, 0, 0, 0, OWS_MAX_LODS}, "no such level"}, OWS_ERROR_ARGUMENT},
        {{OWS_WRITE_CHUNK, {1, 1, 5}, "an unsliced axis"}, OWS_ERROR_ARGUMENT},
        {{OWS_WRITE_CHUNK, {1, 1}, "no such asset", "", {"nothing"}}, OWS_ERROR_ABSENT},
        {{OWS_WRITE_RECORD, {}, "no name", ""}, OWS_ERROR_ARGUMENT},
        {{OWS_WRITE_RECORD, {}, "a long name", std::string(OWS_MAX_NAME_BYTES + 1, 'n')}, OWS_ERROR_ARGUMENT},
        {{OWS_WRITE_CHUNK, {1, 1}, std::string(100001, 'x')}, OWS_ERROR_BUDGET},
    };
    for (const auto &fault : faults) {
        CAPTURE(fault.first.bytes.substr(0, 20));
        CHECK(game.try_write({{OWS_WRITE_CHUNK, {0, 0}, "good"}, {OWS_WRITE_RECORD, {}, "good", "r"}, fault.first}) ==
              fault.second);
    }
    CHECK(ows_world_write(game.world, nullptr, 1, nullptr) == OWS_ERROR_ARGUMENT);
    CHECK(game.stats().used_bytes == 0);
    CHECK(game.read_all() == stage.ground);
    CHECK_FALSE(game.record("r"));
}

TEST_CASE("a batch for which the host's allocator has no memory changes nothing") {
    const Stage stage;
    Game game(stage);
    game.write({0, 0}, "first");
    game.out_of_memory = true;
    CHECK(game.try_write({{OWS_WRITE_CHUNK, {0, 0}, "again"}, {OWS_WRITE_CHUNK, {1, 1}, std::string(1 << 22, 'x')}}) ==
          OWS_ERROR_NO_MEMORY);
    game.out_of_memory = false;
    CHECK(game.read({0, 0}) == "first");
    CHECK(game.read({1, 1}) == stage.ground.at({1, 1}));
}

TEST_CASE("loads leave the headroom free, and a larger batch fits after a few updates") {
    const Stage stage(1, {}, add_large_chunks);
    Game game;
    game.desc.budget_bytes = 40000;
    game.desc.write_headroom_bytes = 10000;
    game.start(stage.pack, stage.save);
    ows_observer_desc player = Host::observer({150, 150, 0}, 60);
    player.required_radius = 1;
    game.add(player);
    game.settle();
    CHECK(game.stats().used_bytes <= 30000);
    CHECK(game.stats().used_bytes > 28000);
    game.write({0, 0}, std::string(9000, 'x'));

    const std::vector<Write> batch = {{OWS_WRITE_CHUNK, {1, 0}, std::string(12000, 'y')},
                                      {OWS_WRITE_CHUNK, {2, 0}, std::string(12000, 'z')}};
    CHECK(game.try_write(batch) == OWS_ERROR_BUDGET);
    CHECK_FALSE(game.read({1, 0}));
    for (int frames = 0; game.try_write(batch) != OWS_OK; ++frames) {
        REQUIRE(frames < 10);
        game.frame();
    }
    game.flush();
    game.settle();
    CHECK(game.stats().resident_bytes > 28000);
    CHECK(game.stats().peak_bytes <= 40000);
}

TEST_CASE("a refused batch that is never tried again does not keep loads out for ever") {
    const Stage stage(1, {}, add_large_chunks);
    Game game;
    game.desc.budget_bytes = 40000;
    game.start(stage.pack, stage.save);
    game.add({150, 150, 0}, 15);
    game.settle();
    const Chunks before = game.delivered();
    CHECK(game.try_write({{OWS_WRITE_CHUNK, {0, 0}, std::string(39000, 'x')}}) == OWS_ERROR_BUDGET);
    for (int frames = 0; frames < 100; ++frames) game.frame(0.2);
    CHECK(game.delivered() == before);
}

TEST_CASE("while commits fail, unsaved bytes fill the budget and no further, and loads wait" * only_on_files()) {
    const Stage stage(1, {}, add_large_chunks);
    FaultyDisk disk;
    Chunks accepted;
    {
        Game game;
        game.desc.budget_bytes = 40000;
        game.start(stage.pack, stage.save);
        disk.full = "game.save";
        for (int x = 0; x < 100; ++x) {
            const Id id{x, -1};
            const ows_status status = game.try_write({{OWS_WRITE_CHUNK, id, bytes_for(id, 1000)}});
            if (status == OWS_OK) accepted[id] = bytes_for(id, 1000);
            if (status != OWS_OK) CHECK(status == OWS_ERROR_BUDGET);
            game.frame(0.5);
        }
        CHECK((accepted.size() > 30 && accepted.size() <= 40));
        const ows_observer player = game.add({150, 150, 0}, 5);
        game.settle();
        CHECK(game.delivered().empty());
        CHECK(game.stats().unsaved_bytes >= accepted.size() * 1000);

        disk.full.reset();
        for (int frames = 0; frames < 10; ++frames) game.frame(60);
        CHECK(game.info(player).readiness == OWS_READINESS_READY);
        CHECK(game.stats().peak_bytes <= 40000);
    }
    Game game(stage);
    for (const auto &[id, bytes] : accepted) CHECK(game.read(id) == bytes);
}

TEST_CASE("a host can write far more than the budget, with a save or without one") {
    const Stage stage;
    Game game;
    game.desc.budget_bytes = 20000;
    SUBCASE("with") { game.start(stage.pack, stage.save); }
    SUBCASE("without") { game.start(stage.pack, ""); }
    Chunks expected = stage.ground;
    for (int x = 0; x < 100; ++x) {
        const Id id{x, 9};
        expected[id] = bytes_for(id, 3000);
        for (int frames = 0; game.try_write({{OWS_WRITE_CHUNK, id, expected[id]}}) != OWS_OK; ++frames) {
            REQUIRE(frames < 10);
            game.frame(0);
        }
    }
    CHECK(game.read_all() == expected);
    CHECK(game.stats().peak_bytes <= 20000);
}

TEST_CASE("rewriting one chunk in every frame holds few copies of it") {
    const Stage stage;
    Game game(stage);
    game.add({5, 5, 0}, 1);
    game.settle();
    for (int frame = 0; frame < 300; ++frame) {
        game.write({0, 0}, bytes_for({}, 10000, frame));
        game.frame();
    }
    CHECK(game.stats().peak_bytes < 60000);
}

TEST_CASE("entity batches that do not fit the budget are refused whole") {
    const Stage stage;
    Game game;
    game.desc.budget_bytes = 50000;
    game.start(stage.pack, stage.save);
    game.add({5, 5, 0}, 1);
    const std::uint64_t id = game.spawn({0, {5, 5, 0}, "small"});
    game.settle();
    std::vector<std::uint64_t> ids;
    CHECK(game.try_spawn(std::vector<Thing>(60, {0, {5, 5, 0}, std::string(1000, 'x')}), ids) == OWS_ERROR_BUDGET);
    CHECK(game.try_edit({{id, {6, 6, 0}, std::string(60000, 'x')}}) == OWS_ERROR_BUDGET);
    game.settle();
    CHECK(game.all_things() == Things{{id, {id, {5, 5, 0}, "small"}}});
    CHECK(game.stats().peak_bytes <= 50000);
}

TEST_CASE("entities' bytes count as unsaved, so far more than the budget can be spawned with no time passing") {
    const Stage stage;
    Game game;
    game.desc.budget_bytes = 20000;
    game.start(stage.pack, stage.save);
    std::vector<std::uint64_t> ids;
    for (int spawned = 0; spawned < 100; ++spawned) {
        for (int frames = 0; game.try_spawn({{0, {5, 5, 0}, std::string(1000, 'x')}}, ids) != OWS_OK; ++frames) {
            REQUIRE(frames < 10);
            game.frame(0);
        }
        CHECK(game.stats().unsaved_bytes >= 1000);
    }
    game.flush();
    CHECK(game.stats().unsaved_bytes == 0);
    CHECK(game.all_things().size() == 100);
}

TEST_CASE("marked chunks are asked for before they outgrow the headroom") {
    const Stage stage(1, {}, add_large_chunks);
    Game game;
    game.desc.budget_bytes = 44000;
    game.desc.write_headroom_bytes = 8000;
    game.start(stage.pack, stage.save);
    game.add({150, 150, 0}, 25);
    game.settle();
    REQUIRE(game.resident().size() == 36);
    game.on_marked = [&](const Ids &ids) {
        std::vector<Write> batch;
        for (const Id &id : ids) batch.push_back({OWS_WRITE_CHUNK, id, bytes_for(id, 1000, 1)});
        CHECK(game.try_write(batch) == OWS_OK);
    };
    for (const Id &id : game.resident()) {
        game.ok(game.try_mark(id));
        game.frame();
    }
    game.flush();
    CHECK(game.count(OWS_EVENT_EVICT) == 0);
}

TEST_CASE("room is made for a marked chunk's write, though the unsaved bytes cannot go before it") {
    const Stage stage(1, {}, add_large_chunks);
    Game game;
    game.desc.budget_bytes = 10000;
    game.desc.write_headroom_bytes = 1000;
    game.start(stage.pack, stage.save);
    game.add({155, 155, 0}, 10);
    game.settle();
    REQUIRE(game.resident().size() == 9);
    game.on_marked = [&](const Ids &ids) {
        for (const Id &id : ids) game.try_write({{OWS_WRITE_CHUNK, id, bytes_for(id, 1800, 1)}});
    };
    const Ids marked = square(14, 15);
    for (const Id &id : marked) game.ok(game.try_mark(id));
    for (int frames = 0; frames < 60; ++frames) game.frame();
    CHECK(game.stats().commits > 0);
    CHECK(game.stats().peak_bytes <= 10000);
    game.close();
    for (const Id &id : marked) CHECK(Game(stage).read(id) == bytes_for(id, 1800, 1));
}

TEST_CASE("a cell is given up for the bytes of the entities that were spawned in it") {
    const Stage stage;
    Game game(stage);
    game.add({5, 5, 0}, 10);
    game.settle();
    const std::uint64_t id = game.spawn({0, {15, 15, 0}, std::string(5000, 'x')});
    game.flush();
    game.frame();
    REQUIRE(game.find(id));
    game.ok(ows_world_set_budget(game.world, 2000, &game.error));
    for (int frames = 0; frames < 10; ++frames) game.frame();
    CHECK(game.stats().used_bytes <= 2000);
    CHECK_FALSE(game.find(id));
    game.ok(ows_world_set_budget(game.world, 20000, &game.error));
    game.settle();
    CHECK(game.find(id));
}

TEST_CASE("a chunk does not stay as it was when its new bytes need an asset that cannot fit") {
    const Stage stage(1, {}, [](Packer &packer) { packer.asset("statue", std::string(900, 's')); });
    Game game;
    SUBCASE("at all") { game.desc.budget_bytes = 800; }
    SUBCASE("beside it") { game.desc.budget_bytes = 1100; }
    game.start(stage.pack, stage.save);
    game.add({5, 5, 0}, 1);
    game.settle();
    game.ok(game.try_write({{OWS_WRITE_CHUNK, {0, 0}, std::string(100, 'n'), "", {"statue"}}}));
    for (int frames = 0; frames < 10; ++frames) game.frame(1);
    CHECK(game.resident().empty());
}
