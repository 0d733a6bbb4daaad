// An entity that has only its bytes saved follows the packs in all else.

#include "save/faulty_disk.hpp"
#include "save/patched_game.hpp"

#include <owstream/generators.h>

using namespace ows::test;

namespace {

struct Chests {
    Chests() { Build{.things = {chest, other}, .assets = {"oak"}}.write(pack); }

    // A patch after which the chest is as given, or gone.
    [[nodiscard]] std::string patch(const std::optional<Thing> &next, const char *name = "patch.ows") const {
        Build build{.things = {other}, .assets = {"iron"}, .is_patch = true};
        if (next) build.things.push_back(*next);
        return build.write(dir.path(name));
    }
    void open_the_chest() const {
        PatchedGame game(pack, save);
        game.look();
        game.put_data(1, "opened");
    }

    TempDir dir;
    std::string pack = dir.path("w.ows"), save = new_save(dir);
    Thing chest{1, {5, 5, 0}, "shut", "chest", {"oak"}}, other{2, {6, 6, 0}, "other"};
};

Thing opened(Thing chest) {
    chest.bytes = "opened";
    return chest;
}

// What patches may make of the chest.
std::vector<Thing> patched_chests() {
    return {{1, {7, 7, 0}, "v2", "safe", {"iron"}, {-1, -1, 0, 1, 1, 0}},
            {1, {35, 5, 0}, "v2", "safe", {"iron"}, {}, {3, 0, 0, things_layer}},
            {1, {5, 5, 0}, "v2", "chest", {}, {}, {0, 0, 0, 2}}};
}

} // namespace

TEST_CASE("an entity keeps its saved bytes and follows a patch in all else") {
    const Chests chests;
    chests.open_the_chest();
    CHECK(PatchedGame(chests.pack, chests.save).locate(1) == opened(chests.chest));
    for (const Thing &next : patched_chests()) {
        PatchedGame game(chests.pack, chests.save, {chests.patch(next)});
        if (next.cell.layer == things_layer) CHECK(game.all_things() == Things{{1, opened(next)}, {2, chests.other}});
        game.look();
        CHECK(game.active_things() == Things{{1, opened(next)}, {2, chests.other}});
        CHECK(game.take_told().empty());
    }
    {
        PatchedGame game(chests.pack, chests.save, {chests.patch(std::nullopt)});
        game.look();
        CHECK(game.active_things() == Things{{2, chests.other}});
        CHECK_FALSE(game.locate(1));
        game.place(2, {7, 7, 0});
    }
    CHECK(PatchedGame(chests.pack, chests.save).all_things().at(1) == opened(chests.chest));
}

TEST_CASE("an entity keeps its bytes through a mount, whether they are committed or not, and loaded or not") {
    for (const Thing &next : patched_chests()) {
        for (const int way : {0, 1, 2, 3}) {
            CAPTURE(next);
            CAPTURE(way);
            const bool commits = (way & 1) != 0, leaves = (way & 2) != 0;
            const Chests chests;
            PatchedGame game(chests.pack, chests.save);
            const ows_observer player = game.look();
            game.put_data(1, "opened");
            if (commits) game.flush();
            if (leaves) game.move(player, {500, 500, 0});
            game.settle();
            CHECK(game.locate(1) == opened(chests.chest));
            game.mount(chests.patch(next));
            game.move(player, {40, 40, 0});
            game.settle();
            const Things expected{{1, opened(next)}, {2, chests.other}};
            CHECK(game.active_things() == expected);
            CHECK(game.appeared == expected);
            CHECK(game.take_told().empty());

            game.flush();
            for (const double place : {500, 40}) {
                game.move(player, {place, place, 0});
                game.settle();
            }
            CHECK(game.active_things() == expected);
        }
    }
}

TEST_CASE("a mount that removes an entity leaves its bytes for the one that brings it back") {
    const Chests chests;
    PatchedGame game(chests.pack, chests.save);
    game.look();
    game.put_data(1, "opened");
    SUBCASE("before a commit") {}
    SUBCASE("after one") { game.flush(); }
    game.mount(chests.patch(std::nullopt));
    CHECK_FALSE(game.find(1));
    const Thing next = patched_chests()[1];
    game.mount(chests.patch(next, "second.ows"));
    CHECK(game.find(1) == opened(next));
}

