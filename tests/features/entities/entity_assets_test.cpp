// An entity's assets come before it and leave after it. Game checks that order in every event.

#include "save/game.hpp"

using namespace ows::test;

namespace {

using Names = std::set<std::string>;

constexpr std::size_t texture_bytes = 1 << 20;

void add_textures(Packer &packer) {
    packer.asset("bark", std::string(texture_bytes, 'b')).asset("leaf", "l").asset("bush", "mesh", {"leaf"});
}

} // namespace

TEST_CASE("a forest of 10,000 trees reads its texture once, and frees it with the last tree") {
    std::vector<Thing> trees;
    for (int y = 0; y < 100; ++y) {
        for (int x = 0; x < 100; ++x) trees.push_back({trees.size() + 1, {x * 1.0, y * 1.0, 0}, "", "tree", {"bark"}});
    }
    const Stage stage(10, trees, add_textures);
    Game game(stage);
    const ows_observer player = game.add({0, 50, 0}, 50);
    for (int x = 0; x <= 50; x += 10) {
        game.move(player, {x * 1.0, 50, 0});
        game.settle();
    }
    REQUIRE(game.appeared.size() == 10000);
    CHECK(game.count(OWS_EVENT_ASSET_LOAD) == 1);
    // The pack is not compressed, so a second read would show.
    CHECK(game.stats().read_bytes > texture_bytes);
    CHECK(game.stats().read_bytes < std::filesystem::file_size(stage.pack) + (texture_bytes / 2));

    std::vector<std::uint64_t> ids;
    for (std::uint64_t id = 2; id <= 10000; ++id) ids.push_back(id);
    game.ok(game.try_destroy(ids));
    game.settle();
    CHECK(game.assets == Names{"bark"});
    const std::uint64_t resident_bytes = game.stats().resident_bytes;
    SUBCASE("destroyed") { game.ok(game.try_destroy({1})); }
    SUBCASE("left behind") { game.move(player, {65, 50, 0}); }
    game.settle();
    CHECK(game.assets.empty());
    CHECK(game.stats().resident_bytes <= resident_bytes - texture_bytes);
}

TEST_CASE("an entity takes its assets along to a cell that had no need of them") {
    const Stage stage(4, {{.id = 1, .position = {5, 5, 0}, .assets = {"bush"}}}, add_textures);
    for (const bool first : {true, false}) {
        Game game(stage);
        const ows_observer player = game.add({first ? 10.0 : 15.0, 5, 0}, 1);
        game.ok(ows_observer_wait(game.world, player, 30, &game.error));
        CHECK(game.appeared.size() == 1);
        game.place(1, {15, 5, 0});
        game.move(player, {15, 5, 0});
        game.settle();
        CHECK(game.assets == Names{"bush", "leaf"});
        CHECK(game.gone.empty());
        game.move(player, {5, 5, 0});
        game.settle();
        CHECK(game.assets.empty());
    }
}

TEST_CASE("an entity that is given an asset that is not resident disappears until it is") {
    const Stage stage(4, {{.id = 1, .position = {5, 5, 0}, .assets = {"bush"}}}, add_textures);
    Game game(stage);
    game.add({5, 5, 0}, 1);
    game.settle();
    game.ok(game.try_edit({{.id = 1, .position = {5, 5, 0}, .assets = {"leaf"}}}));
    game.settle();
    CHECK(game.gone.empty());
    CHECK(game.assets == Names{"leaf"});

    game.ok(game.try_edit({{.id = 1, .position = {5, 5, 0}, .assets = {"bark"}}}));
    game.update();
    CHECK(game.appeared.empty());
    game.settle();
    CHECK(game.appeared.size() == 1);
    CHECK(game.assets == Names{"bark"});
}

TEST_CASE("a spawned entity waits for its assets, and one far away loads none") {
    const Stage stage(4, {}, add_textures);
    Game game(stage);
    game.add({5, 5, 0}, 1);
    game.settle();
    game.spawn({.position = {35, 35, 0}, .assets = {"bark"}});
    const std::uint64_t id = game.spawn({.position = {5, 5, 0}, .assets = {"bush"}});
    game.update();
    CHECK_FALSE(game.find(id));
    game.settle();
    CHECK(game.find(id));
    CHECK(game.count(OWS_EVENT_ASSET_LOAD) == 2);
}

TEST_CASE("a saved chunk's assets come before it, from memory and from the save") {
    const Stage stage(4, {}, add_textures);
    for (const bool first : {true, false}) {
        Game game(stage);
        if (first) game.ok(game.try_write({{OWS_WRITE_CHUNK, {0, 0}, "garden", "", {"bush"}}}));
        game.on_game_event = [&](const ows_event &event) {
            if (event.kind == OWS_EVENT_LOAD) CHECK(game.assets == Names{"bush", "leaf"});
        };
        game.add({5, 5, 0}, 1);
        game.settle();
        CHECK(game.delivered() == Chunks{{{0, 0}, "garden"}});
        if (first) continue;
        game.write({0, 0}, "bare");
        game.settle();
        CHECK(game.assets.empty());
    }
}

TEST_CASE("a saved entity whose asset has left the packs still appears") {
    const Stage stage;
    const std::string mod = stage.dir.path("mod.ows");
    Packer(mod).asset("hat", "h").finish();
    {
        Game game;
        game.start(stage.pack, stage.save, "", {mod});
        game.spawn({.position = {5, 5, 0}, .bytes = "dandy", .assets = {"hat"}});
    }
    Game game(stage);
    game.on_event = nullptr;
    game.ok(ows_observer_wait(game.world, game.add({5, 5, 0}, 1), 30, &game.error));
    CHECK(game.active_things().size() == 1);
}

TEST_CASE("an entity appears when its asset, about to leave, is kept by someone else") {
    const Stage stage(4, {}, add_textures);
    Game game(stage);
    game.add({5, 5, 0}, 1);
    std::uint64_t handle = 0;
    game.ok(ows_asset_acquire(game.world, "leaf", &handle, &game.error));
    const std::uint64_t id = game.spawn({.position = {5, 5, 0}});
    game.settle();
    game.on_game_event = [&](const ows_event &event) {
        if (event.kind != OWS_EVENT_ENTITIES_DISAPPEAR) return;
        game.spawn({.position = {5, 5, 0}, .assets = {"leaf"}});
        game.ok(ows_asset_acquire(game.world, "leaf", &handle, &game.error));
    };
    game.ok(ows_handle_release(game.world, handle, nullptr));
    game.ok(game.try_destroy({id}));
    game.settle();
    CHECK(game.count(OWS_EVENT_ASSET_EVICT) == 0);
    CHECK(game.appeared.size() == 1);
}
