// Save slots: a snapshot is one frame in one file, and starting from it leaves it as it is.

#include "save/faulty_disk.hpp"
#include "save/story.hpp"

using namespace ows::test;

namespace {

struct Slots : Stage {
    Slots() : Stage(story::cells, story::authored_things()) {}

    static void play(Game &game, int first, int last) {
        for (int frame = first; frame <= last; ++frame) {
            story::play(game, frame);
            game.frame(0.4);
        }
    }
    [[nodiscard]] int frame_of(const std::string &path) const {
        Game game;
        game.start(pack, "", path);
        return story::check(game, *this);
    }
    // Leaves a save with its log at `path`, as a crash would.
    void crash_at(const std::string &path, int last) const {
        const TempDir other;
        Game game;
        game.start(pack, other.path("s"));
        play(game, story::resume(game) + 1, last);
        game.flush();
        put_file(path, file_bytes(other.path("s")));
        put_file(path + "-wal", file_bytes(other.path("s-wal")));
    }

    std::string slot = dir.path("slot");
};

} // namespace

TEST_CASE_FIXTURE(Slots, "quick-load goes back to the quick-save, and gives no id out again") {
    std::set<std::uint64_t> ids;
    for (int round = 0; round < 3; ++round) {
        Game game;
        game.start(pack, save, round == 0 ? "" : slot);
        CHECK(story::check(game, *this) == round * 3);
        const int first = story::resume(game) + 1;
        for (int frame = first; frame < first + 6; ++frame) {
            CHECK(ids.insert(story::play(game, frame)).second);
            if (frame == first + 2) game.snapshot(slot);
            game.frame(0.4);
        }
    }
    CHECK(frame_of(save) == 12);
    if (database_url() == nullptr) CHECK(names() == std::set<std::string>{"game.save", "slot", "w.ows"});
}

TEST_CASE_FIXTURE(Slots, "a game that starts from a snapshot with no save can quit without saving") {
    {
        Game game;
        game.start(pack, "");
        play(game, story::resume(game) + 1, 5);
        game.snapshot(slot);
    }
    const std::string before = file_bytes(slot);
    Game game;
    game.start(pack, "", slot);
    play(game, story::resume(game) + 1, 12);
    CHECK(game.try_flush() == OWS_ERROR_STATE);
    CHECK(story::check(game, *this) == 12);
    CHECK(names() == std::set<std::string>{"slot", "w.ows"});
    SUBCASE("quitting") {
        game.close();
        CHECK(file_bytes(slot) == before);
    }
    SUBCASE("or saving to the same slot") {
        game.snapshot(slot);
        CHECK(frame_of(slot) == 12);
    }
}

TEST_CASE_FIXTURE(Slots, "snapshots that do not wait are each of the frame of their call, while play goes on" *
                             doctest::test_suite("threads")) {
    Game game;
    SUBCASE("one job a frame") {}
    SUBCASE("with workers") { game.desc.workers = 2; }
    game.desc.commit_interval_s = OWS_NONE;
    game.start(pack, save);
    story::resume(game);
    std::mt19937 random(7);
    std::string ballast(3 << 20, ' ');
    for (char &byte : ballast) byte = static_cast<char>(random());
    game.set_record("ballast", ballast);
    game.flush();

    std::map<std::uint64_t, int> frames;
    for (int frame = 1; frame <= 12; ++frame) {
        story::play(game, frame);
        if (frame == 2 || frame == 3 || frame == 7) {
            std::uint64_t ticket = 0;
            const std::string path = slot + std::to_string(frame);
            CHECK(ows_world_snapshot(game.world, path.c_str(), 0, &ticket, &game.error) == OWS_STARTED);
            frames[ticket] = frame;
        }
        game.update();
        if (game.desc.workers == OWS_NONE) game.run_jobs(1);
    }
    game.close();
    REQUIRE(game.saved.size() == 3);
    for (const auto &[ticket, status] : game.saved) {
        CHECK(status == OWS_OK);
        CHECK(frame_of(slot + std::to_string(frames.at(ticket))) == frames.at(ticket));
    }
    CHECK(frame_of(save) == 12);
}

TEST_CASE_FIXTURE(Slots, "a snapshot holds what commits could not write, and is synced before it takes its name" *
                             only_on_files()) {
    FaultyDisk disk;
    Game game(*this);
    play(game, story::resume(game) + 1, 3);
    game.flush();
    disk.full = "game.save";
    play(game, 4, 20);
    REQUIRE(game.try_flush() == OWS_ERROR_UNAVAILABLE);
    game.snapshot(slot);
    CHECK(disk.renamed_unsynced() == 0);
    CHECK(frame_of(slot) == 20);
    disk.full.reset();
    game.close();
    CHECK(frame_of(save) == 20);
}

