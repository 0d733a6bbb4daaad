// What a frame costs the game's thread.

#include "crowd.hpp"
#include "worlds.hpp"

#include <array>
#include <cmath>
#include <unordered_set>

namespace ows::bench {
namespace {

// The usual way: test every cell round the observer against a set, and every cell of the set against the radius.
class Rescan {
public:
    explicit Rescan(double radius) : radius_(radius) {}

    // Returns how many cells entered.
    std::uint64_t move_to(double x, double y, double z) {
        const auto inside = [&](std::uint64_t cx, std::uint64_t cy, std::uint64_t cz) {
            const auto gap = [](std::uint64_t cell, double at) {
                return std::max({static_cast<double>(cell) - at, at - static_cast<double>(cell + 1), 0.0});
            };
            return (gap(cx, x) * gap(cx, x)) + (gap(cy, y) * gap(cy, y)) + (gap(cz, z) * gap(cz, z)) <=
                   radius_ * radius_;
        };
        std::erase_if(cells_,
                      [&](std::uint64_t key) { return !inside(key & 0xFFFFU, (key >> 16U) & 0xFFFFU, key >> 32U); });
        const auto first = [&](double at) { return static_cast<std::uint64_t>(at - radius_); };
        const auto last = [&](double at) { return static_cast<std::uint64_t>(at + radius_); };
        std::uint64_t entered = 0;
        for (std::uint64_t cz = first(z); cz <= last(z); ++cz) {
            for (std::uint64_t cy = first(y); cy <= last(y); ++cy) {
                for (std::uint64_t cx = first(x); cx <= last(x); ++cx) {
                    if (inside(cx, cy, cz) && cells_.insert(cx | (cy << 16U) | (cz << 32U)).second) ++entered;
                }
            }
        }
        return entered;
    }

private:
    double radius_;
    std::unordered_set<std::uint64_t> cells_;
};

// Times the update in which a sphere moves by one cell, at height `z` in a solid block of chunks 73 cells tall.
void measure_crossing(Results &results, const std::string &name, double z) {
    constexpr double radius = 32;
    auto desc = sized<ows_world_desc>();
    desc.hysteresis_cells = desc.hysteresis_s = OWS_NONE;
    desc.frame_budget_s = INFINITY;
    World world(solid_pack(results), desc);
    double x = 36.5, y = 36.5;
    const ows_observer observer = world.add(x, y, z, radius, OWS_SHAPE_SPHERE);
    world.wait(observer);
    Rescan rescan(radius);
    const std::uint64_t cells = rescan.move_to(x, y, z);
    const bool has_chunks = world.loads > 0;

    std::vector<double> ratios, ours_us, theirs_us;
    for (int step = 1; step <= 100; ++step) {
        (step % 2 == 0 ? x : y) += 1;
        const std::uint64_t loads = world.loads;
        std::uint64_t entered = 0;
        const double theirs = seconds_of([&] { entered = rescan.move_to(x, y, z); });
        const double ours = seconds_of([&] {
            world.move(observer, x, y, z);
            world.update(step);
        });
        world.wait(observer);
        auto info = sized<ows_observer_info>();
        ok(ows_observer_get_info(world.get(), observer, &info, last_error()));
        expect(info.required_cells == cells && world.loads - loads == (has_chunks ? entered : 0),
               "owstream finds the cells that the rescan does");
        ratios.push_back(theirs / ours);
        ours_us.push_back(ours * 1e6);
        theirs_us.push_back(theirs * 1e6);
    }
    results.add(name + "_vs_rescan", ratios);
    results.add(name + "_owstream_us", ours_us);
    results.add(name + "_rescan_us", theirs_us);
}

// Times the frames of a moving crowd: its moves and the update.
void measure_crowd(Results &results, const std::string &name, std::size_t count, double radius, int rounds,
                   int round_frames) {
    World world(small_pack(results));
    Crowd crowd(world, count);
    crowd.join_all(radius);
    crowd.wait_for_all();
    int frame = 0;
    const auto play = [&](int frames) {
        std::vector<double> times_ms;
        for (int step = 0; step < frames; ++step, rest()) {
            crowd.step();
            times_ms.push_back(1e3 * seconds_of([&] {
                                   crowd.move_all();
                                   world.update(++frame * frame_s);
                               }));
        }
        return times_ms;
    };
    // This fills the hysteresis, so that the rounds evict as much as they load.
    play(240);
    std::vector<double> mean_ms, p99_ms, ready;
    for (int round = 0; round < rounds; ++round) {
        const std::vector<double> times_ms = play(round_frames);
        mean_ms.push_back(mean(times_ms));
        p99_ms.push_back(percentile(times_ms, 0.99));
        ready.push_back(crowd.ready_share());
    }
    expect(world.evictions > std::uint64_t{80} * rounds * round_frames, "the crowd streams");
    results.add(name + "_frame_mean_ms", mean_ms);
    results.add(name + "_frame_p99_ms", p99_ms);
    // Frames are cheap too if they leave the work undone.
    results.add(name + "_ready_share", ready);
}

constexpr int walk_frames = 1200;

// A 33 x 33 window that winds along at six cells a second.
class Walker {
public:
    Walker(World &world, int course)
        : world_(world), y_(100.5 + (100 * course)), observer_(world.add(x_, y_, 0, 16, OWS_SHAPE_BOX)) {
        world.wait(observer_);
    }

