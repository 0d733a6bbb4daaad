// Edits that the host keeps in its own memory are saved together.

#include "save/faulty_disk.hpp"
#include "save/game.hpp"

using namespace ows::test;

TEST_CASE("a token moved between two marked chunks survives once, though only one is evicted" * only_on_files()) {
    const Stage stage;
    const Id from{0, 0};
    const Id to{1, 0};
    Game(stage).write(from, "token");
    std::mt19937 random(6);
    std::vector<FaultyDisk::Files> cases;
    {
        FaultyDisk disk;
        disk.on_operation = [&] { cases.push_back(disk.after_power_loss(random)); };
        Game game(stage);
        const ows_observer player = game.add({10, 5, 0}, 1);
        game.settle();
        const Chunks in_host = {{from, "empty"}, {to, "token"}};
        game.on_marked = [&](const Ids &ids) {
            for (const Id &id : ids) game.write(id, in_host.at(id));
        };
        game.ok(game.try_mark(from));
        game.ok(game.try_mark(to));
        SUBCASE("when both are asked for") {}
        SUBCASE("when the host writes the one that leaves") { game.write(to, in_host.at(to)); }
        game.move(player, {5, 5, 0});
        for (int frames = 0; frames < 10; ++frames) game.frame(0.5);
        CHECK(game.resident() == Ids{from});
        CHECK(game.stats().commits > 0);
        disk.on_operation();
        disk.on_operation = nullptr;
    }
    std::set<std::string> holders;
    for (const FaultyDisk::Files &files : cases) {
        const TempDir dir;
        for (const auto &[path, bytes] : files) {
            put_file(dir.path(std::filesystem::path(path).filename().string()), bytes);
        }
        Game game;
        game.start(stage.pack, dir.path("game.save"));
        holders.insert(std::string(game.read(from) == "token" ? "from" : "") + (game.read(to) == "token" ? "to" : ""));
    }
    CHECK(holders == std::set<std::string>{"from", "to"});
}

TEST_CASE("flush, snapshot and close each ask for the marked chunks") {
    const Stage stage;
    const std::string slot = stage.dir.path("slot");
    std::string holder = stage.save;
    {
        Game game;
        SUBCASE("polled") { game.polls = true; }
        game.start(stage.pack, stage.save);
        game.add({5, 5, 0}, 1);
        game.settle();
        int asked = 0;
        game.on_marked = [&](const Ids &ids) {
            CHECK(ids == Ids{{0, 0}});
            CHECK(game.try_flush() == OWS_ERROR_STATE);
            game.write({0, 0}, "from the host");
            ++asked;
        };
        game.ok(game.try_mark({0, 0}));
        game.ok(game.try_mark({0, 0}));
        SUBCASE("flush") {
            game.flush();
            game.abandon();
        }
        SUBCASE("snapshot") { game.snapshot(holder = slot); }
        if (game.world != nullptr) game.close();
        CHECK(asked == 1);
    }
    Game game;
    game.start(stage.pack, "", holder);
    CHECK(game.read({0, 0}) == "from the host");
}

TEST_CASE("while the host leaves a mark unanswered, nothing is committed and the chunk stays") {
    const Stage stage;
    Game game(stage);
    const ows_observer player = game.add({5, 5, 0}, 1);
    game.settle();
    game.on_marked = [](const Ids &) {};
    game.ok(game.try_mark({0, 0}));
    game.set_record("bag", "the item from the chunk");
    game.move(player, {500, 5, 0});
    for (int frames = 0; frames < 10; ++frames) game.frame(1);
    CHECK(game.resident() == Ids{{0, 0}});
    CHECK(game.try_flush() == OWS_ERROR_STATE);
    CHECK(game.says("(0, 0, 0)"));
    CHECK(game.try_snapshot(stage.dir.path("slot")) == OWS_ERROR_STATE);
    CHECK(ows_world_close(game.world, 30, &game.error) == OWS_ERROR_STATE);
    CHECK(game.stats().commits == 0);

    game.write({0, 0}, "without the item");
    game.close();
    Game reopened(stage);
    CHECK(reopened.read({0, 0}) == "without the item");
    CHECK(reopened.record("bag"));
}

TEST_CASE("only a resident chunk can be marked, by a host that can be asked") {
    const Stage stage;
    Game game;
    ows_status expected = OWS_ERROR_STATE;
    Id id{0, 0};
    SUBCASE("no callback") { game.desc.on_marked = nullptr; }
    SUBCASE("not resident") {
        id = {3, 3};
        expected = OWS_ERROR_ABSENT;
    }
    game.start(stage.pack, stage.save);
    game.add({5, 5, 0}, 1);
    game.settle();
    CHECK(game.try_mark(id) == expected);
}
