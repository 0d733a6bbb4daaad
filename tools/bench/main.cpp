// owstream-bench [--json] [--dir FOLDER] [NAME...]

#include "bench.hpp"

#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <utility>

namespace ows::bench {
namespace {

struct Benchmark {
    // Its group, and the ratios in it: any of them asks for it.
    std::vector<std::string> names;
    void (*run)(Results &);
};

std::vector<Benchmark> all_benchmarks() {
    return {
        {{"small", "small_vs_loose", "small_vs_sqlite", "small_vs_lmdb"}, bench_small_chunks},
        {{"large", "large_vs_zstd"}, bench_large_chunks},
        {{"crossing", "crossing_vs_rescan"}, bench_crossing},
        {{"walk"}, bench_walk},
        {{"crowd"}, bench_crowd},
        {{"footprint"}, bench_footprint},
        {{"saves", "saves_vs_sqlite"}, bench_saves},
        {{"editing"}, bench_editing},
        {{"regions", "regions_vs_global_lock"}, bench_regions},
        {{"entities"}, bench_entities},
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
    std::printf("%-36s %12s %12s %12s\n", "", "median", "least", "most");
    for (const Figure &figure : figures) {
        const int digits = figure.median >= 100 ? 0 : 2;
        std::printf("%-36s %12.*f %12.*f %12.*f\n", figure.name.c_str(), digits, figure.median, digits, figure.least,
                    digits, figure.most);
    }
}

int run_benchmarks(const std::vector<std::string> &arguments) {
    const std::vector<Benchmark> all = all_benchmarks();
    std::vector<bool> chosen(all.size());
    std::filesystem::path data_dir = "bench-data";
    bool json = false;
    for (auto argument = arguments.begin(); argument != arguments.end(); ++argument) {
        const auto named = std::ranges::find_if(
            all, [&](const Benchmark &one) { return std::ranges::count(one.names, *argument) > 0; });
        if (*argument == "--json") {
            json = true;
        } else if (*argument == "--dir" && argument + 1 != arguments.end()) {
            data_dir = *++argument;
        } else if (named != all.end()) {
            chosen[static_cast<std::size_t>(named - all.begin())] = true;
        } else {
            std::fprintf(stderr, "usage: owstream-bench [--json] [--dir FOLDER] [NAME...]\nNames:");
            for (const Benchmark &one : all) {
                for (const std::string &name : one.names) std::fprintf(stderr, " %s", name.c_str());
            }
            std::fprintf(stderr, "\n");
            return 2;
        }
    }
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
