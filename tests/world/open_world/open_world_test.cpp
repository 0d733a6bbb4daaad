// The promises in a 3D game as a whole, on a tenth of the generated world, or with OWSTREAM_WHOLE_WORLD set on all of
// it.
#include "support/temp_dir.hpp"
#include "world/open_world/game.hpp"

#include <cstdlib>
#include <fstream>
#include <iostream>

namespace ows::test::open_world {
namespace {

const Land &shared_land() {
    static const TempDir folder;
    static const Land land(folder.path("land.ows"), std::getenv("OWSTREAM_WHOLE_WORLD") != nullptr
                                                        ? 8192
                                                        : 2560); // NOLINT(concurrency-mt-unsafe)
    return land;
}

// A figure of eight over most of the land, by the angle along it.
Point on_course(double angle) {
    const double side = shared_land().side_m;
    return {side * (0.5 + (0.42 * std::sin(angle))), 0, side * (0.5 + (0.3 * std::sin(2 * angle)))};
}

// All that the process has read from files so far.
std::uint64_t bytes_read() {
    std::string name;
    std::uint64_t bytes = 0;
    std::ifstream("/proc/self/io") >> name >> bytes;
    REQUIRE(name == "rchar:");
    return bytes;
}

// Plays on until the event of this kind. Returns the other events, apart from those of the observers that move.
std::vector<ows_event> events_until(Game &game, std::uint32_t kind) {
    game.events.clear();
    while (std::ranges::count(game.events, kind, &ows_event::kind) == 0) game.frame(on_course(0));
    std::vector<ows_event> events = game.events;
    std::erase_if(events, [&](const ows_event &event) {
        if (event.kind == kind) CHECK(event.status == OWS_OK);
        return event.kind == kind ||
               (event.key.layer == collision && (event.kind == OWS_EVENT_LOAD || event.kind == OWS_EVENT_EVICT));
    });
    return events;
}

} // namespace

TEST_CASE("on a hard disk there is no late frame and no hole, on foot, in a car or in a plane") {
    for (const double speed : {1.5, 40.0, 150.0}) {
        const TempDir folder;
        Game game(shared_land(), folder.path("game.save"), on_course(0));
        game.settle();
        int late = 0, with_holes = 0, over_pools = 0;
        const int frames = 60 * (shared_land().side_m > 4096 ? 180 : 60);
        double angle = 0;
        for (int frame = 0; frame < frames; ++frame) {
            const Point here = on_course(angle), near = on_course(angle + 1e-6);
            // It gathers speed for five seconds.
            angle +=
                speed * std::min(frame / 300.0, 1.0) / 60 * 1e-6 / std::hypot(near[0] - here[0], near[2] - here[2]);
            game.frame(on_course(angle));
            late += game.is_late() ? 1 : 0;
            with_holes += game.count_holes() > 0 ? 1 : 0;
            over_pools += game.keeps_pools() ? 0 : 1;
        }
        std::cout << speed << " m/s: " << late << " late frames and " << with_holes << " with holes, of " << frames
                  << "; pools at most " << (game.pool_peak_bytes(0) >> 20) << " and " << (game.pool_peak_bytes(1) >> 20)
                  << " MiB\n";
        CHECK(late == 0);
        CHECK(with_holes == 0);
        CHECK(over_pools == 0);
    }
}

TEST_CASE("a small live change reads little, and delivers only itself") {
    const TempDir folder;
    Game game(shared_land(), folder.path("game.save"), on_course(0));
    game.settle();
    ows_world *world = game.world();

    const auto middle = static_cast<std::int32_t>(on_course(0)[0] / collision_side);
    const Id cell{middle, 0, middle, collision};
    const std::string patch = folder.path("patch.ows");
    Land::write_patch(patch, cell.key());
    std::uint64_t before = bytes_read();
    REQUIRE(ows_world_mount(world, patch.c_str(), nullptr, nullptr) == OWS_STARTED);
    std::vector<ows_event> events = events_until(game, OWS_EVENT_MOUNTED);
    const std::uint64_t mount_bytes = bytes_read() - before;
    REQUIRE(events.size() == 1);
    CHECK((events[0].kind == OWS_EVENT_CHANGE && Id::of(events[0].key) == cell && events[0].size == 13 << 10));

    // Play has moved every object in sight, and after the snapshot one of them again.
    std::vector<ows_entity> active(20000);
    std::uint64_t cursor = 0;
    std::uint32_t count = 0;
    REQUIRE(ows_entity_list(world, &cursor, active.data(), 20000, &count, nullptr) == OWS_OK);
    const auto lift = [world](ows_entity &entity) {
        ++entity.position[1];
        REQUIRE(ows_entity_move(world, &entity.id, entity.position, 1, nullptr) == OWS_OK);
    };
    std::for_each_n(active.begin(), count, lift);
    const std::string snapshot = folder.path("quick.save");
    REQUIRE(ows_world_flush(world, 30, nullptr, nullptr) == OWS_OK);
    REQUIRE(ows_world_snapshot(world, snapshot.c_str(), 30, nullptr, nullptr) == OWS_OK);
    lift(active[0]);
    REQUIRE(ows_world_flush(world, 30, nullptr, nullptr) == OWS_OK);
    before = bytes_read();
    REQUIRE(ows_world_restore(world, snapshot.c_str(), nullptr, nullptr) == OWS_STARTED);
    events = events_until(game, OWS_EVENT_RESTORED);
    const std::uint64_t restore_bytes = bytes_read() - before;
    REQUIRE(events.size() == 2);
    CHECK((events[0].kind == OWS_EVENT_ENTITIES_DISAPPEAR && events[0].count == 1));
    CHECK((events[1].kind == OWS_EVENT_ENTITIES_APPEAR && events[1].count == 1));
    ows_entity restored{};
    REQUIRE(ows_entity_find(world, active[0].id, &restored, nullptr) == OWS_OK);
    CHECK(restored.position[1] == 1);

    std::cout << "The mount read " << (mount_bytes >> 10) << " KiB, and the restore " << (restore_bytes >> 10)
              << " KiB, with " << count << " entities saved\n";
    CHECK(std::max(mount_bytes, restore_bytes) < 1 << 20);
}

} // namespace ows::test::open_world
