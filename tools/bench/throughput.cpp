// Whole windows, from the teleport to the last callback, beside bare loops over the same windows.

#include "baselines.hpp"
#include "save_files.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <random>

namespace ows::bench {
namespace {

// Windows that do not overlap, in a fixed random order.
std::vector<Corner> scattered_windows(int side, std::size_t count) {
    const int across = side / window_side;
    std::vector<Corner> windows;
    windows.reserve(static_cast<std::size_t>(across) * across);
    for (int i = 0; i < across * across; ++i) windows.push_back({i % across * window_side, i / across * window_side});
    std::mt19937 random(1);
    for (std::size_t i = windows.size(); i > 1; --i) std::swap(windows[i - 1], windows[random() % i]);
    windows.resize(count);
    return windows;
}

// Like the bare loops, it has one window under way for each thread.
class Visitor {
public:
    Visitor(const std::string &path, std::uint64_t budget_bytes, const ows_world_desc &desc = sized<ows_world_desc>())
        : world_(path, settings(desc, budget_bytes)) {
        if (path.empty()) add_ground_layer(world_);
        for (ows_observer &observer : observers_)
            observer = world_.add(-1000, -1000, 0, (window_side - 1) / 2.0, OWS_SHAPE_BOX);
    }

    std::uint64_t run(std::span<const Corner> windows) {
        const ows_stats before = world_.stats();
        world_.digest = 0;
        for (std::size_t i = 0; i < windows.size() + threads; ++i) {
            const ows_observer observer = observers_[i % threads];
            if (i >= threads) world_.wait(observer);
            const Corner to = i < windows.size() ? windows[i] : Corner{-1000, -1000};
            world_.teleport(observer, to.x + (window_side / 2.0), to.y + (window_side / 2.0));
        }
        const ows_stats after = world_.stats();
        read_bytes = after.read_bytes - before.read_bytes - (after.wasted_bytes - before.wasted_bytes);
        return world_.digest;
    }

    [[nodiscard]] const World &world() const noexcept { return world_; }

    std::uint64_t read_bytes = 0;

private:
    static ows_world_desc settings(ows_world_desc desc, std::uint64_t budget_bytes) {
        desc.budget_bytes = budget_bytes;
        desc.hysteresis_cells = desc.hysteresis_s = OWS_NONE;
        return desc;
    }

    World world_;
    std::array<ows_observer, threads> observers_{};
};

// Runs owstream and the baselines by turns, and keeps each one's rate and each ratio.
class Contest {
public:
    Contest(std::string prefix, std::string suffix, std::span<const Corner> windows)
        : prefix_(std::move(prefix)), suffix_(std::move(suffix)), windows_(windows) {}

    void run_ours(Visitor &visitor) {
        ours_s_ = seconds_of([&] { digest_ = visitor.run(windows_); });
        if (first_read_bytes_ == 0) first_read_bytes_ = visitor.read_bytes;
        expect(visitor.read_bytes >= first_read_bytes_ / 10 * 9, "no round is served from owstream's own cache");
        note_rate("owstream", ours_s_);
    }
    void run_baseline(const std::string &name, BareLoop &loop, const Stores &stores) {
        std::uint64_t digest = 0;
        const double seconds = seconds_of([&] { digest = loop.run(stores, windows_); });
        expect(digest == digest_, "owstream and the baseline deliver the same chunks");
        note_rate(name, seconds);
        samples_[prefix_ + "_vs_" + name + suffix_].push_back(seconds / ours_s_);
    }
    void forget() { samples_.clear(); }
    void report(Results &results) const {
        for (const auto &[name, samples] : samples_) results.add(name, samples);
    }

private:
    void note_rate(const std::string &name, double seconds) {
        samples_[prefix_ + "_" + name + suffix_ + "_chunks_per_s"].push_back(static_cast<double>(windows_.size()) *
                                                                             window_cells / seconds);
    }

