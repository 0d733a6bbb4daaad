// What a large save costs: the bytes that moves write, opening it, and playing on beside a commit or a snapshot.

#include "frames.hpp"
#include "save_files.hpp"

#include <algorithm>
#include <random>
#include <thread>
#include <utility>

namespace ows::bench {
namespace {

// Active entities, 100 to a cell on average, in ten storeys of cells that are 16 units wide. Their positions use every
// bit of a double.
class Herd {
public:
    Herd(World &world, int cells_across) : world_(world) {
        constexpr double cell = 16;
        const double side = cell * cells_across;
        const std::uint8_t layer = add_entity_layer(world, {cell, cell, cell});
        world.wait(world.add(side / 2, side / 2, 5 * cell, (side / 2) + cell, OWS_SHAPE_BOX));
        for (int i = 0; i < 1000 * cells_across * cells_across; ++i)
            positions_.insert(positions_.end(), {between(0, side), between(0, side), between(0, 10 * cell)});
        ids_ = spawn_at(world, layer, positions_);
    }

    // Each goes up to a unit along every axis, so about one in eleven changes its cell.
    void move_all() {
        for (double &coordinate : positions_) coordinate += between(-1, 1);
        ok(ows_entity_move(world_.get(), ids_.data(), positions_.data(), static_cast<std::uint32_t>(ids_.size()),
                           last_error()));
    }
    [[nodiscard]] bool all_active() const { return world_.entities_come - world_.entities_gone == ids_.size(); }

private:
    double between(double least, double most) { return std::uniform_real_distribution(least, most)(random_); }

    World &world_;
    std::mt19937_64 random_{1};
    std::vector<double> positions_;
    std::vector<std::uint64_t> ids_;
};

// Holds a loop to 60 frames a second of real time, which is the time that the disk works in.
class RealTime {
public:
    [[nodiscard]] double now_s() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
    void end_frame() {
        std::this_thread::sleep_until(frame_start_ + std::chrono::duration<double>(frame_s));
        frame_start_ = Clock::now();
    }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now(), frame_start_ = start_;
};

// A world that can hold a large commit, with the fewest workers that a world starts by default.
ows_world_desc server_desc(const ScratchSave &save) {
    ows_world_desc desc = save.desc();
    desc.budget_bytes = std::uint64_t{1} << 30U;
    desc.workers = 2;
    return desc;
}

// Fills rows of 1,000 cells, from `first_row` on, with chunks of 4 KiB.
void write_rows(World &world, int first_row, std::span<const std::byte> bytes) {
    for (int chunk = 0; chunk * saved_chunk_bytes < bytes.size(); ++chunk) {
        write_chunk(world, chunk % 1000, first_row + (chunk / 1000),
                    bytes.subspan(chunk * saved_chunk_bytes, saved_chunk_bytes));
    }
}

// A chunk and an entity in each of side x side cells.
void make_square_save(const ScratchSave &save, int side) {
    World world("", server_desc(save));
    add_ground_layer(world);
    std::vector<double> positions;
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) positions.insert(positions.end(), {x + 0.5, y + 0.5, 0});
    }
    spawn_at(world, add_entity_layer(world, {1, 1, 0}), positions);
    save_small_chunks(world, side, side);
}

struct Openings {
    std::vector<double> times_ms, totals_mib;

    // The time runs until the layers are added and the first update has returned.
    void measure(const ScratchSave &save) {
        const RealTime time;
        World world("", save.desc());
        add_ground_layer(world);
        add_entity_layer(world, {1, 1, 0});
        world.update(0);
        times_ms.push_back(1e3 * time.now_s());
        totals_mib.push_back(static_cast<double>(world.stats().total_bytes) / mib);
    }
};

std::vector<double> ratios_of(std::vector<double> dividends, const std::vector<double> &divisors) {
    std::ranges::transform(dividends, divisors, dividends.begin(), std::divides());
    return dividends;
}

void commit_entities(Results &results) {
    const ScratchSave save(results, "bench.save");
    World world("", server_desc(save));
    Herd herd(world, 32);
    Frames frames(world);
    frames.play_until_quiet();
    expect(herd.all_active() && world.stats().commits > 0, "the spawns appear and are committed");
    results.add("saved_commit_spawns_update_budgets", {std::exchange(frames.worst_update_s, 0) / frame_budget_s});

    const std::uint64_t commits = world.stats().commits;
    herd.move_all();
    frames.play_until_quiet();
    expect(world.stats().commits > commits, "the moves are committed");
    results.add("saved_commit_moves_update_budgets", {frames.worst_update_s / frame_budget_s});
}

