// However a migration ends, there is the old save or the new one. "story.save" is frame 3 of the story, as release
// 1.0.0 saved it.

#include "save/faulty_disk.hpp"
#include "save/story.hpp"

#include <owstream/saves.h>

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#endif

using namespace ows::test;

namespace {

constexpr int old_frame = 3;

struct OldSave : Stage {
    OldSave() : Stage(story::cells, story::authored_things()) { put_file(save, old_bytes); }

    // Moves the record "frame" into a log, as a crash would leave it.
    void leave_with_log() const {
        const TempDir other;
        put_file(other.path("s"), old_bytes);
        sqlite3 *database = nullptr;
        sqlite3_open(other.path("s").c_str(), &database);
        REQUIRE(
            sqlite3_exec(database,
                         "PRAGMA journal_mode = WAL; CREATE TEMP TABLE kept AS SELECT * FROM records;"
                         "DELETE FROM records; PRAGMA wal_checkpoint(TRUNCATE); INSERT INTO records SELECT * FROM kept",
                         nullptr, nullptr, nullptr) == SQLITE_OK);
        put_file(save, file_bytes(other.path("s")));
        put_file(save + "-wal", file_bytes(other.path("s-wal")));
        sqlite3_close(database);
    }

    // Plays one more frame, and so migrates it.
    [[nodiscard]] ows_status play_on() const {
        Game game;
        if (const ows_status status = game.try_start(pack, save); status != OWS_OK) return status;
        story::play(game, story::resume(game) + 1);
        return game.try_flush() == OWS_OK ? OWS_OK : game.try_flush();
    }

    // The format and the frame.
    [[nodiscard]] std::pair<int, int> state_of(const std::string &path) const {
        ows_save_task task{};
        task.struct_size = sizeof task;
        task.save = path.c_str();
        ows_save_report report{};
        report.struct_size = sizeof report;
        REQUIRE(ows_save_run(&task, &report, nullptr) == OWS_OK);
        Game game;
        game.start(pack, path);
        return {report.format, story::check(game, *this)};
    }

    const std::string old_bytes = file_bytes(OWSTREAM_OLD_STORY);
    const std::set<std::pair<int, int>> old_or_new{{1, old_frame}, {2, old_frame + 1}};
};

} // namespace

TEST_CASE_FIXTURE(OldSave, "a loss of power during a migration leaves the old save or the new one" *
                               doctest::test_suite("crashes")) {
    SUBCASE("closed") {}
    SUBCASE("crashed") { leave_with_log(); }
    std::mt19937 random(6);
    std::vector<FaultyDisk::Files> cases;
    {
        FaultyDisk disk;
        disk.on_operation = [&] { cases.push_back(disk.after_power_loss(random)); };
        REQUIRE(play_on() == OWS_OK);
        disk.on_operation();
    }
    std::set<std::pair<int, int>> states;
    for (const FaultyDisk::Files &files : cases) {
        const TempDir other;
        for (const auto &[path, bytes] : files)
            put_file(other.path(std::filesystem::path(path).filename().string()), bytes);
        const FaultyDisk no_real_syncs;
        states.insert(state_of(other.path("game.save")));
    }
    CHECK(cases.size() > 30);
    CHECK(states == old_or_new);
}

TEST_CASE_FIXTURE(OldSave, "whichever write of a migration fails, the next try succeeds and nothing is left over" *
                               doctest::test_suite("crashes")) {
    std::uint64_t failing = 0;
    for (bool reached = true; reached; ++failing) {
        CAPTURE(failing);
        put_file(save, old_bytes);
        FaultyDisk disk;
        disk.failing_operation = failing;
        if (const ows_status status = play_on(); status != OWS_OK) {
            CHECK(status == OWS_ERROR_UNAVAILABLE);
            CHECK((file_bytes(save) == old_bytes));
            REQUIRE(play_on() == OWS_OK);
        }
        reached = disk.operations > failing;
        disk.failing_operation.reset();
        REQUIRE(state_of(save) == std::pair(2, old_frame + 1));
        REQUIRE(names() == std::set<std::string>{"game.save", "w.ows"});
    }
    CHECK(failing > 30);
}

TEST_CASE_FIXTURE(OldSave, "in an old save, a record whose name is damaged is not taken for absent") {
    std::string bytes = old_bytes;
    put_file(save, bytes.replace(bytes.find("frame"), 1, "g"));
    Game game;
    CHECK(game.try_start(pack, save) == OWS_ERROR_CORRUPT);
    CHECK(game.says("the name of a record"));
}

#ifndef _WIN32
TEST_CASE_FIXTURE(OldSave, "a migration does not replace another save that has taken the old one's name") {
    Game game(*this);
    std::filesystem::remove(save);
    Game other(*this);
    other.set_record("owner", "other");
    other.flush();
    game.set_record("owner", "first");
    CHECK(game.try_flush() == OWS_ERROR_UNAVAILABLE);
    game.abandon();
    other.close();
    CHECK(Game(*this).record("owner") == "other");
}

TEST_CASE_FIXTURE(OldSave, "a kill before any write or sync of a migration leaves the old save or the new one" *
                               doctest::test_suite("crashes")) {
    std::set<std::pair<int, int>> states;
    for (std::uint64_t last = 0;; ++last) {
        CAPTURE(last);
        for (const char *suffix : {"-wal", "-shm"}) std::filesystem::remove(save + suffix);
        leave_with_log();
        const pid_t child = fork();
        REQUIRE(child >= 0);
        if (child == 0) {
            FaultyDisk disk;
            disk.on_operation = [&] {
                if (disk.operations == last) raise(SIGKILL);
            };
            _exit(play_on());
        }
        int status = 0;
        REQUIRE(waitpid(child, &status, 0) == child);
        const FaultyDisk no_real_syncs;
        states.insert(state_of(save));
        if (!WIFSIGNALED(status)) break;
    }
    CHECK(states == old_or_new);
}
#endif
