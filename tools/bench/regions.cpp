// The kernel of examples/living-world on two threads: in region passes, and under one lock for the world.

#include "bench.hpp"
#include "living-world/plants.hpp"

#include <mutex>
#include <thread>

namespace ows::bench {
namespace {

constexpr int meadow_reach = 8;

class Meadow {
public:
    Meadow() {
        auto desc = sized<ows_world_desc>();
        desc.seed = 1;
        desc.on_event = [](void *, ows_world *, const ows_event *) {};
        // No commit competes for the cores while a season is timed.
        desc.commit_interval_s = 1e9;
        ok(ows_world_open(&desc, &world_, last_error()));
        ok(living::add_land(world_, land_, threads, last_error()));
        auto view = sized<ows_observer_desc>();
        view.position[0] = view.position[1] = 0.5 * living::side;
        view.radius = meadow_reach * living::side;
        view.shape = OWS_SHAPE_BOX;
        ok(ows_observer_add(world_, &view, &observer_, last_error()));
        settle();
    }
    Meadow(const Meadow &) = delete;
    Meadow &operator=(const Meadow &) = delete;
    ~Meadow() { ows_world_close(world_, 30, nullptr); }

    void settle() { ok(ows_observer_wait(world_, observer_, 30, last_error())); }

    void grow_in_passes(std::uint64_t season) { ok(living::grow(world_, land_, season, last_error())); }

    // In the order of the passes, so that the same plants come of it.
    void grow_under_one_lock(std::uint64_t season) {
        std::vector<ows_region> regions;
        for (int parity = 0; parity < 4; ++parity) {
            for (int y = -meadow_reach + (parity / 2); y <= meadow_reach; y += 2) {
                for (int x = -meadow_reach + (parity % 2); x <= meadow_reach; x += 2) regions.push_back({x, y, 0, 0});
            }
        }
        const auto copy = [this](const ows_tile_box &box, std::int32_t *ids) {
            return ows_tile_copy(world_, &box, OWS_PLANE_ID, 0, ids, nullptr);
        };
        const auto fill = [this](const ows_tile_box &box, const std::int32_t *ids) {
            return ows_tile_fill(world_, &box, ids, nullptr, nullptr);
        };
        std::mutex whole_world;
        std::size_t next = 0;
        ows_status status = OWS_OK;
        const auto work = [&] {
            for (;;) {
                const std::scoped_lock lock(whole_world);
                if (next == regions.size() || status != OWS_OK) return;
                status = living::grow_region(land_, regions[next++], season, copy, fill);
            }
        };
        std::thread other(work);
        work();
        other.join();
        expect(status == OWS_OK, "the kernel runs under one lock");
    }

    [[nodiscard]] std::vector<std::int32_t> plants() const {
        const ows_tile_box box = living::plants_box(land_, 0, 0, meadow_reach * living::side);
        std::vector<std::int32_t> ids(std::size_t{box.size[0]} * box.size[1]);
        ok(ows_tile_copy(world_, &box, OWS_PLANE_ID, 0, ids.data(), last_error()));
        return ids;
    }

private:
    living::Land land_;
    ows_world *world_ = nullptr;
    ows_observer observer_ = 0;
};

} // namespace

void bench_regions(Results &results) {
    Meadow ours, theirs;
    std::vector<double> ratios, season_ms;
    for (std::uint64_t season = 0; season < 41; ++season) {
        const double in_passes_s = seconds_of([&] { ours.grow_in_passes(season); });
        ratios.push_back(seconds_of([&] { theirs.grow_under_one_lock(season); }) / in_passes_s);
        season_ms.push_back(in_passes_s * 1e3);
        ours.settle();
        theirs.settle();
    }
    expect(ours.plants() == theirs.plants(), "both ways grow the same plants");
    results.add("regions_vs_global_lock", ratios);
    results.add("regions_season_ms", season_ms);
}

} // namespace ows::bench