// An observer that requires 4 cells of its radius of 5 walks over saved ground at six cells a second, from before
// 100 MB are written elsewhere until they are durable.
void commit_chunks(Results &results) {
    constexpr int length = 600;
    const ScratchSave save(results, "bench.save");
    {
        World first("", save.desc());
        add_ground_layer(first);
        save_small_chunks(first, length, 21);
    }
    World world("", server_desc(save));
    add_ground_layer(world);
    double x = 10.5;
    const ows_observer walker = world.add(x, 10.5, 0, 5, OWS_SHAPE_BOX, 4);
    world.wait(walker);
    const Bytes bytes = noise(25000 * saved_chunk_bytes);
    Frames frames(world);
    RealTime time;
    const auto step_is_late = [&] {
        expect(x < length - 10, "the commit ends before the ground does");
        frames.play([&] { world.move(walker, x += 6 * frame_s, 10.5); });
        time.end_frame();
        return !world.is_ready(walker);
    };
    for (int frame = 0; frame < 30; ++frame) step_is_late();

    write_rows(world, 100, bytes);
    frames.worst_update_s = 0;
    const std::uint64_t loads = world.loads;
    double late_frames = 0;
    while (world.stats().unsaved_bytes > 0) late_frames += step_is_late() ? 1 : 0;
    expect(world.loads > loads, "the walk streams");
    results.add("saved_commit_chunks_update_budgets", {frames.worst_update_s / frame_budget_s});
    results.add("saved_commit_late_frames", {late_frames});
}

} // namespace

void bench_saved_moves(Results &results) {
    const ScratchSave save(results, "bench.save");
    World world("", save.desc());
    Herd herd(world, 10);
    Frames frames(world);
    frames.fill();
    std::vector<double> commits_mib;
    double before_mib = written_mib();
    for (int round = 0; round < 12; ++round) {
        expect(herd.all_active(), "every entity is active");
        const std::uint64_t commits = world.stats().commits;
        herd.move_all();
        frames.play_until_quiet();
        expect(world.stats().commits == commits + 1, "the moves make one commit");
        const double after_mib = written_mib();
        commits_mib.push_back(after_mib - std::exchange(before_mib, after_mib));
    }
    results.add("saved_moves_mean_mib", {mean(commits_mib)});
    results.add("saved_moves_worst_mib", {std::ranges::max(commits_mib)});
}

void bench_saved_open(Results &results) {
    const ScratchSave large_save(results, "large.save"), small_save(results, "small.save");
    make_square_save(large_save, 500);
    make_square_save(small_save, 50);
    Openings large, small;
    for (int round = 0; round < 7; ++round) {
        large.measure(large_save);
        small.measure(small_save);
    }
    results.add("saved_open_time_ratio", ratios_of(large.times_ms, small.times_ms));
    results.add("saved_open_memory_ratio", ratios_of(large.totals_mib, small.totals_mib));
    results.add("saved_open_large_ms", large.times_ms);
    results.add("saved_open_small_ms", small.times_ms);
    results.add("saved_open_large_mib", large.totals_mib);
    results.add("saved_open_small_mib", small.totals_mib);
}

void bench_saved_commit(Results &results) {
    commit_entities(results);
    commit_chunks(results);
}

// While 500 MB are copied, one chunk after another is written and waited for. The interval is a quarter of the default,
// so that the snapshot lasts for several.
void bench_saved_snapshot(Results &results) {
    constexpr double interval_s = 0.25;
    const ScratchSave save(results, "bench.save"), snapshot(results, "bench.snapshot");
    ows_world_desc desc = server_desc(save);
    desc.commit_interval_s = interval_s;
    World world("", desc);
    add_ground_layer(world);
    const Bytes bytes = noise(25000 * saved_chunk_bytes);
    for (int part = 0; part < 5; ++part) {
        write_rows(world, 25 * part, bytes);
        flush(world);
    }
    RealTime time;
    world.update(time.now_s());
    expect(ows_world_snapshot(world.get(), snapshot.path().c_str(), 0, nullptr, last_error()) == OWS_STARTED,
           "the snapshot starts");
    double worst_s = 0;
    for (int x = 0; !std::filesystem::exists(snapshot.path()); ++x) {
        const double written_s = time.now_s();
        write_chunk(world, x, -1, std::span(bytes).first(saved_chunk_bytes));
        for (world.update(time.now_s()); world.stats().unsaved_bytes > 0; world.update(time.now_s())) {
            expect(time.now_s() < 120, "the snapshot and the commits end");
            time.end_frame();
        }
        worst_s = std::max(worst_s, time.now_s() - written_s);
    }
    results.add("saved_snapshot_durable_intervals", {worst_s / interval_s});
    results.add("saved_snapshot_length_intervals", {time.now_s() / interval_s});
}

} // namespace ows::bench
