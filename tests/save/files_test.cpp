// A file that cannot serve as the save gives a clear error, and is left as it is.

#include "save/faulty_disk.hpp"
#include "save/story.hpp"

using namespace ows::test;

namespace {

void run_sql(const std::string &path, const char *sql) {
    sqlite3 *database = nullptr;
    REQUIRE(sqlite3_open(path.c_str(), &database) == SQLITE_OK);
    CHECK(sqlite3_exec(database, sql, nullptr, nullptr, nullptr) == SQLITE_OK);
    sqlite3_close(database);
}

// Returns the message.
std::string expect_refusal(const Stage &stage, const std::string &pack, ows_status expected) {
    const std::string before = file_bytes(stage.save);
    const std::set<std::string> names = stage.names();
    Game game;
    CHECK(game.try_start(pack, "", stage.save) == expected);
    CHECK(game.try_start(pack, stage.save) == expected);
    CHECK(game.says(stage.save));
    CHECK((file_bytes(stage.save) == before));
    CHECK(stage.names() == names);
    return game.error.message;
}

} // namespace

TEST_CASE("another world's save is refused by name") {
    const Stage stage;
    const std::string moon = stage.dir.path("moon.ows");
    Packer(moon, 1, 0, "Moon").layer("ground", {10, 10, 0}).finish();
    Game(stage).write({0, 0}, "edit");
    const std::string message = expect_refusal(stage, moon, OWS_ERROR_MISMATCH);
    CHECK((mentions(message, "\"Moon\"") && mentions(message, "\"world\"")));

    // Nor does a snapshot of the right world replace it.
    Game game;
    game.start(moon, "");
    game.snapshot(stage.dir.path("slot"));
    CHECK(Game().try_start(moon, stage.save, stage.dir.path("slot")) == OWS_ERROR_MISMATCH);
    CHECK(Game(stage).read({0, 0}) == "edit");
}

TEST_CASE("a file that is no save, or one of a later version, is refused") {
    const Stage stage;
    ows_status expected = OWS_ERROR_CORRUPT;
    SUBCASE("a pack") { put_file(stage.save, file_bytes(stage.pack)); }
    SUBCASE("one letter") { put_file(stage.save, "x"); }
    SUBCASE("another database") { run_sql(stage.save, "PRAGMA journal_mode = WAL; CREATE TABLE t (x)"); }
    SUBCASE("a save with a trigger") {
        Game(stage).close();
        run_sql(stage.save, "CREATE TRIGGER t AFTER INSERT ON parts BEGIN DELETE FROM entities; END");
    }
    SUBCASE("a save with a unique index, by which a write would delete other rows") {
        Game(stage).close();
        run_sql(stage.save, "CREATE UNIQUE INDEX u ON parts (value)");
    }
    SUBCASE("a save that has lost both copies of its index") {
        Game(stage).write({0, 0}, "edit");
        run_sql(stage.save, "DELETE FROM index_a; DELETE FROM index_b");
    }
    SUBCASE("a later version") {
        Game(stage).close();
        run_sql(stage.save, "PRAGMA user_version = 3");
        expected = OWS_ERROR_UNSUPPORTED;
    }
    expect_refusal(stage, stage.pack, expected);
}

TEST_CASE("an empty file is a new save, and a missing folder is named") {
    const Stage stage;
    put_file(stage.save, "");
    Game(stage).write({0, 0}, "edit");
    CHECK(Game(stage).read({0, 0}) == "edit");
    Game game;
    CHECK(game.try_start(stage.pack, stage.dir.path("missing/game.save")) == OWS_ERROR_ABSENT);
    CHECK(game.says(stage.dir.path("missing")));
}

TEST_CASE("one world at a time has a save open") {
    const Stage stage;
    Game first(stage);
    SUBCASE("before its first commit") {}
    SUBCASE("after it") {
        first.write({1, 1}, "edit");
        first.flush();
    }
    Game second;
    CHECK(second.try_start(stage.pack, stage.dir.path("./game.save")) == OWS_ERROR_LOCKED);
    CHECK(second.says("game.save"));
    first.write({0, 0}, "edit");
    first.close();
    second.start(stage.pack, stage.save);
    CHECK(second.read({0, 0}) == "edit");
}