TEST_CASE("a mount that changes only the packs' bytes of such an entity gives no event for it") {
    const Chests chests;
    chests.open_the_chest();
    PatchedGame game(chests.pack, chests.save);
    game.look();
    Thing next = chests.chest;
    next.bytes = "locked";
    game.mount(Build{.things = {next, chests.other}, .assets = {"oak"}, .is_patch = true}.write(chests.dir.path("p")));
    CHECK(game.gone.empty());
    CHECK(game.find(1) == opened(chests.chest));
}

TEST_CASE("a move or an edit makes it an ordinary saved entity, whose bytes are then simply replaced") {
    const Chests chests;
    chests.open_the_chest();
    Thing expected = opened(chests.chest);
    expected.position = {8, 8, 0};
    std::uint64_t spawned = 0;
    {
        PatchedGame game(chests.pack, chests.save);
        game.look();
        SUBCASE("moved") { game.place(1, expected.position); }
        SUBCASE("edited") { game.ok(game.try_edit({expected})); }
        CHECK(game.find(1) == expected);
        game.put_data(1, expected.bytes = "emptied");
        spawned = game.spawn({0, {15, 15, 0}, "new", "coin"});
        game.put_data(spawned, "spent");
    }
    PatchedGame game(chests.pack, chests.save, {chests.patch(patched_chests()[1])});
    game.look();
    CHECK(game.find(1) == expected);
    CHECK(game.find(spawned).value().bytes == "spent");
    CHECK(game.find(spawned).value().type == "coin");
    CHECK(game.take_told() == Told{{1, chests.chest.cell}});
}

TEST_CASE("a revert forgets the saved bytes") {
    const Chests chests;
    chests.open_the_chest();
    {
        PatchedGame game(chests.pack, chests.save);
        const ows_key cell = chests.chest.cell.key();
        SUBCASE("of an active entity") {
            game.look();
            game.revert_entity(1);
        }
        SUBCASE("of its cell") {
            game.ok(ows_entity_revert_cell(game.world, &cell, &game.error));
            game.look();
        }
        game.settle();
        CHECK(game.find(1) == chests.chest);
    }
    CHECK(run_save_task(OWS_SAVE_TASK_VERIFY, chests.save).entities == 0);
}

TEST_CASE("bytes for an entity that is not active refuse their whole batch") {
    const Chests chests;
    PatchedGame game(chests.pack, chests.save);
    const Thing bytes{1, {}, "opened"};
    CHECK(game.try_apply({{OWS_ENTITY_PUT_DATA, bytes}}) == OWS_ERROR_ABSENT);
    game.look();
    CHECK(game.try_apply({{OWS_ENTITY_DESTROY, {1}}, {OWS_ENTITY_PUT_DATA, bytes}}) == OWS_ERROR_ABSENT);
    CHECK(game.find(1) == chests.chest);
    game.ok(game.try_apply({{OWS_ENTITY_PUT, {9, {1, 1, 0}}}, {OWS_ENTITY_PUT_DATA, {9, {}, "late"}}}));
    CHECK(game.locate(9).value().bytes == "late");
    game.put_data(1, "");
    game.close();
    game.start(chests.pack, chests.save);
    CHECK(game.locate(1).value().bytes.empty());
}

TEST_CASE("saved bytes outlast a failed commit, a crash, a snapshot and the tasks" * only_on_files()) {
    const Chests chests;
    const std::string slot = chests.dir.path("slot"), repaired = chests.dir.path("repaired");
    {
        FaultyDisk disk;
        PatchedGame game(chests.pack, chests.save);
        game.look();
        game.put_data(1, "ajar");
        disk.full = "game.save";
        CHECK(game.try_flush() != OWS_OK);
        game.put_data(1, "opened");
        CHECK(game.try_flush() != OWS_OK);
        game.snapshot(slot);
        disk.full.reset();
        game.flush();
        game.put_data(1, "lost");
        game.abandon();
    }
    const Thing next = patched_chests()[1];
    const std::string patch = chests.patch(next);
    const auto chest_in = [&](const std::string &save) {
        return PatchedGame(chests.pack, save, {patch}).all_things().at(1);
    };
    CHECK(chest_in(chests.save) == opened(next));
    CHECK(chest_in(slot) == opened(next));
    run_save_task(OWS_SAVE_TASK_VERIFY, chests.save);
    run_save_task(OWS_SAVE_TASK_COMPACT, chests.save);
    run_save_task(OWS_SAVE_TASK_REPAIR, chests.save, repaired);
    CHECK(chest_in(repaired) == opened(next));
    CHECK(run_save_task(OWS_SAVE_TASK_REVERT, chests.save).changed_entities == 1);
    CHECK(chest_in(chests.save) == next);
    run_save_task(OWS_SAVE_TASK_RESTORE, chests.save, slot);
    CHECK(chest_in(chests.save) == opened(next));
}

