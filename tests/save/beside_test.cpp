// Loads, commits and snapshots do not wait for each other.

#include "save/faulty_disk.hpp"
#include "save/story.hpp"

using namespace ows::test;

namespace {

// Enough that a snapshot takes many steps.
void fill(Game &game, int row = 0) {
    for (int x = 0; x < 200; ++x) {
        std::string noise(40000, ' ');
        std::minstd_rand random(static_cast<unsigned>(x) + 1);
        for (char &byte : noise) byte = static_cast<char>(random() >> 8U);
        game.write({x, 100 + row}, noise);
    }
    game.flush();
}

} // namespace

TEST_CASE("saved chunks and entities load while a commit is stuck in the middle") {
    const Stage stage;
    std::uint64_t cow = 0;
    {
        Game game(stage);
        game.write({0, 0}, "saved");
        cow = game.spawn({0, {5, 5, 0}, "cow"});
    }
    FaultyDisk disk;
    Game game(stage);
    game.write({3, 3}, "newer");
    REQUIRE(ows_world_flush(game.world, 0, nullptr, nullptr) == OWS_STARTED);
    // The commit's job is inside this call, as it would be on a worker.
    bool has_played = false;
    disk.on_operation = [&] {
        if (std::exchange(has_played, true)) return;
        game.add({5, 5, 0}, 1);
        for (int frames = 0; frames < 10; ++frames) game.frame();
        CHECK(game.delivered()[{0, 0}] == "saved");
        CHECK(game.find(cow));
        CHECK(game.saved.empty());
    };
    game.run_jobs();
    CHECK(has_played);
}

TEST_CASE("a write is committed while a snapshot is being copied, and is not in it") {
    const Stage stage;
    const std::string slot = stage.dir.path("slot");
    Game game(stage);
    fill(game);
    game.write({0, 0}, "before");
    std::uint64_t snapshot = 0;
    REQUIRE(ows_world_snapshot(game.world, slot.c_str(), 0, &snapshot, nullptr) == OWS_STARTED);
    game.write({0, 0}, "after");
    game.write({0, 100}, "after");
    game.write({199, 100}, "after");
    const std::uint64_t commits = game.stats().commits;
    for (int frames = 0; frames < 4; ++frames) {
        game.update(0.5);
        game.run_jobs(1);
    }
    game.update();
    CHECK(game.stats().commits == commits + 1);
    CHECK(game.stats().unsaved_bytes == 0);
    REQUIRE(game.saved.empty());

    game.settle();
    CHECK(game.saved == decltype(game.saved){{snapshot, OWS_OK}});
    Game copy;
    copy.start(stage.pack, "", slot);
    CHECK(copy.read({0, 0}) == "before");
    CHECK(copy.read({199, 100}).value_or("").size() == 40000);
}

TEST_CASE("a loss of power while snapshots go beside commits leaves whole frames in the save and the slot" *
          doctest::test_suite("crashes")) {
    const Stage stage(story::cells, story::authored_things());
    const std::string slot = stage.dir.path("slot");
    std::mt19937 random(7);
    std::vector<std::pair<FaultyDisk::Files, int>> cases;
    {
        FaultyDisk disk;
        Game game(stage);
        int durable = 0;
        story::resume(game);
        game.snapshot(slot);
        static_cast<void>(Game().try_start(stage.pack, "", slot));
        disk.on_operation = [&] { cases.emplace_back(disk.after_power_loss(random), durable); };
        for (int frame = 1; frame <= 6; ++frame) {
            story::play(game, frame);
            if (frame % 2 == 1) {
                REQUIRE(ows_world_snapshot(game.world, slot.c_str(), 0, nullptr, nullptr) == OWS_STARTED);
                game.run_jobs(1);
                continue;
            }
            game.flush();
            durable = frame;
        }
    }
    std::set<int> in_slot;
    for (const auto &[files, durable] : cases) {
        const TempDir dir;
        for (const auto &[path, bytes] : files)
            put_file(dir.path(std::filesystem::path(path).filename().string()), bytes);
        const FaultyDisk no_real_syncs;
        Game game, copy;
        game.start(stage.pack, dir.path("game.save"));
        REQUIRE(story::check(game, stage) >= durable);
        copy.start(stage.pack, "", dir.path("slot"));
        in_slot.insert(story::check(copy, stage));
    }
    CHECK(in_slot == std::set{0, 1, 3, 5});
}

TEST_CASE("commits go on while a long log is folded" * doctest::test_suite("threads")) {
    const Stage stage;
    constexpr int rounds = 6;
    {
        Game game;
        game.desc.workers = 2;
        game.start(stage.pack, stage.save);
        for (int round = 0; round < rounds; ++round) {
            fill(game, round);
            game.set_record("round", std::to_string(round));
            game.flush();
        }
    }

    Game game(stage);
    CHECK(ows_world_verify(game.world, nullptr, nullptr, nullptr, &game.error) == OWS_OK);
    CHECK(game.record("round") == std::to_string(rounds - 1));
    CHECK(game.read_all().size() == stage.ground.size() + (std::size_t{rounds} * 200));
}

TEST_CASE("the log stays short however much is committed") {
    const Stage stage;
    const FaultyDisk no_real_syncs;
    Game game(stage);
    for (int round = 0; round < 6; ++round) {
        fill(game, round);
        game.frame();
    }
    CHECK(std::filesystem::file_size(stage.save + "-wal") < 32U << 20U);
}

TEST_CASE("snapshots to one path in a row all succeed, and the last stays" * doctest::test_suite("threads")) {
    const Stage stage;
    const std::string slot = stage.dir.path("slot");
    Game game;
    game.desc.workers = 2;
    game.start(stage.pack, stage.save);
    for (int frame = 0; frame < 40; ++frame) {
        game.set_record("frame", std::to_string(frame));
        REQUIRE(ows_world_snapshot(game.world, slot.c_str(), 0, nullptr, nullptr) == OWS_STARTED);
        game.update();
    }
    game.close();
    CHECK(std::ranges::count(game.saved, OWS_OK, &std::pair<std::uint64_t, ows_status>::second) == 40);
    game.start(stage.pack, "", slot);
    CHECK(game.record("frame") == "39");
}
