// A load always sees the newest accepted write.

#include "save/faulty_disk.hpp"
#include "save/game.hpp"

using namespace ows::test;

TEST_CASE("a second edit survives when only the first one's write has finished") {
    const Stage stage;
    const Id id{0, 0};
    {
        Game game;
        game.desc.commit_interval_s = OWS_NONE;
        game.start(stage.pack, stage.save);
        const ows_observer player = game.add({5, 5, 0}, 1);
        game.settle();
        const auto go_without_jobs = [&](double x) {
            game.teleport(player, {x, 5, 0});
            for (int frames = 0; frames < 3; ++frames) game.update();
        };
        game.write(id, "first");
        go_without_jobs(500);
        CHECK(game.delivered().empty());
        go_without_jobs(5);
        CHECK(game.read(id) == "first");
        game.write(id, "second");
        go_without_jobs(500);

        while (game.stats().commits == 0) {
            game.run_jobs(1);
            game.update();
        }
        CHECK(game.stats().unsaved_bytes > 0);
        game.teleport(player, {5, 5, 0});
        game.on_game_event = [&](const ows_event &event) {
            if (event.kind == OWS_EVENT_LOAD) CHECK(game.shown.at(id).bytes == "second");
        };
        game.settle();
        CHECK(game.delivered() == Chunks{{id, "second"}});
    }
    CHECK(Game(stage).read(id) == "second");
}

TEST_CASE("an edit made in any state of a chunk's life is there after closing") {
    std::set<std::uint32_t> states;
    for (int step = 0; step < 24; ++step) {
        CAPTURE(step);
        const Stage stage;
        const Id id{0, 0};
        {
            Game game;
            game.polls = true;
            game.desc.hysteresis_s = 1;
            game.start(stage.pack, stage.save);
            const ows_observer player = game.add({5, 5, 0}, 1);
            for (int at = 0; at < step; ++at) {
                if (at == 12) game.move(player, {25, 5, 0});
                game.time_s = game.time_s + 0.6;
                if (at % 3 == 0) game.ok(ows_world_update(game.world, game.time_s, &game.error));
                if (at % 3 == 1) game.drain();
                if (at % 3 == 2) game.run_jobs();
            }
            states.insert(game.info(id).state);
            game.write(id, "edit");
        }
        CHECK(Game(stage).read(id) == "edit");
    }
    for (const std::uint32_t state : {OWS_CHUNK_UNWANTED, OWS_CHUNK_LOCATING, OWS_CHUNK_LOADING, OWS_CHUNK_UNDELIVERED,
                                      OWS_CHUNK_RESIDENT, OWS_CHUNK_LINGERING, OWS_CHUNK_EVICTING, OWS_CHUNK_CACHED}) {
        CHECK_MESSAGE(states.contains(state), state);
    }
}

TEST_CASE("what an evict callback writes is saved, at close too") {
    const Stage stage;
    Chunks expected = stage.ground;
    {
        Game game(stage);
        game.on_game_event = [&](const ows_event &event) {
            if (event.kind != OWS_EVENT_EVICT) return;
            const Id id = Id::of(event.key);
            game.write(id, expected[id] += " left");
        };
        const ows_observer player = game.add({10, 10, 0}, 1);
        for (const double x : {10, 30, 10}) {
            game.move(player, {x, 10, 0});
            game.settle();
            for (const auto &[id, bytes] : game.delivered()) CHECK(bytes == expected[id]);
        }
        game.close();
    }
    CHECK(expected[{0, 0}].ends_with(" left left"));
    CHECK(Game(stage).read_all() == expected);
}

TEST_CASE("edits at the same coordinates of each space, layer and level come back in their own places") {
    const TempDir dir;
    const std::string save = new_save(dir);
    const auto each_place = [](Game &game, const auto &visit) {
        for (const char *space_name : {"main", "cave", "attic"}) {
            for (const char *layer_name : {"ground", "water"}) {
                std::uint32_t space = 0;
                std::uint32_t layer = 0;
                game.ok(ows_space_add(game.world, space_name, &space, &game.error));
                game.ok(ows_layer_find(game.world, layer_name, &layer, &game.error));
                for (const int lod : {0, 1, 15}) {
                    visit(Id{-1, 2, 0, static_cast<int>(layer), static_cast<int>(space), lod},
                          std::string(space_name) + layer_name + std::to_string(lod));
                }
            }
        }
    };
    Packer(dir.path("a.ows")).layer("ground", {10, 10, 0}).layer("water", {10, 10, 0}).space("cave").finish();
    Packer(dir.path("b.ows")).layer("water", {10, 10, 0}).layer("ground", {10, 10, 0}).space("attic").finish();
    {
        Game game;
        game.start(dir.path("a.ows"), save);
        each_place(game, [&](const Id &id, const std::string &bytes) { game.write(id, bytes); });
    }
    // This pack numbers them the other way round.
    Game game;
    game.start(dir.path("b.ows"), save);
    each_place(game, [&](const Id &id, const std::string &bytes) {
        CHECK(game.read(id) == bytes);
        if (id.lod != 0) return;
        const ows_observer player = game.add({-5, 25, 0}, 1);
        game.teleport(player, {-5, 25, 0}, static_cast<std::uint32_t>(id.space));
        game.settle();
        CHECK(game.delivered()[id] == bytes);
        game.remove(player);
    });
}