    std::string prefix_, suffix_;
    std::span<const Corner> windows_;
    std::map<std::string, std::vector<double>> samples_;
    double ours_s_ = 0;
    std::uint64_t digest_ = 0;
    std::uint64_t first_read_bytes_ = 0;
};

constexpr int warm_rounds = 15;
constexpr int cold_rounds = 5;
constexpr std::size_t largest_small_bytes = 304;
// The memory that the bare loops decode into.
constexpr std::uint64_t small_budget_bytes = largest_small_bytes * window_cells * threads;

} // namespace

void bench_small_chunks(Results &results) {
    const std::string pack = small_pack(results);
    const std::vector<Corner> windows = scattered_windows(small_side, 60);
    const Codec codec(small_chunk, small_side, 4096);
    BareLoop loop(codec, largest_small_bytes);
    {
        const Stores loose = open_loose(results, codec, windows, false);
        const Stores sqlite = open_sqlite(results, codec, false);
        const Stores lmdb = open_lmdb(results, codec, false);
        Visitor visitor(pack, small_budget_bytes);
        Contest warm("small", "", windows);
        for (int round = -1; round < warm_rounds; ++round) {
            if (round == 0) warm.forget();
            warm.run_ours(visitor);
            warm.run_baseline("lmdb", loop, lmdb);
            warm.run_baseline("sqlite", loop, sqlite);
            warm.run_baseline("loose", loop, loose);
        }
        warm.report(results);
    }
    const std::span<const Corner> few = std::span(windows).first(16);
    Contest cold("small", "_cold", few);
    for (int round = 0; round < cold_rounds; ++round) {
        drop_from_cache(pack);
        Visitor visitor(pack, small_budget_bytes);
        cold.run_ours(visitor);
        cold.run_baseline("lmdb", loop, open_lmdb(results, codec, true));
        cold.run_baseline("sqlite", loop, open_sqlite(results, codec, true));
        cold.run_baseline("loose", loop, open_loose(results, codec, few, true));
    }
    cold.report(results);
}

// The windows and the baseline of small_vs_lmdb. The assets, the entities and `prepare` are work for owstream alone.
void bench_full_world(Results &results) {
    auto desc = sized<ows_world_desc>();
    // They do nothing, so that the library's part is what is measured.
    desc.prepare = [](void *user, const ows_key *, const void *, std::uint64_t) { return user; };
    desc.dispose = [](void *, const ows_key *, void *) {};
    Visitor visitor(full_pack(results), small_budget_bytes, desc);
    const std::vector<Corner> windows = scattered_windows(small_side, 60);
    const Codec codec(small_chunk, small_side, 4096);
    BareLoop loop(codec, largest_small_bytes);
    const Stores lmdb = open_lmdb(results, codec, false);
    Contest contest("full", "", windows);
    for (int round = -1; round < warm_rounds; ++round) {
        if (round == 0) contest.forget();
        contest.run_ours(visitor);
        contest.run_baseline("lmdb", loop, lmdb);
    }
    const World &world = visitor.world();
    const std::uint64_t visits = windows.size() * (warm_rounds + 1);
    expect(world.prepared_loads == visits * window_cells, "every chunk is prepared");
    expect(world.asset_loads >= visits * 9, "each window brings its own assets");
    expect(world.entities_come == visits * 72, "each window brings its entities");
    contest.report(results);
}

// As small_vs_lmdb, but the world has no pack, and an earlier session saved every chunk.
void bench_saved_window(Results &results) {
    constexpr int side = 12 * window_side;
    const ScratchSave save(results, "bench.save");
    {
        World first("", save.desc());
        add_ground_layer(first);
        save_small_chunks(first, side, side);
    }
    Visitor visitor("", small_budget_bytes, save.desc());
    const std::vector<Corner> windows = scattered_windows(side, 60);
    const Codec codec(small_chunk, small_side, 4096);
    BareLoop loop(codec, largest_small_bytes);
    const Stores leveldb = open_leveldb(results, codec, side);
    Contest contest("saved_window", "", windows);
    for (int round = -1; round < warm_rounds; ++round) {
        if (round == 0) contest.forget();
        contest.run_ours(visitor);
        // The statistics count only the reads of packs, so the contest cannot tell.
        expect(visitor.world().stats().cached_chunks < windows.size() * window_cells / 10,
               "no round is served from owstream's own cache");
        contest.run_baseline("leveldb", loop, leveldb);
    }
    contest.report(results);
}

void bench_large_chunks(Results &results) {
    constexpr int side = 4 * window_side;
    constexpr std::size_t chunk_bytes = 65536;
    const std::string pack = pack_of(results, "voxels.ows", voxel_chunk, side);
    const std::vector<Corner> windows = scattered_windows(side, 16);
    const Codec codec(voxel_chunk, side, 16384);
    const Stores memory = open_memory(codec, side);
    BareLoop loop(codec, chunk_bytes);
    Visitor visitor(pack, chunk_bytes * window_cells * threads);
    for (const bool cold : {false, true}) {
        Contest contest("large", cold ? "_cold" : "", windows);
        for (int round = -1; round < (cold ? cold_rounds : 9); ++round) {
            if (round == 0) contest.forget();
            if (cold) drop_from_cache(pack);
            contest.run_ours(visitor);
            contest.run_baseline("zstd", loop, memory);
        }
        contest.report(results);
    }
}

} // namespace ows::bench
