// The time to open a world and the memory of a small program, at one and at ten million chunks.

#include "worlds.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>

namespace ows::bench {
namespace {

// What footprint.c prints for this world.
std::pair<double, double> run_footprint(std::string pack) {
    std::string program =
        (std::filesystem::read_symlink("/proc/self/exe").parent_path() / "owstream-footprint").string();
    std::array<int, 2> ends{};
    expect(::pipe(ends.data()) == 0, "a pipe opens");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    const std::array<char *, 3> arguments{program.data(), pack.data(), nullptr};
    pid_t child = 0;
    int status = ::posix_spawn(&child, program.c_str(), &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    ::close(ends[1]);
    std::array<char, 128> line{};
    std::pair<double, double> figures;
    const bool ran = status == 0 && ::waitpid(child, &status, 0) == child && status == 0 &&
                     ::read(ends[0], line.data(), line.size() - 1) > 0 &&
                     std::sscanf(line.data(), "%lf %lf", &figures.first, &figures.second) == 2;
    ::close(ends[0]);
    expect(ran, "owstream-footprint runs");
    return figures;
}

} // namespace

void bench_footprint(Results &results) {
    const std::array<std::pair<std::string, std::string>, 2> worlds{
        {{"1m", small_pack(results)}, {"10m", pack_of(results, "small-10m.ows", small_chunk, 3163)}}};
    for (const auto &[size, pack] : worlds) {
        std::vector<double> cold_ms, warm_ms, resident_mib;
        for (int round = 0; round < 9; ++round) {
            drop_from_cache(pack);
            cold_ms.push_back(run_footprint(pack).first);
            const auto [open_ms, resident_kib] = run_footprint(pack);
            warm_ms.push_back(open_ms);
            resident_mib.push_back(resident_kib / 1024);
        }
        results.add("open_" + size + "_ms", warm_ms);
        results.add("open_" + size + "_cold_ms", cold_ms);
        results.add("resident_" + size + "_mib", resident_mib);
    }
}

} // namespace ows::bench