TEST_CASE("a tour that edits nothing writes nothing" * only_on_files()) {
    const Stage stage(8, {{1, {5, 5, 0}, "rock"}, {2, {45, 45, 0}, "tree"}});
    {
        Game game(stage);
        game.write({1, 1}, "edit");
        game.spawn({0, {25, 25, 0}, "crate"});
        game.set_record("player", "here");
    }
    const std::string before = file_bytes(stage.save);
    FaultyDisk disk;
    disk.full = "";
    Game game(stage);
    const ows_observer player = game.add({0, 0, 0}, 15);
    for (int step = 0; step < 90; ++step) {
        game.move(player, {step * 1.0, step * 1.0, 0});
        game.frame(0.5);
    }
    game.flush();
    CHECK(game.gone.size() == 3);
    CHECK(game.stats().commits == 0);
    game.close();
    CHECK(file_bytes(stage.save) == before);
    CHECK(stage.names() == std::set<std::string>{"game.save", "w.ows"});
}

TEST_CASE("writing, creating, deleting and reverting reach a window as changes, loads and evicts") {
    const Stage stage(2);
    Game game;
    game.use_prepare();
    SUBCASE("with a save") { game.start(stage.pack, stage.save); }
    SUBCASE("without one") { game.start(stage.pack, ""); }
    game.add({15, 15, 0}, 10);
    game.settle();
    game.seen.clear();
    game.ok(game.try_write({{OWS_WRITE_CHUNK, {0, 0}, "old"},
                            {OWS_WRITE_CHUNK, {0, 0}, "new"},
                            {OWS_WRITE_CHUNK, {2, 2}, ""},
                            {OWS_WRITE_DELETE_CHUNK, {1, 1}}}));
    game.settle();
    Chunks expected = stage.ground;
    expected[{0, 0}] = "new";
    expected[{2, 2}] = "";
    expected.erase({1, 1});
    CHECK(game.delivered() == expected);
    CHECK(game.read_all() == expected);
    for (const std::uint32_t kind : {OWS_EVENT_CHANGE, OWS_EVENT_LOAD, OWS_EVENT_EVICT}) CHECK(game.count(kind) == 1);

    game.frame(10);
    game.frame(10);
    game.invalidate({0, 0}, {9, 9});
    game.settle();
    CHECK(game.delivered() == expected);
    for (const Id &id : {Id{0, 0}, Id{2, 2}, Id{1, 1}, Id{1, 0}}) game.revert(id);
    game.settle();
    CHECK(game.delivered() == stage.ground);
    CHECK(game.read_all() == stage.ground);
}

TEST_CASE("a source is not asked for a chunk that was saved or deleted, until that is reverted") {
    const TempDir dir;
    const std::string save = new_save(dir);
    for (const bool first : {true, false}) {
        Game game;
        game.start("", save);
        game.add_source("ground", {10, 10, 0});
        if (first) game.erase({0, 0});
        if (first) game.write({1, 0}, std::string(500, 'x')); // Larger than the source's largest.
        game.add({10, 5, 0}, 1);
        game.settle();
        CHECK(game.asked.empty());
        CHECK(game.delivered() == Chunks{{{1, 0}, std::string(500, 'x')}});
        CHECK(game.info({0, 0}).state == OWS_CHUNK_ABSENT);
        if (first) continue;
        game.revert({0, 0});
        game.settle();
        CHECK(game.delivered()[{0, 0}] == bytes_for({0, 0}, 100));
    }
}

