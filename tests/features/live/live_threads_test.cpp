// Mounts and restores on real workers, while play goes on.
#include "save/patched_game.hpp"

#include <thread>

namespace ows::test {
namespace {

// One entity in each cell of the diagonal.
Build build_with(const std::string &bytes, bool is_patch) {
    Build build;
    build.is_patch = is_patch;
    for (std::uint64_t id = 1; id <= 8; ++id) {
        const double at = (10.0 * static_cast<double>(id)) - 5;
        build.things.push_back({id, {at, at, 0}, bytes});
    }
    return build;
}

// Walks up and down, and writes a chunk in every frame, until the change has ended.
void play_through(PatchedGame &game, ows_observer walker) {
    for (int frame = 0; !game.outcome; ++frame) {
        game.move(walker, {frame % 80 * 1.0, 40, 0});
        game.write({frame % 8, 7, 0}, "played " + std::to_string(frame));
        game.update();
        std::this_thread::yield();
    }
    REQUIRE(game.outcome == OWS_OK);
}

} // namespace

TEST_CASE("mounts and restores take turns with loads and commits on the workers" * doctest::test_suite("threads")) {
    const TempDir folder;
    const std::string snapshot = folder.path("quick.save");
    PatchedGame game;
    game.desc.workers = 2;
    game.desc.commit_interval_s = OWS_NONE;
    game.start(build_with("base", false).write(folder.path("w.ows")), folder.path("game.save"));
    const ows_observer walker = game.add({0, 40, 0}, 15);
    game.ok(ows_observer_wait(game.world, game.add({15, 15, 0}, 15), 30, &game.error));
    game.put_data(1, "opened");
    game.write({0, 0, 0}, "kept");
    game.snapshot(snapshot);
    const Chunks chunks = game.read_all();

    for (int round = 0; round < 10; ++round) {
        const std::string bytes = "patch " + std::to_string(round);
        game.put_data(1, "closed");
        game.begin_mount(build_with(bytes, true).write(folder.path("patch.ows")));
        play_through(game, walker);
        CHECK(game.find(2).value_or(Thing{}).bytes == bytes);

        game.outcome.reset();
        REQUIRE(ows_world_restore(game.world, snapshot.c_str(), nullptr, &game.error) == OWS_STARTED);
        play_through(game, walker);
        CHECK(game.read_all() == chunks);
        CHECK(game.find(1).value_or(Thing{}).bytes == "opened");
    }
}

} // namespace ows::test
