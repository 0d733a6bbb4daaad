// OWSTREAM_SOAK_MINUTES and OWSTREAM_SOAK_FPS set the length of the soak, in simulated time.

#include "sim/game.hpp"
#include "sim/scratch.hpp"

#include <malloc.h>

#include <cinttypes>
#include <ctime>

namespace ows::test::sim {
namespace {

constexpr std::size_t soak_periods = 24;
constexpr std::uint64_t soak_steps_per_s = 4;

// With the host's own, which is bounded too.
double heap_bytes() {
    const struct mallinfo2 info = mallinfo2();
    return static_cast<double>(info.uordblks + info.hblkhd);
}

std::size_t open_descriptors() {
    return static_cast<std::size_t>(std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {}));
}

Plan soak_plan(const Land &land) {
    Plan plan;
    plan.land = &land;
    plan.is_soak = plan.has_levels = true;
    plan.streamed = plan.filled = {true, true, true, false, false, false, true, true};
    plan.streamed[skyline] = plan.uploads[ground] = plan.uploads[skyline] = plan.uploads_assets = true;
    plan.proxy_of[things] = plan.proxy_of[trees] = skyline;
    plan.uploads_in_frame = 0.5;
    plan.usual_pool_bytes = ample_bytes;
    plan.declares_pool_costs = true;
    plan.region_cells = 1;
    plan.most_observers = 5;
    plan.most_radius = 16;
    plan.usual_budget_bytes = 256 * 1024;
    plan.most_cost_bytes = 100;
    plan.reacts = 0.01;
    plan.faults.failed_read = plan.faults.failed_generator = 0.001;
    plan.answers = 0.6;
    return plan;
}

struct Period {
    double mean_heap_bytes = 0, most_heap_bytes = 0;
    std::size_t most_handles = 0, most_descriptors = 0;
};

Period overall(std::span<const Period> periods) {
    Period all;
    for (const Period &period : periods) {
        all.mean_heap_bytes += period.mean_heap_bytes / static_cast<double>(periods.size());
        all.most_heap_bytes = std::max(all.most_heap_bytes, period.most_heap_bytes);
        all.most_handles = std::max(all.most_handles, period.most_handles);
        all.most_descriptors = std::max(all.most_descriptors, period.most_descriptors);
    }
    return all;
}

Period play(Game &game, std::uint64_t seconds, std::uint64_t fps) {
    std::vector<Period> samples;
    for (std::uint64_t second = 0; second < seconds; ++second) {
        for (std::uint64_t tick = 0; tick < fps * soak_steps_per_s; ++tick) {
            if (tick % fps == 0) game.step();
            if (tick % soak_steps_per_s == 0) game.frame(1 / static_cast<double>(fps));
        }
        if (second % 10 != 0) continue;
        const double heap = heap_bytes();
        samples.push_back({heap, heap, game.open_handles(), open_descriptors()});
    }
    game.settle();
    return overall(samples);
}

// The heap that `add` takes for each item, once they are saved. SQLite's cache has a cap, and is left out.
double bytes_for_each(const std::string &save, const std::function<ows_status(ows_world *, std::uint32_t, int)> &add) {
    constexpr int items = 20000;
    auto desc = sized<ows_world_desc>();
    desc.save = save.c_str();
    desc.workers = OWS_NONE;
    ows_world *world = nullptr;
    REQUIRE(ows_world_open(&desc, &world, nullptr) == OWS_OK);
    const ows_layer_desc plain{sizeof(plain), 0, "plain", {cell_units, cell_units, 0}, nullptr, nullptr, 1, 0};
    std::uint32_t entity_layer = 0;
    REQUIRE(ows_layer_add(world, &plain, nullptr, nullptr) == OWS_OK);
    const ows_entity_layer_desc herd{sizeof(herd), 0, "things", {cell_units, cell_units, 0}, 0, 0, 0};
    REQUIRE(ows_entity_layer_add(world, &herd, &entity_layer, nullptr) == OWS_OK);
    const auto ours = [] { return heap_bytes() - static_cast<double>(sqlite3_memory_used()); };
    double before = 0;
    for (int item = -1000; item < items; ++item) {
        if (item == 0) before = ours();
        expect(add(world, entity_layer, item) == OWS_OK, "an item was refused");
        if ((item + 1) % 500 != 0) continue;
        REQUIRE(ows_world_flush(world, 30, nullptr, nullptr) == OWS_OK);
        REQUIRE(ows_world_update(world, item, nullptr) == OWS_OK);
    }
    const double after = ours();
    REQUIRE(ows_world_close(world, 30, nullptr) == OWS_OK);
    return (after - before) / items;
}

} // namespace