TEST_CASE("in a read-only folder a save is refused at once, and still opens as a snapshot") {
    const Stage stage;
    Game(stage).write({0, 0}, "edit");
    FaultyDisk disk;
    disk.read_only = std::filesystem::path(stage.save).parent_path().filename().string();
    Game game;
    for (const std::string &path : {stage.save, stage.dir.path("new.save")}) {
        CHECK(game.try_start(stage.pack, path) == OWS_ERROR_UNAVAILABLE);
        CHECK((game.says(path) && game.says("read-only")));
    }
    game.start(stage.pack, "", stage.save);
    CHECK(game.read({0, 0}) == "edit");
    CHECK(game.try_snapshot(stage.dir.path("slot")) == OWS_ERROR_UNAVAILABLE);
    CHECK(stage.names() == std::set<std::string>{"game.save", "w.ows"});
}

#ifndef _WIN32
TEST_CASE("a save's name is only a file name") {
    const Stage stage;
    const std::filesystem::path folder = std::filesystem::current_path();
    std::filesystem::current_path(stage.dir.path());
    for (const char *name : {":memory:", "file:a?mode=memory", "100%25 #1 \xC3\xA9t\xC3\xA9"}) {
        {
            Game game;
            game.start(stage.pack, name);
            game.set_record("name", name);
        }
        Game game;
        game.start(stage.pack, "", name);
        CHECK(game.record("name") == name);
        CHECK(stage.names().contains(name));
    }
    std::filesystem::current_path(folder);
}
#endif

TEST_CASE("a damaged saved chunk fails alone, is named by verify, and the pack's is not shown in its place") {
    const Stage stage(2);
    {
        Game game(stage);
        game.write({0, 0}, "the victim");
        game.write({1, 1}, "a bystander");
    }
    std::string bytes = file_bytes(stage.save);
    put_file(stage.save, bytes.replace(bytes.find("victim"), 1, "V"));

    Game game(stage);
    CHECK(ows_observer_wait(game.world, game.add({10, 10, 0}, 1), 30, &game.error) == OWS_ERROR_CORRUPT);
    CHECK((game.says(stage.save) && game.says("(0, 0, 0)")));
    CHECK(game.resident() == Ids{{0, 1}, {1, 0}, {1, 1}});
    std::vector<std::string> messages;
    const auto on_damage = [](void *user, const ows_key *, const char *message) {
        static_cast<std::vector<std::string> *>(user)->emplace_back(message);
    };
    CHECK(ows_world_verify(game.world, on_damage, nullptr, &messages, &game.error) == OWS_ERROR_CORRUPT);
    REQUIRE(messages.size() == 1);
    CHECK(mentions(messages[0], "(0, 0, 0)"));

    game.revert({0, 0});
    game.settle();
    CHECK(game.delivered()[{0, 0}] == stage.ground.at({0, 0}));
}

TEST_CASE("whichever part of a save is damaged, it is reported or does no harm") {
    const Stage stage(story::cells, story::authored_things());
    {
        Game game(stage);
        for (int frame = story::resume(game) + 1; frame < 10; ++frame) story::play(game, frame);
    }
    const std::string whole = file_bytes(stage.save);
    // A page's header and pointers are at its start, and its entries at its end.
    std::vector<std::size_t> places;
    for (std::size_t page = 0; page < whole.size(); page += 4096) {
        for (const std::size_t at : {0, 4, 5, 9, 17, 19, 29, 63, 101, 104, 3900, 4000, 4060, 4075, 4085, 4095}) {
            places.push_back(page + at);
        }
    }
    int reported = 0;
    for (const std::size_t at : places) {
        CAPTURE(at);
        std::string damaged = whole;
        damaged[at] = static_cast<char>(damaged[at] ^ 1);
        put_file(stage.save, at % 4096 == 3900 ? whole.substr(0, at) : damaged);
        Game game;
        ows_status status = game.try_start(stage.pack, "", stage.save);
        if (status == OWS_OK) status = ows_world_verify(game.world, nullptr, nullptr, nullptr, &game.error);
        if (status == OWS_OK) CHECK(story::check(game, stage) == 9);
        // This byte is the format's version.
        if (status != OWS_OK)
            CHECK_MESSAGE(status == (at == 63 ? OWS_ERROR_UNSUPPORTED : OWS_ERROR_CORRUPT),
                          std::string(game.error.message));
        reported += status != OWS_OK ? 1 : 0;
    }
    CHECK(reported > 50);
}