TEST_CASE("a quick-load brings back saved bytes over whatever came after") {
    const Chests chests;
    const std::string before = chests.dir.path("before"), slot = chests.dir.path("slot");
    const Thing next = patched_chests()[1];
    const std::string patch = chests.patch(next);
    {
        PatchedGame game(chests.pack, chests.save);
        const ows_observer player = game.look();
        game.snapshot(before);
        game.put_data(1, "opened");
        game.snapshot(slot);
        game.restore(slot);
        CHECK(game.gone.empty());
        SUBCASE("other bytes") { game.put_data(1, "emptied"); }
        SUBCASE("a move") { game.place(1, {55, 55, 0}); }
        SUBCASE("destruction") { game.ok(game.try_destroy({1})); }
        SUBCASE("a quick-load from before") {
            game.restore(before);
            CHECK(game.find(1) == chests.chest);
        }
        SUBCASE("a move that is saved and unloaded") {
            game.place(1, {55, 55, 0});
            game.move(player, {500, 500, 0});
            game.flush();
        }
        game.settle();
        game.restore(slot);
        game.move(player, {40, 40, 0});
        game.settle();
        CHECK(game.appeared == Things{{1, opened(chests.chest)}, {2, chests.other}});
    }
    PatchedGame game(chests.pack, chests.save, {patch});
    CHECK(game.all_things().at(1) == opened(next));
    CHECK(game.take_told().empty());
}

TEST_CASE("damaged bytes cost only their own entity, wherever a patch has put it" * only_on_files()) {
    const Chests chests;
    chests.open_the_chest();
    std::string file = file_bytes(chests.save);
    file.at(file.find("opened")) = 'O';
    put_file(chests.save, file);
    PatchedGame game(chests.pack, chests.save, {chests.patch(patched_chests()[1])});
    game.look();
    CHECK(game.active_things() == Things{{2, chests.other}});
    CHECK(game.count(OWS_EVENT_SAVE_DAMAGED) == 1);
    game.revert_entity(1);
    game.settle();
    CHECK(game.find(1) == patched_chests()[1]);
}

TEST_CASE("a cell makes room for the bytes that a patch has brought to it") {
    const Chests chests;
    const std::string hoard(40000, 'g');
    {
        PatchedGame game(chests.pack, chests.save);
        game.look();
        game.put_data(1, hoard);
    }
    const std::string patch = chests.patch(Thing{1, {75, 75, 0}});
    PatchedGame game;
    game.desc.budget_bytes = 100000;
    game.desc.write_headroom_bytes = 1000;
    game.desc.hysteresis_s = 1000;
    game.start(chests.pack, chests.save, "", {patch});
    game.write({3, 3}, std::string(80000, 'x'));
    game.flush();
    const ows_observer player = game.add({35, 35, 0}, 1);
    game.settle();
    game.move(player, {75, 75, 0});
    game.settle();
    CHECK(game.find(1).value().bytes == hoard);
}

TEST_CASE("a generated entity keeps its bytes while its generator places it") {
    const TempDir dir;
    const std::string pack = Build{}.write(dir.path("w.ows"));
    for (double place : {3.0, 7.0}) {
        PatchedGame game(pack, dir.path("game.save"));
        auto generator = sized<ows_generator_desc>();
        generator.layer = things_layer;
        generator.user = &place;
        generator.generate = [](void *user, ows_scope *scope, const ows_key *cell, std::uint64_t) {
            ows_entity bush{};
            bush.cell = *cell;
            bush.position[0] = (cell->x * 10) + *static_cast<double *>(user);
            bush.position[1] = cell->y * 10;
            return ows_scope_spawn_entities(scope, &bush, 1, nullptr);
        };
        game.ok(ows_generator_add(game.world, &generator, &game.error));
        game.add({5, 5, 0}, 1);
        game.settle();
        REQUIRE(game.appeared.size() == 1);
        const Thing bush = game.appeared.begin()->second;
        CHECK(bush.position[0] == place);
        CHECK(bush.bytes == (place == 3 ? "" : "picked"));
        game.put_data(bush.id, "picked");
    }
}