TEST_CASE("a write wins over a source's answer that was on its way") {
    Game game;
    game.holds = true;
    game.open_source();
    game.add({5, 5, 0}, 1);
    game.settle();
    REQUIRE(game.held.size() == 1);
    game.write({0, 0}, "edit");
    game.answer_all();
    game.settle();
    CHECK(game.delivered() == Chunks{{{0, 0}, "edit"}});
}

TEST_CASE("records are read back at once and after reopening, whatever their names and bytes") {
    const Stage stage;
    const std::map<std::string, std::string> records = {{"player", std::string("a\0b", 3)},
                                                        {"Player", ""},
                                                        {"'); DROP TABLE records; --", "x"},
                                                        {"1e3", "n"},
                                                        {"1000", "m"}};
    for (const bool first : {true, false}) {
        Game game(stage);
        if (first) {
            for (const auto &[name, bytes] : records) game.set_record(name, bytes);
            game.set_record("gone", "soon");
            game.flush();
            game.ok(game.try_write({{OWS_WRITE_DELETE_RECORD, {}, "", "gone"}}));
        }
        for (const auto &[name, bytes] : records) CHECK(game.record(name) == bytes);
        CHECK_FALSE(game.record("gone"));
    }
}

TEST_CASE("a change is committed once the interval has passed, together with those that followed it") {
    const Stage stage;
    Game game;
    game.desc.commit_interval_s = 5;
    game.start(stage.pack, stage.save);
    for (int frame = 0; frame < 4; ++frame) {
        game.write({frame, 0}, "edit");
        game.frame(1);
    }
    CHECK(game.stats().commits == 0);
    for (int frame = 0; frame < 4; ++frame) game.frame(1);
    CHECK(game.stats().commits == 1);
    CHECK(game.stats().unsaved_bytes == 0);
    game.write({9, 9}, "lost");
    game.abandon();
    Game reopened(stage);
    CHECK(reopened.read({3, 0}) == "edit");
    CHECK_FALSE(reopened.read({9, 9}));
}

TEST_CASE("while the game's clock is paused, the steady clock paces commits and their retries" * only_on_files()) {
    const Stage stage;
    FaultyDisk disk;
    Game game;
    game.desc.commit_interval_s = 5;
    game.start(stage.pack, stage.save);
    const auto pause_for = [&](int seconds) {
        for (int second = 0; second < seconds; ++second) {
            game.time_s = game.time_s + 1;
            game.ok(ows_world_update(game.world, 7, &game.error));
            game.run_jobs();
        }
    };
    pause_for(20);
    game.write({0, 0}, "edit");
    pause_for(4);
    CHECK(game.stats().commits == 0);
    pause_for(2);
    CHECK(game.stats().commits == 1);

    disk.full = "game.save";
    game.write({1, 0}, "retried");
    pause_for(10);
    CHECK(game.saved == decltype(game.saved){{0, OWS_ERROR_UNAVAILABLE}});
    disk.full.reset();
    pause_for(10);
    CHECK(game.stats().commits == 2);
    game.abandon();
    CHECK(Game(stage).read({1, 0}) == "retried");
}

TEST_CASE("a flush that does not wait reports its ticket once its frame is durable") {
    const Stage stage;
    Game game;
    SUBCASE("called back") {}
    SUBCASE("polled") { game.polls = true; }
    game.start(stage.pack, stage.save);
    std::array<std::uint64_t, 3> tickets{};
    for (std::size_t at = 0; at < tickets.size(); ++at) {
        if (at > 0) game.set_record("r", std::to_string(at));
        CHECK(ows_world_flush(game.world, 0, &tickets[at], &game.error) == OWS_STARTED);
        game.update();
    }
    CHECK(game.saved.size() <= 1);
    game.settle();
    CHECK(game.saved == decltype(game.saved){{tickets[0], OWS_OK}, {tickets[1], OWS_OK}, {tickets[2], OWS_OK}});
    CHECK(std::set<std::uint64_t>{0, tickets[0], tickets[1], tickets[2]}.size() == 4);
    game.abandon();
    CHECK(Game(stage).record("r") == "2");
}

TEST_CASE("a callback can write, but not flush or take a snapshot") {
    const Stage stage;
    Game game(stage);
    game.on_game_event = [&](const ows_event &) {
        CHECK(game.try_flush() == OWS_ERROR_STATE);
        CHECK(game.try_snapshot(stage.dir.path("slot")) == OWS_ERROR_STATE);
        game.set_record("r", "called");
    };
    game.add({5, 5, 0}, 1);
    game.settle();
    CHECK(game.record("r") == "called");
}