TEST_CASE_FIXTURE(Slots, "whichever write of a snapshot fails, the slot keeps its old frame and nothing is left over") {
    FaultyDisk disk;
    Game game;
    game.start(pack, "");
    play(game, story::resume(game) + 1, 2);
    game.snapshot(slot);
    play(game, 3, 6);
    std::uint64_t failures = 0;
    for (;; ++failures) {
        disk.failing_operation = disk.operations + failures;
        const ows_status status = game.try_snapshot(slot);
        disk.failing_operation.reset();
        CHECK(names() == std::set<std::string>{"slot", "w.ows"});
        if (status == OWS_OK) break;
        CHECK(status == OWS_ERROR_UNAVAILABLE);
        CHECK(game.says(slot));
        REQUIRE(frame_of(slot) == 2);
    }
    CHECK(failures > 5);
    CHECK(frame_of(slot) == 6);
}

TEST_CASE_FIXTURE(Slots, "a snapshot never replaces its own save, a save in use, or a file that is no save" *
                             only_on_files()) {
    Game game(*this);
    play(game, story::resume(game) + 1, 2);
    game.flush();
    Game other;
    other.start(pack, slot);
    std::filesystem::create_directory(dir.path("sub"));
    put_file(dir.path("notes.txt"), "x");
    const std::string pack_before = file_bytes(pack);
    const std::map<std::string, ows_status> targets = {
        {save, OWS_ERROR_ARGUMENT},
        {dir.path("sub/../game.save"), OWS_ERROR_ARGUMENT},
        {save + "-wal", OWS_ERROR_ARGUMENT},
        {dir.path("sub"), OWS_ERROR_ARGUMENT},
        {slot, OWS_ERROR_LOCKED},
        {pack, OWS_ERROR_CORRUPT},
        {dir.path("notes.txt"), OWS_ERROR_CORRUPT},
        {dir.path("missing/slot"), OWS_ERROR_ABSENT},
    };
    for (const auto &target : targets) {
        CHECK_MESSAGE(game.try_snapshot(target.first) == target.second, target.first);
        CHECK(game.says(target.first));
    }
    CHECK(file_bytes(pack) == pack_before);
    CHECK(file_bytes(dir.path("notes.txt")) == "x");
    play(game, 3, 4);
    game.close();
    CHECK(frame_of(save) == 4);
}

TEST_CASE_FIXTURE(Slots,
                  "a log left beside a slot is never applied to the snapshot that replaces it" * only_on_files()) {
    crash_at(slot, 9);
    SUBCASE("a crashed save") {}
    SUBCASE("the log alone") { std::filesystem::remove(slot); }
    SUBCASE("a damaged save") { put_file(slot, file_bytes(slot).substr(0, 5000)); }
    {
        Game game(*this);
        play(game, story::resume(game) + 1, 2);
        game.snapshot(slot);
    }
    CHECK(names() == std::set<std::string>{"game.save", "slot", "w.ows"});
    Game game;
    game.start(pack, slot);
    CHECK(story::check(game, *this) == 2);
}

TEST_CASE_FIXTURE(Slots, "a crashed save serves as a snapshot, and stays as it was" * only_on_files()) {
    crash_at(slot, 9);
    const std::string before = file_bytes(slot) + file_bytes(slot + "-wal");
    CHECK(frame_of(slot) == 9);
    Game().start(pack, save, slot);
    CHECK(frame_of(save) == 9);
    CHECK(file_bytes(slot) + file_bytes(slot + "-wal") == before);
    CHECK(names() == std::set<std::string>{"game.save", "slot", "slot-wal", "w.ows"});
}

TEST_CASE_FIXTURE(Slots, "a snapshot that was copied over a crashed save is not mixed with that save's log" *
                             only_on_files()) {
    Game(*this).snapshot(slot);
    crash_at(save, 9);
    put_file(save, file_bytes(slot));
    Game game;
    CHECK(game.try_start(pack, save) == OWS_ERROR_MISMATCH);
    CHECK(game.says(save + "-wal"));
}

TEST_CASE_FIXTURE(Slots, "a snapshot that cannot be used leaves the save as it was") {
    {
        Game game(*this);
        game.write({50, 50}, "only in the slot");
        game.snapshot(slot);
        game.revert({50, 50});
        play(game, story::resume(game) + 1, 4);
    }
    std::string bytes = file_bytes(slot);
    ows_status expected = OWS_ERROR_CORRUPT;
    SUBCASE("damaged") { put_file(slot, bytes.replace(bytes.find("only in"), 1, "O")); }
    SUBCASE("empty") { put_file(slot, ""); }
    SUBCASE("missing") {
        std::filesystem::remove(slot);
        expected = OWS_ERROR_ABSENT;
    }
    SUBCASE("the save itself") {
        slot = database_url() != nullptr ? save : dir.path("./game.save");
        expected = OWS_ERROR_ARGUMENT;
    }
    CHECK(Game().try_start(pack, save, slot) == expected);
    CHECK(frame_of(save) == 4);
}
