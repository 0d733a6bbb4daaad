// A save outlives a change to the cells of its layers of entities.

#include "save/faulty_disk.hpp"
#include "save/patched_game.hpp"

#include <owstream/generators.h>

using namespace ows::test;

namespace {

// A played save, with cells of 10 by 10: 1 has moved, 2 is destroyed, 3 has its bytes saved, and one is spawned.
struct OldCells {
    OldCells() {
        Build{things}.write(pack);
        PatchedGame game(pack, save);
        game.look();
        game.place(1, {61, 33, 12});
        game.ok(game.try_destroy({2}));
        game.put_data(3, "opened");
        game.spawn({0, {44, 71, 0}, "tower", "", {}, {-30, -30, 0, 30, 30, 0}});
        game.write({1, 1}, "mine");
        played = without_cells(game.all_things());
    }

    static Things without_cells(Things all) {
        for (auto &entry : all) entry.second.cell = {};
        return all;
    }
    [[nodiscard]] std::string rebuilt(const Point &cell_size, std::uint32_t flags = 0) const {
        return Build{things, cell_size, flags}.write(dir.path("next.ows"));
    }

    TempDir dir;
    std::string pack = dir.path("w.ows"), save = new_save(dir);
    std::vector<Thing> things{{1, {1, 1, 0}, "a"}, {2, {19, 11, 0}, "b"}, {3, {28, 2, 0}, "c"}, {4, {2, 2, 0}, "d"}};
    Things played;
};

ows_status add_mod_layer(Game &game, double side) {
    auto layer = sized<ows_entity_layer_desc>();
    layer.name = "mod";
    layer.cell_size[0] = layer.cell_size[1] = side;
    return ows_entity_layer_add(game.world, &layer, nullptr, &game.error);
}

} // namespace

TEST_CASE("saved entities move into cells of another size or shape, and nothing else changes") {
    const OldCells old;
    for (const Point &size : {Point{4, 4, 0}, Point{40, 40, 0}, Point{8, 0, 8}, Point{10, 10, 0}}) {
        CAPTURE(size[0]);
        {
            PatchedGame game(old.rebuilt(size), old.save);
            CHECK(game.take_told().empty());
            const Things all = game.all_things();
            CHECK(OldCells::without_cells(all) == old.played);
            for (const auto &[id, thing] : all) CHECK(thing.cell == Build{{}, size}.cell_of(thing));
            CHECK(game.locate(3) == all.at(3));
            CHECK(game.read({1, 1}) == "mine");
            game.look();
            CHECK(game.active_things() == all);
        }
        CHECK(run_save_task(OWS_SAVE_TASK_VERIFY, old.save).entities == 4);
    }
}

TEST_CASE("a build that changes both the cells and an entity tells of that one, with its new cell") {
    OldCells old;
    old.things[1].bytes = "patched";
    CHECK(PatchedGame(old.rebuilt({4, 4, 0}), old.save).take_told() == Told{{2, {4, 2, 0, things_layer}}});
}

TEST_CASE("saved entities follow a layer that becomes, or ceases to be, by bounds") {
    const OldCells old;
    for (const std::uint32_t flags : {std::uint32_t{OWS_LAYER_BY_BOUNDS}, 0U}) {
        PatchedGame game(old.rebuilt({10, 10, 0}, flags), old.save);
        game.look();
        const Things all = game.active_things();
        CHECK(OldCells::without_cells(all) == old.played);
        CHECK((all.rbegin()->second.cell.lod > 0) == (flags != 0));
        CHECK(game.take_told().empty());
    }
}

TEST_CASE("an entity that has left the map stays on its edge in the new cells") {
    const OldCells old;
    {
        PatchedGame game(old.pack, old.save);
        game.look();
        game.place(1, {500, 33, 0});
    }
    PatchedGame game(old.rebuilt({20, 20, 0}), old.save);
    game.look();
    CHECK(game.find(1) == Thing{1, {500, 33, 0}, "a", "", {}, {}, {3, 1, 0, things_layer}, OWS_ENTITY_OFF_MAP});
}

