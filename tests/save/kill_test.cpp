#ifndef _WIN32

#include "save/story.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

using namespace ows::test;

namespace {

struct Report {
    enum Kind : std::uint64_t { spawned, flushed, snapshot_taken } kind;
    std::uint64_t value;
};

// Plays with real workers until it is killed, and reports down a pipe.
[[noreturn]] void play_until_killed(const Stage &stage, const std::string &slot, int pipe_end, unsigned seed) try {
    std::minstd_rand random(seed);
    const auto report = [&](Report::Kind kind, std::uint64_t value) {
        const Report message{kind, value};
        if (write(pipe_end, &message, sizeof(message)) != sizeof(message)) _exit(1);
    };
    Game game;
    game.desc.workers = 2;
    game.desc.commit_interval_s = seed % 2 == 0 ? double{OWS_NONE} : 0.05;
    game.start(stage.pack, stage.save);
    for (int frame = story::resume(game) + 1;; ++frame) {
        report(Report::spawned, story::play(game, frame));
        if (random() % 5 == 0) {
            game.flush();
            report(Report::flushed, static_cast<std::uint64_t>(frame));
        } else if (random() % 20 == 0) {
            game.snapshot(slot);
            report(Report::snapshot_taken, static_cast<std::uint64_t>(frame));
        }
        game.frame();
        std::this_thread::sleep_for(std::chrono::microseconds(random() % 1000));
    }
} catch (...) {
    _exit(1);
}

// Half the runs are timed from their first flush, so that a slow machine gets on too.
std::vector<Report> run_and_kill(const Stage &stage, const std::string &slot, std::mt19937 &random) {
    std::array<int, 2> ends{};
    REQUIRE(pipe(ends.data()) == 0);
    const auto seed = static_cast<unsigned>(random());
    const pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        close(ends[0]);
        play_until_killed(stage, slot, ends[1], seed);
    }
    close(ends[1]);
    std::vector<Report> reports;
    const auto receive = [&] {
        Report message{};
        const bool received = read(ends[0], &message, sizeof(message)) == sizeof(message);
        if (received) reports.push_back(message);
        return received;
    };
    if (random() % 2 == 0) {
        while (receive() && reports.back().kind != Report::flushed) {
        }
    }
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 30000));
    kill(child, SIGKILL);
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    while (receive()) {
    }
    close(ends[0]);
    REQUIRE((WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
    return reports;
}

int frame_of_copy(const Stage &stage, const std::string &path) {
    Game game;
    game.start(stage.pack, "", path);
    return story::check(game, stage);
}

} // namespace

TEST_CASE("a process that is killed again and again always leaves one whole frame, and loses no flush" *
          doctest::test_suite("threads")) {
    std::mt19937 random(1);
    for (unsigned history = 0; history < rounds_of(10); ++history) {
        const Stage stage(story::cells, story::authored_things());
        const std::string slot = stage.dir.path("slot.save");
        std::set<std::uint64_t> ids;
        int durable = 0;
        int in_slot = 0;
        for (int kills = 0; kills < 20; ++kills) {
            CAPTURE(history);
            CAPTURE(kills);
            for (const Report &report : run_and_kill(stage, slot, random)) {
                if (report.kind == Report::spawned) REQUIRE(ids.insert(report.value).second);
                if (report.kind == Report::flushed) durable = static_cast<int>(report.value);
                if (report.kind == Report::snapshot_taken) in_slot = static_cast<int>(report.value);
            }
            if (in_slot > 0) CHECK(frame_of_copy(stage, slot) >= in_slot);
            // Read as a snapshot, it is left for the next child to recover.
            const bool as_snapshot = durable > 0 && random() % 2 == 0;
            const int found = as_snapshot ? frame_of_copy(stage, stage.save) : [&] {
                Game game(stage);
                return story::check(game, stage);
            }();
            REQUIRE(found >= durable);
            durable = found;
        }
        CHECK(durable > 0);
    }
}

TEST_CASE("a save that another process has open is locked, whatever else that process has tried on it" *
          only_on_files()) {
    const Stage stage;
    Game game(stage);
    game.set_record("r", "1");
    game.flush();
    // On POSIX, closing any descriptor of a file would drop the process's locks on it.
    CHECK(Game().try_start(stage.pack, stage.save) == OWS_ERROR_LOCKED);
    CHECK(Game().try_start(stage.pack, "", stage.save) == OWS_ERROR_LOCKED);
    CHECK(game.try_snapshot(stage.save) == OWS_ERROR_ARGUMENT);

    // A forked child inherits SQLite's notes of its parent's locks, so it asks the system.
    const pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) _exit(lockf(open(stage.save.c_str(), O_RDWR), F_TLOCK, 0) == 0 ? 1 : 0);
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    CHECK(status == 0);
}

#endif
