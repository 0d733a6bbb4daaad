#pragma once

// What the benchmarks share: their results, and thin wrappers over the C API.

#include <owstream/pack.h>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace ows::bench {

// Every baseline gets as many threads as owstream uses: one worker, and the thread that waits.
constexpr int threads = 2;

struct Figure {
    std::string name;
    double median, least, most;
};

class Results {
public:
    explicit Results(std::filesystem::path data_dir) : data_dir_(std::move(data_dir)) {}

    // Where generated worlds are kept between runs.
    [[nodiscard]] std::string path(const std::string &name) const { return (data_dir_ / name).string(); }
    void add(const std::string &name, std::vector<double> samples);
    [[nodiscard]] const std::vector<Figure> &figures() const noexcept { return figures_; }

private:
    std::filesystem::path data_dir_;
    std::vector<Figure> figures_;
};

void bench_small_chunks(Results &results);
void bench_full_world(Results &results);
void bench_large_chunks(Results &results);
void bench_crossing(Results &results);
void bench_walk(Results &results);
void bench_recording(Results &results);
void bench_crowd(Results &results);
void bench_large_crowd(Results &results);
void bench_short_budget(Results &results);
void bench_window_bursts(Results &results);
void bench_crowd_bursts(Results &results);
void bench_entity_bursts(Results &results);
void bench_asset_bursts(Results &results);
void bench_portal_bursts(Results &results);
void bench_detail_bursts(Results &results);
void bench_footprint(Results &results);
void bench_saves(Results &results);
void bench_saved_window(Results &results);
void bench_saved_moves(Results &results);
void bench_saved_open(Results &results);
void bench_saved_commit(Results &results);
void bench_saved_snapshot(Results &results);
void bench_database(Results &results);
void bench_editing(Results &results);
void bench_regions(Results &results);
void bench_entities(Results &results);
void bench_interest(Results &results);
void bench_visibility(Results &results);
void bench_tiles(Results &results);

constexpr double frame_s = 1.0 / 60;
// The rest of a frame, in which the workers finish and go back to sleep.
void rest();

template <class Work>
double seconds_of(Work &&work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double mean(const std::vector<double> &samples);
double percentile(std::vector<double> samples, double share);
// Throws unless `holds`: a figure from a run that went wrong must not be printed.
void expect(bool holds, const char *what);
// Drops a file from the page cache.
void drop_from_cache(const std::string &path);
// Runs make(temporary path) and renames the result, unless `path` is there from an earlier run.
void make_once(const std::string &path, const std::function<void(const std::string &)> &make);

template <class T>
T sized() {
    T value{};
    value.struct_size = sizeof(T);
    return value;
}

// The error of the last call, and the check of its status.
ows_error *last_error();
void ok(ows_status status);

// A world that counts what it delivers. Cells are 1 unit wide. An empty path gives a world with no pack.
class World {
public:
    explicit World(const std::string &path, ows_world_desc desc = sized<ows_world_desc>());
    World(const World &) = delete;
    World &operator=(const World &) = delete;
    ~World();

    ows_observer add(double x, double y, double z, double radius, std::uint32_t shape, double required_radius = 0);
    void move(ows_observer observer, double x, double y, double z = 0);
    void teleport(ows_observer observer, double x, double y, double z = 0);
    void update(double time_s);
    void wait(ows_observer observer);
    [[nodiscard]] bool is_ready(ows_observer observer) const;
    [[nodiscard]] ows_stats stats() const;
    [[nodiscard]] ows_world *get() const noexcept { return world_; }

    std::uint64_t loads = 0, evictions = 0;
    std::uint64_t digest = 0;         // Of what was loaded in the first layer, to hold against a baseline's.
    std::uint64_t prepared_loads = 0; // Of `loads`: those that came with a result of `prepare`.
    std::uint64_t other_events = 0;   // All but the loads and evictions of chunks.
    std::uint64_t changes = 0, asset_loads = 0, entities_come = 0, entities_gone = 0;

private:
    void count_other(const ows_event &event) noexcept;

    ows_world *world_ = nullptr;
};

// Walks a 33 x 33 window at six cells a second along one of several winding courses, and calls each_frame(x, y) with
// its cell. Returns the microseconds of each frame.
std::vector<double> walk(World &world, int course, const std::function<void(int, int)> &each_frame);

inline std::uint64_t digest_of(std::span<const std::byte> chunk) noexcept {
    return chunk.size() + (static_cast<std::uint64_t>(chunk.front()) << 20U);
}

} // namespace ows::bench
