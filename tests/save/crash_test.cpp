// Whatever the disk does, the save is the end of one frame, no earlier than the last flush that succeeded.

#include "save/faulty_disk.hpp"
#include "save/story.hpp"

using namespace ows::test;

namespace {

struct Remains {
    FaultyDisk::Files files;
    int durable = 0;
};

// Opens what was left of "game.save", in a folder of its own.
int frame_in(const Stage &stage, const FaultyDisk::Files &files) {
    const TempDir dir;
    for (const auto &[path, bytes] : files) put_file(dir.path(std::filesystem::path(path).filename().string()), bytes);
    const FaultyDisk no_real_syncs;
    Game game;
    game.start(stage.pack, dir.path("game.save"));
    return story::check(game, stage);
}

// Plays some frames, and flushes every third. Returns the last.
int play_session(Game &game, int frames, int &durable) {
    const int first = story::resume(game) + 1;
    for (int frame = first; frame < first + frames; ++frame) {
        story::play(game, frame);
        if (frame % 3 == 0 && game.try_flush() == OWS_OK) durable = frame;
        game.frame(0.6);
    }
    return first + frames - 1;
}

// Has SQLite refuse COMMIT and ROLLBACK, as it does when it has no memory to compile them.
struct StuckTransactions {
    StuckTransactions() { sqlite3_auto_extension(entry()); }
    StuckTransactions(const StuckTransactions &) = delete;
    StuckTransactions &operator=(const StuckTransactions &) = delete;
    ~StuckTransactions() { sqlite3_cancel_auto_extension(entry()); }

    static int judge(void *, int action, const char *what, const char *, const char *, const char *) {
        return cannot_end && action == SQLITE_TRANSACTION && std::string_view(what) != "BEGIN" ? SQLITE_DENY
                                                                                               : SQLITE_OK;
    }
    static int attach(sqlite3 *connection, char **, const sqlite3_api_routines *) {
        return sqlite3_set_authorizer(connection, judge, nullptr);
    }
    static auto entry() -> void (*)() { return reinterpret_cast<void (*)()>(attach); }

    static inline bool cannot_end = false;
};

} // namespace

TEST_CASE("a loss of power before any write or sync leaves one whole frame, and loses no flush" *
          doctest::test_suite("crashes")) {
    const Stage stage(story::cells, story::authored_things());
    std::mt19937 random(2);
    std::vector<Remains> cases;
    int durable = 0;
    {
        FaultyDisk disk;
        disk.on_operation = [&] {
            for (int tries = 0; tries < 2; ++tries) cases.push_back({disk.after_power_loss(random), durable});
        };
        for (int session = 0; session < 2; ++session) {
            Game game(stage);
            const int last = play_session(game, 7, durable);
            game.close();
            durable = last;
            disk.on_operation();
        }
    }
    std::set<int> frames;
    for (std::size_t at = 0; at < cases.size(); ++at) {
        CAPTURE(at);
        const int found = frame_in(stage, cases[at].files);
        REQUIRE(found >= cases[at].durable);
        frames.insert(found);
    }
    CHECK(cases.size() >= 200);
    CHECK(frames.size() >= 7);
}

TEST_CASE("a loss of power while a snapshot replaces the save leaves the one or the other" *
          doctest::test_suite("crashes")) {
    const Stage stage(story::cells, story::authored_things());
    const TempDir slots;
    int durable = 0;
    {
        Game game(stage);
        play_session(game, 3, durable);
        game.snapshot(slots.path("slot"));
    }
    {
        Game game(stage);
        play_session(game, 6, durable);
    }
    std::mt19937 random(3);
    std::vector<FaultyDisk::Files> cases;
    {
        FaultyDisk disk;
        disk.on_operation = [&] { cases.push_back(disk.after_power_loss(random)); };
        Game().start(stage.pack, stage.save, slots.path("slot"));
    }
    std::set<int> frames;
    for (const FaultyDisk::Files &files : cases) frames.insert(frame_in(stage, files));
    CHECK(frames == std::set{3, 9});
}

TEST_CASE("whichever write or sync fails, play goes on and the save is one whole frame" *
          doctest::test_suite("crashes")) {
    const Stage stage(story::cells, story::authored_things());
    std::mt19937 random(4);
    std::uint64_t failing = 0;
    for (bool reached = true; reached; ++failing) {
        CAPTURE(failing);
        const TempDir dir;
        std::vector<Remains> cases;
        {
            FaultyDisk disk;
            int durable = 0;
            disk.failing_operation = failing;
            disk.on_operation = [&] {
                if (disk.operations == failing + 3) cases.push_back({disk.after_power_loss(random), durable});
            };
            Game game;
            if (game.try_start(stage.pack, dir.path("game.save")) != OWS_OK) {
                CHECK(game.error.status == OWS_ERROR_UNAVAILABLE);
                game.start(stage.pack, dir.path("game.save"));
            }
            const int last = play_session(game, 5, durable);
            if (game.try_flush() != OWS_OK) game.flush();
            cases.push_back({disk.after_power_loss(random), last});
            game.close();
            cases.push_back({disk.after_power_loss(random), last});
            reached = disk.operations > failing;
        }
        for (const Remains &remains : cases) REQUIRE(frame_in(stage, remains.files) >= remains.durable);
    }
    CHECK(failing > 50);
}