TEST_CASE("a save with other cells is read right and left as it is") {
    const OldCells old;
    const std::string before = file_bytes(old.save), pack = old.rebuilt({4, 4, 0});
    {
        PatchedGame game;
        SUBCASE("by a read-only world") {
            game.desc.save_flags = OWS_SAVE_READ_ONLY;
            game.start(pack, old.save);
        }
        SUBCASE("as a snapshot to start from") { game.start(pack, old.dir.path("new.save"), old.save); }
        SUBCASE("as a snapshot for a world with no save") { game.start(pack, "", old.save); }
        SUBCASE("by a quick-load") {
            game.start(pack, old.dir.path("new.save"));
            game.look();
            game.restore(old.save);
        }
        CHECK(OldCells::without_cells(game.all_things()) == old.played);
        CHECK(game.locate(1).value().cell == Id{15, 8, 0, things_layer});
    }
    CHECK((file_bytes(old.save) == before));
}

TEST_CASE("moving the entities reports its progress, and a cancelled or failed one leaves the save as it was") {
    const OldCells old;
    const std::string pack = old.rebuilt({4, 4, 0});
    const std::uint64_t frame = run_save_task(OWS_SAVE_TASK_INFO, old.save).frame;
    {
        Game game;
        game.desc.on_progress = [](void *, std::uint64_t done, std::uint64_t total) { return done == total ? 1 : 0; };
        CHECK(game.try_start(pack, old.save) == OWS_ERROR_CANCELLED);
    }
    if (database_url() == nullptr) {
        FaultyDisk disk;
        disk.full = "game.save-wal";
        CHECK(Game().try_start(pack, old.save) != OWS_OK);
    }
    CHECK(run_save_task(OWS_SAVE_TASK_VERIFY, old.save).frame == frame);
    CHECK(OldCells::without_cells(PatchedGame(pack, old.save).all_things()) == old.played);
}

TEST_CASE("a damaged entity stays damaged in the new cells" * only_on_files()) {
    const OldCells old;
    std::string file = file_bytes(old.save);
    file.at(file.find("tower")) = 'T';
    put_file(old.save, file);
    PatchedGame game(old.rebuilt({4, 4, 0}), old.save);
    game.look();
    CHECK(game.active_things().size() == old.played.size() - 1);
    CHECK(game.count(OWS_EVENT_SAVE_DAMAGED) == 1);
}

TEST_CASE("an added layer of entities may come back with another cell size") {
    const OldCells old;
    std::uint64_t id = 0;
    {
        PatchedGame game(old.pack, old.save);
        game.ok(add_mod_layer(game, 10));
        id = game.spawn({.position = {33, 47, 0}, .cell = {0, 0, 0, 3}});
    }
    for (const std::uint32_t flags : {std::uint32_t{OWS_SAVE_READ_ONLY}, 0U}) {
        PatchedGame game;
        game.desc.save_flags = flags;
        game.start(old.pack, old.save);
        game.ok(add_mod_layer(game, 4));
        game.look();
        CHECK(game.find(id).value().cell == Id{8, 11, 0, 3});
    }
}

TEST_CASE("a layer of entities with kept chunks refuses another cell size") {
    const OldCells old;
    {
        PatchedGame game(old.pack, old.save);
        auto generator = sized<ows_generator_desc>();
        generator.layer = things_layer;
        generator.flags = OWS_GENERATOR_KEEP;
        generator.generate = [](void *, ows_scope *scope, const ows_key *cell, std::uint64_t) {
            ows_entity bush{};
            bush.cell = *cell;
            bush.position[0] = cell->x * 10;
            bush.position[1] = cell->y * 10;
            return ows_scope_spawn_entities(scope, &bush, 1, nullptr);
        };
        game.ok(ows_generator_add(game.world, &generator, &game.error));
        game.add({55, 55, 0}, 1);
        game.settle();
    }
    const std::string before = file_bytes(old.save);
    Game game;
    CHECK(game.try_start(old.rebuilt({4, 4, 0}), old.save) == OWS_ERROR_MISMATCH);
    CHECK(game.says("\"things\""));
    CHECK((file_bytes(old.save) == before));
}