TEST_CASE("steady play keeps memory, handles and file descriptors flat" * doctest::test_suite("soak")) {
    const std::uint64_t minutes = setting("OWSTREAM_SOAK_MINUTES", 24);
    const std::uint64_t fps = setting("OWSTREAM_SOAK_FPS", 20);
    const TempDir folder = scratch_folder();
    trace.folder = folder.path();
    trace.begin(0, words("tools/dev soak", minutes, fps), 7200);
    const std::size_t descriptors_before = open_descriptors();
    const Land land({24, true, 1, 16}, folder.path("land"));
    const Plan plan = soak_plan(land);
    Random random(0);
    Game game(plan, random, folder.path("saves"));
    game.step();

    std::printf("%8s %15s %15s %13s %17s %10s %8s\n", "minute", "mean heap KiB", "most heap KiB", "most handles",
                "most descriptors", "loads", "commits");
    std::vector<Period> periods(soak_periods);
    for (std::size_t at = 0; at < soak_periods; ++at) {
        const Period &period = periods[at] = play(game, minutes * 60 / soak_periods, fps);
        const ows_stats stats = game.stats();
        std::printf("%8.1f %15.0f %15.0f %13zu %17zu %10" PRIu64 " %8" PRIu64 "\n",
                    static_cast<double>(minutes * (at + 1)) / soak_periods, period.mean_heap_bytes / 1024,
                    period.most_heap_bytes / 1024, period.most_handles, period.most_descriptors, stats.loads,
                    stats.commits);
        std::fflush(stdout);
    }
    game.finish();
    trace.end();
    CHECK(open_descriptors() == descriptors_before);

    // The first third warms up the caches and the pools. The shorter a run, the more its windows blur the mean.
    constexpr std::size_t third = soak_periods / 3;
    const Period middle = overall(std::span(periods).subspan(third, third));
    const Period last = overall(std::span(periods).last(third));
    std::map<std::string, std::uint64_t> counts = trace.counts();
    std::printf("From the middle third to the last, the heap grew by %.0f KiB. %" PRIu64 " handles came and went.\n",
                (last.mean_heap_bytes - middle.mean_heap_bytes) / 1024,
                counts["add observer"] + counts["retain"] + counts["acquire"] + counts["portal"] + counts["lock"]);
    CHECK(last.mean_heap_bytes - middle.mean_heap_bytes < (minutes >= 600 ? 128 : 1024) * 1024);
    CHECK(last.most_descriptors <= middle.most_descriptors + 8);
}

TEST_CASE("what grows with play is the save's index, by a bounded amount for each item" * doctest::test_suite("soak")) {
    const TempDir folder = scratch_folder();
    const double chunk = bytes_for_each(folder.path("chunks"), [](ows_world *world, std::uint32_t, int item) {
        GivenWrites given;
        given.add(OWS_WRITE_CHUNK, {item % 150, item / 150}, {1, 200});
        return ows_world_write(world, given.data(), 1, nullptr);
    });
    const auto spawn_in_cells_of = [&](int together) {
        return bytes_for_each(folder.path("things" + std::to_string(together)), [together](ows_world *world,
                                                                                           std::uint32_t layer,
                                                                                           int item) {
            const int cell = item / together;
            const int row = cell / 150;
            GivenThings given;
            given.add({1, (cell % 150) * cell_units, row * cell_units, {0, 0, 0, static_cast<int>(layer)}, {1, 200}});
            std::uint64_t id = 0;
            return ows_entity_spawn(world, given.data(), 1, &id, nullptr);
        });
    };
    const double crowded = spawn_in_cells_of(20);
    const double alone = spawn_in_cells_of(1);
    std::printf("Heap bytes for each saved chunk: %.0f. For each saved entity: %.0f at 20 to a cell, and %.0f alone in "
                "its cell.\n",
                chunk, crowded, alone);
    CHECK(chunk < 200);
    CHECK(crowded < 200);
    CHECK(alone < 400);
}

} // namespace ows::test::sim