TEST_CASE("on a full disk the host is told, play goes on, and all is saved once there is room") {
    const Stage stage(story::cells, story::authored_things());
    std::mt19937 random(5);
    std::vector<FaultyDisk::Files> left;
    {
        FaultyDisk disk;
        Game game(stage);
        int durable = 0;
        play_session(game, 3, durable);
        disk.full = "game.save";
        for (int frame = 4; frame <= 20; ++frame) {
            story::play(game, frame);
            game.frame(1);
        }
        CHECK(game.try_flush() == OWS_ERROR_UNAVAILABLE);
        CHECK((game.says(stage.save) && game.says("full")));
        CHECK(game.stats().unsaved_bytes > 0);
        CHECK(story::check(game, stage) == 20);
        left.push_back(disk.after_power_loss(random));

        disk.full.reset();
        for (int frames = 0; frames < 10; ++frames) game.frame(60);
        CHECK(game.stats().unsaved_bytes == 0);
        CHECK(game.saved == decltype(game.saved){{0, OWS_ERROR_UNAVAILABLE}, {0, OWS_OK}});
        left.push_back(disk.after_power_loss(random));
    }
    CHECK(frame_in(stage, left[0]) == 3);
    CHECK(frame_in(stage, left[1]) == 20);
}

TEST_CASE("a close that cannot save says so, and the world lives on for another try") {
    const Stage stage;
    FaultyDisk disk;
    {
        Game game(stage);
        game.add({5, 5, 0}, 1);
        game.settle();
        game.write({0, 0}, "edit");
        disk.full = "game.save";
        CHECK(ows_world_close(game.world, 30, &game.error) == OWS_ERROR_UNAVAILABLE);
        CHECK((game.says(stage.save) && game.says("full")));
        CHECK(game.stats().unsaved_bytes > 0);
        game.snapshot(stage.dir.path("rescue"));
        disk.full.reset();
    }
    CHECK(Game(stage).read({0, 0}) == "edit");
    Game rescued;
    rescued.start(stage.pack, "", stage.dir.path("rescue"));
    CHECK(rescued.read({0, 0}) == "edit");
}

TEST_CASE("a commit whose rollback fails too is no obstacle to the next commit or snapshot") {
    const Stage stage;
    const StuckTransactions transactions;
    {
        Game game(stage);
        game.write({0, 0}, "edit");
        StuckTransactions::cannot_end = true;
        CHECK(game.try_flush() != OWS_OK);
        StuckTransactions::cannot_end = false;
        SUBCASE("commit") { CHECK(game.try_flush() == OWS_OK); }
        SUBCASE("snapshot") { game.snapshot(stage.dir.path("rescue")); }
    }
    CHECK(Game(stage).read({0, 0}) == "edit");
}

TEST_CASE("a saved chunk that cannot be read for a while is retried, and never replaced by the pack's") {
    const Stage stage;
    Game(stage).write({0, 0}, "edit");
    FaultyDisk disk;
    Game game(stage);
    disk.reads_fail = true;
    game.add({5, 5, 0}, 1);
    game.settle();
    CHECK(game.info({0, 0}).state == OWS_CHUNK_RETRYING);
    CHECK(game.delivered().empty());
    disk.reads_fail = false;
    game.frame(60);
    game.settle();
    CHECK(game.delivered() == Chunks{{{0, 0}, "edit"}});
}

TEST_CASE("a flush after the disk has room again is not failed by an earlier retry") {
    const Stage stage;
    FaultyDisk disk;
    Game game(stage);
    disk.full = "game.save";
    game.write({0, 0}, "edit");
    for (int frames = 0; frames < 5; ++frames) game.frame(60);
    disk.full.reset();
    CHECK(game.try_flush() == OWS_OK);
}

TEST_CASE("once a retry has saved everything, a flush that was waiting behind it cannot fail") {
    const Stage stage;
    FaultyDisk disk;
    Game game(stage);
    disk.full = "game.save";
    game.write({0, 0}, "edit");
    while (game.saved.empty()) game.frame(1);
    game.run_jobs();
    game.update(0);
    disk.full.reset();
    game.update(60);
    REQUIRE(ows_world_flush(game.world, 0, nullptr, nullptr) == OWS_STARTED);
    game.run_jobs();
    disk.failing_operation = disk.operations;
    for (int frames = 0; frames < 5; ++frames) game.frame(60);
    CHECK(game.saved == decltype(game.saved){{0, OWS_ERROR_UNAVAILABLE}, {0, OWS_OK}, {1, OWS_OK}});
    disk.failing_operation.reset();
}
