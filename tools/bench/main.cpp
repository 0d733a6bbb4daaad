// owstream-bench [--json] [--dir FOLDER] [NAME...]

#include "bench.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <set>
#include <stdexcept>
#include <utility>

namespace ows::bench {
namespace {

struct Benchmark {
    // Its group, and the ratios in it: any of them asks for it. Several benchmarks may share a name.
    std::vector<std::string> names;
    void (*run)(Results &);
};

std::vector<Benchmark> all_benchmarks() {
    return {
        {{"small", "small_vs_loose", "small_vs_sqlite", "small_vs_lmdb"}, bench_small_chunks},
        {{"full", "full_vs_lmdb"}, bench_full_world},
        {{"large", "large_vs_zstd"}, bench_large_chunks},
        {{"crossing", "crossing_vs_rescan"}, bench_crossing},
        {{"walk"}, bench_walk},
        {{"recording"}, bench_recording},
        {{"crowd"}, bench_crowd},
        {{"large_crowd"}, bench_large_crowd},
        {{"short_budget"}, bench_short_budget},
        {{"burst_window", "bursts"}, bench_window_bursts},
        {{"burst_crowd", "bursts"}, bench_crowd_bursts},
        {{"burst_entities", "bursts"}, bench_entity_bursts},
        {{"burst_assets", "bursts"}, bench_asset_bursts},
        {{"burst_portals", "bursts"}, bench_portal_bursts},
        {{"burst_detail", "bursts"}, bench_detail_bursts},
        {{"footprint"}, bench_footprint},
        {{"saves", "saves_vs_sqlite"}, bench_saves},
        {{"saved_window", "saved_window_vs_leveldb", "saved"}, bench_saved_window},
        {{"saved_moves", "saved"}, bench_saved_moves},
        {{"saved_open", "saved"}, bench_saved_open},
        {{"saved_commit", "saved"}, bench_saved_commit},
        {{"saved_snapshot", "saved"}, bench_saved_snapshot},
        {{"postgres", "postgres_vs_pipeline"}, bench_database},
        {{"editing"}, bench_editing},
        {{"regions", "regions_vs_global_lock"}, bench_regions},
        {{"entities"}, bench_entities},
        {{"interest", "interest_vs_rescan"}, bench_interest},
        {{"visibility", "visible_vs_brute_force"}, bench_visibility},
        {{"tiles", "tiles_vs_blosc", "tile_copy_vs_flat"}, bench_tiles},
    };
}

// Names are identifiers, so they need no escaping.
void print_json(const std::vector<Figure> &figures) {
    std::printf("{\n");
    for (const Figure &figure : figures) std::printf("  \"%s\": %.6g,\n", figure.name.c_str(), figure.median);
    std::printf("  \"spread\": {");
    const char *separator = "";
    for (const Figure &figure : figures) {
        std::printf("%s\n    \"%s\": [%.6g, %.6g]", std::exchange(separator, ","), figure.name.c_str(), figure.least,
                    figure.most);
    }
    std::printf("\n  }\n}\n");
}

void print_table(const std::vector<Figure> &figures) {
    std::printf("%-40s %12s %12s %12s\n", "", "median", "least", "most");
    for (const Figure &figure : figures) {
        const int digits = figure.median >= 100 ? 0 : 2;
        std::printf("%-40s %12.*f %12.*f %12.*f\n", figure.name.c_str(), digits, figure.median, digits, figure.least,
                    digits, figure.most);
    }
}

void print_usage(const std::vector<Benchmark> &all) {
    std::fprintf(stderr, "usage: owstream-bench [--json] [--dir FOLDER] [NAME...]\nNames:");
    std::set<std::string> printed;
    for (const Benchmark &one : all) {
        for (const std::string &name : one.names) {
            if (printed.insert(name).second) std::fprintf(stderr, " %s", name.c_str());
        }
    }
    std::fprintf(stderr, "\n");
}

// LD_LIBRARY_PATH may lead to another build, to compare it with this one.
void print_library() {
    Dl_info library{};
    if (::dladdr(ows_status_text(OWS_OK), &library) != 0) std::fprintf(stderr, "Using %s\n", library.dli_fname);
}

// False if no benchmark has that name.
bool choose(const std::vector<Benchmark> &all, const std::string &name, std::vector<bool> &chosen) {
    bool found = false;
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (std::ranges::count(all[i].names, name) > 0) chosen[i] = found = true;
    }
    return found;
}

int run_benchmarks(const std::vector<std::string> &arguments) {
    const std::vector<Benchmark> all = all_benchmarks();
    std::vector<bool> chosen(all.size());
    std::filesystem::path data_dir = "bench-data";
    bool json = false;
    for (auto argument = arguments.begin(); argument != arguments.end(); ++argument) {
        if (*argument == "--json") {
            json = true;
        } else if (*argument == "--dir" && argument + 1 != arguments.end()) {
            data_dir = *++argument;
        } else if (!choose(all, *argument, chosen)) {
            print_usage(all);
            return 2;
        }
    }
    print_library();
    std::filesystem::create_directories(data_dir);
    Results results(data_dir);
    const bool everything = std::count(chosen.begin(), chosen.end(), true) == 0;
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (!everything && !chosen[i]) continue;
        std::fprintf(stderr, "Measuring %s\n", all[i].names[0].c_str());
        all[i].run(results);
    }
    (json ? print_json : print_table)(results.figures());
    return 0;
}

} // namespace
} // namespace ows::bench

int main(int argc, char **argv) {
    try {
        return ows::bench::run_benchmarks({argv + 1, argv + argc});
    } catch (const std::exception &failure) {
        std::fprintf(stderr, "owstream-bench: %s\n", failure.what());
        return 1;
    }
}
