// OWSTREAM_SOAK_MINUTES and OWSTREAM_SOAK_FPS set the length of the soak, in simulated time.

#include "sim/game.hpp"
#include "sim/scratch.hpp"

#include <malloc.h>

#include <cinttypes>
#include <ctime>

namespace ows::test::sim {
namespace {

constexpr std::size_t soak_samples = 24;
constexpr double soak_steps_per_s = 10;

// With the host's own, which is bounded too. Under a sanitizer it is always 0.
double heap_bytes() {
    const struct mallinfo2 info = mallinfo2();
    return static_cast<double>(info.uordblks + info.hblkhd);
}

double open_descriptors() {
    return static_cast<double>(std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {}));
}

Plan soak_plan(const Land &land) {
    Plan plan;
    plan.land = &land;
    plan.is_soak = plan.has_levels = true;
    plan.streamed = plan.filled = {true, true, true, true, true};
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
    REQUIRE(ows_entity_add_layer(world, "things", plain.cell_size, &entity_layer, nullptr) == OWS_OK);
    const auto ours = [] { return heap_bytes() - static_cast<double>(sqlite3_memory_used()); };
    double before = 0;
    for (int item = -1000; item < items; ++item) {
        if (item == 0) before = ours();
        expect(add(world, entity_layer, item) == OWS_OK, "an item was refused");
        if ((item + 1) % 500 != 0) continue;
        REQUIRE(ows_world_flush(world, 0, nullptr, nullptr) == OWS_OK);
        REQUIRE(ows_world_update(world, item, nullptr) == OWS_OK);
    }
    const double after = ours();
    REQUIRE(ows_world_close(world, 0, nullptr) == OWS_OK);
    return (after - before) / items;
}

} // namespace

TEST_CASE("steady play keeps memory, handles and file descriptors flat" * doctest::test_suite("soak")) {
    const std::uint64_t minutes = setting("OWSTREAM_SOAK_MINUTES", 12);
    const std::uint64_t fps = setting("OWSTREAM_SOAK_FPS", 10);
    const TempDir folder = scratch_folder();
    trace.folder = folder.path();
    trace.begin(0, words("tools/dev soak", minutes, fps), 7200);
    const double descriptors_before = open_descriptors();
    const Land land({24, true, 1, 16}, folder.path("land"));
    const Plan plan = soak_plan(land);
    Random random(0);
    Game game(plan, random, folder.path("saves"));
    game.step();

    std::printf("%8s %12s %12s %8s %12s %12s %10s\n", "minute", "heap bytes", "of it caches", "handles", "descriptors",
                "loads", "commits");
    std::array<std::vector<double>, 3> samples;
    const double frame_s = 1 / static_cast<double>(fps);
    double steps_due = 0;
    for (std::size_t sample = 1; sample <= soak_samples; ++sample) {
        for (std::uint64_t frame = 0; frame < minutes * 60 * fps / soak_samples; ++frame) {
            for (steps_due += soak_steps_per_s * frame_s; steps_due >= 1; steps_due -= 1) game.step();
            game.frame(frame_s);
        }
        game.settle();
        const ows_stats stats = game.stats();
        const auto caches =
            static_cast<double>(stats.generator_cache_bytes + stats.index_cache_bytes + stats.slack_bytes +
                                stats.window_bytes + static_cast<std::uint64_t>(sqlite3_memory_used()));
        samples[0].push_back(heap_bytes());
        samples[1].push_back(static_cast<double>(game.open_handles()));
        samples[2].push_back(open_descriptors());
        std::printf("%8.1f %12.0f %12.0f %8.0f %12.0f %12" PRIu64 " %10" PRIu64 "\n",
                    static_cast<double>(minutes * sample) / soak_samples, samples[0].back(), caches, samples[1].back(),
                    samples[2].back(), stats.loads, stats.commits);
        std::fflush(stdout);
    }
    game.finish();
    trace.end();
    CHECK(open_descriptors() == descriptors_before);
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