    void step(int frame, const std::function<void(int, int)> &each_frame) {
        x_ += 6 * frame_s * std::cos(std::sin(frame / 200.0));
        y_ += 6 * frame_s * std::sin(std::sin(frame / 200.0));
        times_us_.push_back(1e6 * seconds_of([&] {
                                each_frame(static_cast<int>(x_), static_cast<int>(y_));
                                world_.move(observer_, x_, y_);
                                world_.update(frame * frame_s);
                            }));
        rest();
    }

    [[nodiscard]] const std::vector<double> &times_us() const {
        expect(world_.loads > 5000 && world_.evictions > 3000, "the walk streams");
        return times_us_;
    }

private:
    World &world_;
    double x_ = 100.5, y_;
    ows_observer observer_;
    std::vector<double> times_us_;
};

} // namespace

// The rescan only keeps track of cells. Above the block that is all that owstream does too. Inside it, the same update
// also evicts over 3,000 chunks and starts reading as many.
void bench_crossing(Results &results) {
    measure_crossing(results, "crossing", 200.5);
    measure_crossing(results, "crossing_loaded", 36.5);
}

std::vector<double> walk(World &world, int course, const std::function<void(int, int)> &each_frame) {
    Walker walker(world, course);
    for (int frame = 0; frame < walk_frames; ++frame) walker.step(frame, each_frame);
    return walker.times_us();
}

void bench_walk(Results &results) {
    std::vector<double> p50, p99;
    for (int course = 0; course < 5; ++course) {
        World world(small_pack(results));
        const std::vector<double> times_us = walk(world, course, [](int, int) {});
        p50.push_back(percentile(times_us, 0.5));
        p99.push_back(percentile(times_us, 0.99));
    }
    results.add("walk_update_p50_us", p50);
    results.add("walk_update_p99_us", p99);
}

// The two worlds take turns frame by frame, so that both meet the same noise. The second to play a frame finds the
// processor's caches and branches trained for it, so each is first in every other frame.
void bench_recording(Results &results) {
    std::vector<double> shares, added_us;
    for (int round = 0; round < 10; ++round) {
        std::array worlds{World(small_pack(results)), World(small_pack(results))};
        const std::size_t recorded = round % 2;
        ok(ows_world_set_recording(worlds[recorded].get(), results.path("walk.csv").c_str(), last_error()));
        std::array walkers{Walker(worlds[0], round / 2), Walker(worlds[1], round / 2)};
        for (int frame = 0; frame < walk_frames; ++frame)
            for (const int turn : {frame % 2, 1 - (frame % 2)}) walkers.at(turn).step(frame, [](int, int) {});
        expect(std::filesystem::file_size(results.path("walk.csv")) > 100'000, "the walk is recorded");
        const double with_us = mean(walkers[recorded].times_us()), without_us = mean(walkers[1 - recorded].times_us());
        shares.push_back(100 * (with_us / without_us - 1));
        added_us.push_back(with_us - without_us);
    }
    results.add("recording_adds_percent", shares);
    results.add("recording_adds_us", added_us);
}

void bench_crowd(Results &results) { measure_crowd(results, "crowd", 1000, 8, 5, 240); }

void bench_large_crowd(Results &results) { measure_crowd(results, "large_crowd", 10000, 4, 3, 30); }

} // namespace ows::bench
