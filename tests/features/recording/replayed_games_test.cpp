// A recorded game, replayed with no options on its own device, is the game again.

#include "features/recording/games.hpp"
#include "replay/playback.hpp"
#include "replay/tuning/tune.hpp"
#include "support/temp_dir.hpp"
#include "world/open_world/game.hpp"

#include <iostream>

namespace ows::test {
namespace {

using PlayGame = std::function<Played(const Session &)>;

class Silence final : public tools::Feedback {
public:
    void warn(const std::string &message) override { FAIL(message); }
    void progress(std::string_view, std::uint64_t, std::uint64_t) override {}
};

// What the command line does with a world, a recording and a device.
struct Recorded {
    Recorded(const std::string &pack, const Session &session)
        : world(tools::WorldFiles{pack}),
          play(tools::cast_paths({tools::read_path(session.recording, {}, silence)}, "", world, {}, silence)) {
        options.files.path = pack;
        options.device = tools::parse_device(session.device);
    }

    Silence silence;
    tools::World world;
    tools::Play play;
    tools::ReplayOptions options;
};

void check_within_a_hundredth(std::uint64_t replayed, std::uint64_t played) {
    CHECK(100 * (std::max(replayed, played) - std::min(replayed, played)) <= played);
}

void check_replay(const char *name, const std::string &pack, const PlayGame &play, Session session) {
    const TempDir folder;
    session.recording = folder.path("game.csv");
    const Played played = play(session);
    Recorded recorded(pack, session);
    const tools::ReplayResult replayed = tools::Replayer(recorded.world, recorded.play, recorded.options)
                                             .replay(recorded.options, recorded.silence)
                                             .result;
    std::cout << name << ": " << played.loads << " loads and " << played.late_frames << " late frames; replayed, "
              << replayed.stats.loads << " and " << replayed.late_frames << "\n";
    CHECK(played.late_frames >= 5);
    check_within_a_hundredth(replayed.stats.loads, played.loads);
    check_within_a_hundredth(replayed.late_frames, played.late_frames);
}

// The game is on time with a twentieth more than tune's budget, and late with a twentieth less.
void check_tuning(const char *name, const std::string &pack, const PlayGame &play, Session session) {
    const TempDir folder;
    session.recording = folder.path("game.csv");
    REQUIRE(play(session).late_frames == 0);
    Recorded recorded(pack, session);
    tools::Replayer replayer(recorded.world, recorded.play, recorded.options);
    const std::uint64_t least = tools::least_budget(replayer, recorded.options, recorded.silence).value_or(0);
    const Played over = play({session.device, least + (least / 20), "", false, session.pace});
    const Played under = play({session.device, least - (least / 20), "", false, session.pace});
    std::cout << name << ": tune gives " << least << " bytes; " << over.late_frames << " late frames with 5% more, "
              << under.late_frames << " with 5% less\n";
    CHECK(over.late_frames == 0);
    CHECK(under.late_frames > 0);
}

// The objects are switched off, and on again.
Played play_open_world(const open_world::Land &land, const Session &session) {
    const TempDir folder;
    const auto place = [&](double time_s) {
        const double gone = 40 * session.pace * (time_s < 3 ? time_s * time_s / 6 : time_s - 1.5);
        return Point{(land.side_m / 2) + (400 * std::sin(gone / 400)), 0,
                     (land.side_m / 2) + (300 * std::sin(gone / 200))};
    };
    open_world::Game game(land, folder.path("game.save"), place(0), session.budget_bytes, session.recording);
    game.load();
    Played played;
    for (int frame = 1; frame <= 600; ++frame) {
        const ows_layer_state state{open_world::objects, frame == 200 ? OWS_LAYER_OFF : OWS_LAYER_ON};
        if (frame == 200 || frame == 400)
            REQUIRE(ows_layer_switch(game.world(), &state, 1, nullptr, nullptr) == OWS_STARTED);
        game.frame(place(frame / 60.0));
        played.late_frames += game.is_late() ? 1 : 0;
    }
    played.loads =
        static_cast<std::uint64_t>(std::ranges::count(game.events, std::uint32_t{OWS_EVENT_LOAD}, &ows_event::kind));
    return played;
}

} // namespace

TEST_CASE("a 3D game replays as it was played, and tune finds its budget") {
    const TempDir folder;
    const open_world::Land land(folder.path("land.ows"), 1536);
    const PlayGame play = [&](const Session &session) { return play_open_world(land, session); };
    check_replay("3D", land.path, play, {"hdd", 512 << 20, "", false, 12});
    check_tuning("3D", land.path, play, {"hdd", 512 << 20});
}

TEST_CASE("a server replays as it was played, and tune finds its budget") {
    const TempDir folder;
    const std::string pack = folder.path("server.ows");
    write_server_pack(pack);
    const PlayGame play = [&](const Session &session) { return play_server(pack, session, true); };
    check_replay("Server", pack, play, {"hdd", 64 << 20, "", false, 1.5});
    // What play has changed is not replayed, which shows once the device is far behind.
    check_replay("Overloaded server", pack, [&](const Session &session) { return play_server(pack, session, false); },
                 {"hdd,latency=20ms", 64 << 20, "", false, 6});
    check_tuning("Server", pack, play, {"sata", 64 << 20});
}

TEST_CASE("an endless generated world replays as it was played, and tune finds its budget") {
    check_replay("Endless", "", play_endless, {"nvme", 64 << 20, "", false, 5});
    check_tuning("Endless", "", play_endless, {"nvme", 64 << 20});
}

TEST_CASE("a trace has the game's own loads and late frames") {
    const TempDir folder;
    const Session session{"nvme", 64 << 20, folder.path("game.trace"), true, 5};
    const Played played = play_endless(session);
    Silence silence;
    const tools::Playback trace(session.recording, silence);
    const tools::ReplayResult result = trace.play({}, silence);
    CHECK(trace.scene().observers == std::vector<std::string>{"camera"});
    CHECK(result.stats.loads == played.loads);
    CHECK(result.late_frames == played.late_frames);
}

} // namespace ows::test
