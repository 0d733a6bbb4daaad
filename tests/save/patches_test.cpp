// A save outlives changes to the packs, and the host learns which of its chunks lie over them.

#include "save/game.hpp"

using namespace ows::test;

namespace {

Ids saved_over_changed(Game &game) {
    game.settle();
    Ids ids;
    for (const Host::Seen &event : game.seen) {
        if (event.kind == OWS_EVENT_SAVED_OVER_CHANGED) CHECK(ids.insert(event.id).second);
    }
    return ids;
}

} // namespace

TEST_CASE("after a patch the host is told of just the saved chunks whose content changed underneath") {
    const Stage stage;
    const std::string patch = stage.dir.path("patch.ows");
    Chunks edits;
    {
        Game game(stage);
        for (const Id &id : {Id{0, 0}, Id{1, 0}, Id{2, 0}, Id{3, 0}, Id{8, 8}, Id{9, 9}})
            game.write(id, edits[id] = "mine");
        game.erase({0, 1});
    }
    Packer(patch)
        .layer("ground", {10, 10, 0})
        .chunk({0, 0}, bytes_for({0, 0}, 100, 1))
        .chunk({1, 0}, stage.ground.at({1, 0}))
        .chunk({2, 0}, "", {}, OWS_PACK_CHUNK_DELETED)
        .chunk({8, 8}, "new land")
        .chunk({0, 1}, "under a tombstone")
        .chunk({3, 3}, "never saved")
        .finish();
    {
        Game game;
        game.start(stage.pack, stage.save, "", {patch});
        CHECK(saved_over_changed(game) == Ids{{0, 0}, {2, 0}, {8, 8}, {0, 1}});
        for (const auto &[id, bytes] : edits) CHECK(game.read(id) == bytes);
        CHECK(game.read({3, 3}) == "never saved");
        CHECK_FALSE(game.read({0, 1}));
        game.write({0, 0}, "merged");
        game.revert({8, 8});
        CHECK(game.read({8, 8}) == "new land");
    }
    // Writing or reverting a chunk settles it.
    Game game;
    game.start(stage.pack, stage.save, "", {patch});
    CHECK(saved_over_changed(game) == Ids{{2, 0}, {0, 1}});
}

TEST_CASE("packing the same content another way changes nothing underneath") {
    const Stage stage;
    {
        Game game(stage);
        for (const Id &id : square(2, 4)) game.write(id, "mine");
    }
    for (const std::uint32_t slice_cells : {0, 2}) {
        const std::string repacked = stage.dir.path("repacked" + std::to_string(slice_cells));
        Packer packer(repacked, 19, slice_cells);
        packer.layer("water", {10, 10, 0}).layer("ground", {10, 10, 0});
        for (const auto &[id, bytes] : stage.ground) packer.chunk({id.x, id.y, 0, 1}, id == Id{3, 3} ? "new" : bytes);
        packer.finish();
        Game game;
        game.start(repacked, stage.save);
        CHECK(saved_over_changed(game) == Ids{{3, 3, 0, 1}});
    }
}

TEST_CASE("a pack that is rewritten with one byte changed is noticed") {
    const TempDir dir;
    const std::string save = new_save(dir);
    for (const int version : {0, 1}) {
        Packer(dir.path("w.ows"), OWS_NONE)
            .layer("ground", {10, 10, 0})
            .chunk({0, 0}, bytes_for({}, 99, version))
            .finish();
        Game game;
        game.start(dir.path("w.ows"), save);
        CHECK(saved_over_changed(game).size() == static_cast<std::size_t>(version));
        game.write({0, 0}, "mine");
    }
}

TEST_CASE("a layer whose cell size has changed is refused by name") {
    const Stage stage;
    Game(stage).write({0, 0}, "mine");
    Packer(stage.pack).layer("ground", {20, 20, 0}).finish();
    Game game;
    CHECK(game.try_start(stage.pack, stage.save) == OWS_ERROR_MISMATCH);
    CHECK(game.says("\"ground\""));
    game.start("", stage.save);
    auto layer = sized<ows_layer_desc>();
    layer.name = "ground";
    layer.cell_size[0] = 7;
    CHECK(ows_layer_add(game.world, &layer, nullptr, &game.error) == OWS_ERROR_MISMATCH);
}

TEST_CASE("what was saved in a mod's layer and space outlasts a game without the mod") {
    const Stage stage;
    const std::string mod = stage.dir.path("mod.ows");
    Packer(mod).layer("pipes", {5, 5, 0}).space("moon").asset("rust", "red").finish();
    const Id in_mod{1, 1, 0, 2, 1};
    {
        Game game;
        game.start(stage.pack, stage.save, "", {mod});
        game.write(in_mod, "mine");
        game.ok(game.try_write({{OWS_WRITE_CHUNK, {0, 0}, "rusty", "", {"rust"}}}));
    }
    {
        Game game(stage);
        game.write({1, 1}, "plain");
        game.ok(ows_observer_wait(game.world, game.add({5, 5, 0}, 1), 30, &game.error));
        CHECK(game.delivered() == Chunks{{{0, 0}, "rusty"}});
    }
    Game game;
    game.start(stage.pack, stage.save, "", {mod});
    CHECK(game.read(in_mod) == "mine");
    game.add({5, 5, 0}, 1);
    game.settle();
    CHECK(game.assets == std::set<std::string>{"rust"});
}

TEST_CASE("a patch brings back no entity that was moved or destroyed, and still changes the others") {
    const Stage stage(4, {{1, {5, 5, 0}, "moved"}, {2, {6, 6, 0}, "destroyed"}, {3, {7, 7, 0}, "untouched"}});
    {
        Game game(stage);
        game.add({5, 5, 0}, 1);
        game.settle();
        game.place(1, {35, 35, 0});
        game.ok(game.try_destroy({2}));
    }
    const std::string patch = stage.dir.path("patch.ows");
    Packer packer(patch);
    packer.layer("ground", {10, 10, 0}).layer("things", {10, 10, 0}, "owstream.entities");
    pack_things(packer, {{1, {15, 5, 0}, "patched"}, {2, {25, 5, 0}, "patched"}, {3, {8, 8, 0}, "patched"}});
    packer.finish();

    Game game;
    game.start(stage.pack, stage.save, "", {patch});
    game.add({20, 20, 0}, 20);
    game.settle();
    const Things expected = {{1, {.id = 1, .position = {35, 35, 0}, .bytes = "moved", .cell = cell_at({35, 35, 0})}},
                             {3, {3, {8, 8, 0}, "patched"}}};
    CHECK(game.active_things() == expected);
    CHECK(game.all_things() == expected);
}

TEST_CASE("a chunk that is written again while its revert is being committed still knows what it lies over") {
    const Stage stage;
    {
        Game game(stage);
        game.write({0, 0}, "first");
        game.flush();
        game.revert({0, 0});
        CHECK(ows_world_flush(game.world, 0, nullptr, nullptr) == OWS_STARTED);
        game.write({0, 0}, "second");
        game.flush();
    }
    const std::string patch = stage.dir.path("patch.ows");
    Packer(patch).layer("ground", {10, 10, 0}).chunk({0, 0}, "patched").finish();
    Game game;
    game.start(stage.pack, stage.save, "", {patch});
    CHECK(saved_over_changed(game) == Ids{{0, 0}});
}
