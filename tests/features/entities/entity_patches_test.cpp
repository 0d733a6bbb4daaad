// The host learns which of the entities that it has saved a patch has changed, and which have lost an asset.

#include "save/patched_game.hpp"

using namespace ows::test;

namespace {

constexpr Id first_cell{0, 0, 0, things_layer};

// Six crates in one cell, and a patch that changes 1 and 2, moves 3, removes 4, and leaves 5 and 6 alone.
struct Crates {
    Crates() {
        Build base, next{.is_patch = true};
        for (std::uint64_t id = 1; id <= 6; ++id) base.things.push_back({id, {static_cast<double>(id), 5, 0}, "v1"});
        next.things = base.things;
        next.things[0].bytes = "v2";
        next.things[1].type = "barrel";
        next.things[2].position = {25, 5, 0};
        next.things.erase(next.things.begin() + 3);
        base.write(pack);
        next.write(patch);
    }

    // Touches all but 6.
    static void play(PatchedGame &game) {
        game.place(1, {35, 35, 0});
        game.ok(game.try_destroy({2}));
        for (const std::uint64_t id : {3, 4, 5}) game.ok(game.try_edit({{id, {9, 9, 0}, "mine"}}));
    }

    TempDir dir;
    std::string pack = dir.path("w.ows"), patch = dir.path("patch.ows"), save = new_save(dir);
    Told changed{{1, first_cell}, {2, first_cell}, {3, first_cell}, {4, first_cell}};
};

} // namespace

TEST_CASE("after a patch the host is told of just the saved entities that it changed, until each is settled") {
    const Crates crates;
    {
        PatchedGame game(crates.pack, crates.save);
        game.look();
        Crates::play(game);
    }
    CHECK(PatchedGame(crates.pack, crates.save).take_told().empty());
    {
        PatchedGame game(crates.pack, crates.save, {crates.patch});
        CHECK(game.take_told() == crates.changed);
        game.look();
        CHECK(game.find(1).value().bytes == "v1");
        CHECK_FALSE(game.find(2));
        CHECK(game.find(4).value().bytes == "mine");
        // Neither writes it whole.
        game.place(1, {45, 45, 0});
        game.put_data(3, "still mine");
    }
    run_save_task(OWS_SAVE_TASK_COMPACT, crates.save);
    {
        PatchedGame game(crates.pack, crates.save, {crates.patch});
        CHECK(game.take_told() == crates.changed);
        game.look();
        game.ok(game.try_edit({{1, {45, 45, 0}, "merged"}}));
        game.ok(game.try_apply({{OWS_ENTITY_DESTROY, {2}}}));
        game.revert_entity(3);
        game.settle();
        CHECK(game.find(3).value().position == Point{25, 5, 0});
    }
    CHECK(PatchedGame(crates.pack, crates.save, {crates.patch}).take_told() == Told{{4, first_cell}});
    const std::string repaired = crates.dir.path("repaired.save");
    run_save_task(OWS_SAVE_TASK_REPAIR, crates.save, repaired);
    CHECK(PatchedGame(crates.pack, repaired, {crates.patch}).take_told() == Told{{4, first_cell}});
    // Those that were settled now lie over the patch.
    CHECK(PatchedGame(crates.pack, crates.save).take_told() == Told{{1, first_cell}, {2, first_cell}});
}

TEST_CASE("a mount tells of the played entities that it changes, and so does the next opening") {
    const Crates crates;
    {
        PatchedGame game(crates.pack, crates.save);
        SUBCASE("with every commit") {}
        SUBCASE("where positions are saved seldom") {
            auto layer = sized<ows_entity_layer_desc>();
            layer.name = "things";
            layer.cell_size[0] = layer.cell_size[1] = 10;
            layer.position_interval_s = 100;
            game.ok(ows_entity_layer_add(game.world, &layer, nullptr, &game.error));
        }
        game.look();
        Crates::play(game);
        game.mount(crates.patch);
        CHECK(game.take_told() == crates.changed);
        CHECK(game.find(3).value().bytes == "mine");
    }
    CHECK(PatchedGame(crates.pack, crates.save, {crates.patch}).take_told() == crates.changed);
    CHECK(PatchedGame(crates.pack, crates.save).take_told().empty());
}

TEST_CASE("a mount tells of an entity whichever of its frames commits or changes that") {
    for (int frames = 0; frames < 12; ++frames) {
        for (const bool plays_first : {true, false}) {
            CAPTURE(frames);
            CAPTURE(plays_first);
            const Crates crates;
            Told expected = crates.changed;
            {
                PatchedGame game(crates.pack, crates.save);
                game.look();
                if (plays_first) Crates::play(game);
                game.begin_mount(crates.patch);
                for (int frame = 0; frame < frames; ++frame) game.frame(0);
                if (!plays_first && game.find(1).value().bytes == "v2") expected.clear();
                if (!plays_first && !expected.empty()) Crates::play(game);
                game.flush();
                game.await_change();
                CHECK(game.take_told() == expected);
            }
            CHECK(PatchedGame(crates.pack, crates.save, {crates.patch}).take_told() == expected);
        }
    }
}

TEST_CASE("nothing is told of an entity that is reverted, or that was destroyed unseen") {
    const Crates crates;
    {
        PatchedGame game(crates.pack, crates.save);
        game.ok(game.try_apply({{OWS_ENTITY_DESTROY, {1}}}));
        game.look();
        game.ok(game.try_destroy({2}));
        game.flush();
        game.revert_entity(2);
        game.mount(crates.patch);
        CHECK(game.take_told().empty());
        CHECK(game.find(2).value().type == "barrel");
    }
    CHECK(PatchedGame(crates.pack, crates.save, {crates.patch}).take_told().empty());
}

TEST_CASE("an entity whose asset is gone says so, and keeps the name through an edit") {
    const TempDir dir;
    const std::string save = new_save(dir);
    const Thing chest{.id = 1, .position = {5, 5, 0}, .assets = {"chest", "lid"}};
    const std::string whole = Build{.things = {chest}, .assets = {"chest", "lid"}}.write(dir.path("whole.ows"));
    const std::string lidless = Build{.assets = {"chest", "key"}}.write(dir.path("lidless.ows"));
    {
        PatchedGame game(whole, save);
        game.look();
        game.place(1, {6, 6, 0});
        CHECK(game.find(1).value().flags == 0);
    }
    std::vector<std::string> expected = chest.assets;
    {
        PatchedGame game(lidless, save);
        CHECK(game.locate(1).value().flags == OWS_ENTITY_MISSING_ASSETS);
        game.look();
        Thing seen = game.appeared.at(1);
        CHECK(seen.flags == OWS_ENTITY_MISSING_ASSETS);
        CHECK(seen.assets == std::vector<std::string>{"chest"});
        seen.bytes = "opened";
        SUBCASE("that gives back the list") {}
        SUBCASE("unless that gives another list") { expected = seen.assets = {"key"}; }
        game.ok(game.try_edit({seen}));
        CHECK((game.locate(1).value().flags == OWS_ENTITY_MISSING_ASSETS) == (expected == chest.assets));
    }
    const std::string all = Build{.assets = {"chest", "key", "lid"}}.write(dir.path("all.ows"));
    const Thing found = PatchedGame(all, save).locate(1).value();
    CHECK(found.assets == expected);
    CHECK(found.bytes == "opened");
    CHECK(found.flags == 0);
}
