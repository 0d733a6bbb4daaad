// How many slices are open, and who waits while one opens.

#include "io/reading.hpp"
#include "support/temp_dir.hpp"

#include <future>

using namespace ows::test;

TEST_CASE("a world has at most 256 slices open, among all its patches and readers") {
    const TempDir dir;
    constexpr int packs = 4;
    constexpr int slices_each = 72;
    std::vector<std::string> paths;
    for (int pack = 0; pack < packs; ++pack) {
        Packer packer(paths.emplace_back(dir.path(std::to_string(pack))), OWS_NONE, packs);
        packer.layer("ground", {10, 10, 0});
        for (int slice = 0; slice < slices_each; ++slice) packer.chunks({{(slice * packs) + pack, 0}}, 20);
        packer.finish();
    }
    Host host;
    SUBCASE("with no workers") {}
    SUBCASE("with workers") { host.desc.workers = 3; }
    host.use_file_reader();
    host.open(paths[0], {paths.begin() + 1, paths.end()});
    add_copying_generator(host);
    std::vector<ows_observer> players(slices_each);
    for (int slice = 0; slice < slices_each; ++slice) players[slice] = host.add({(slice * 40.0) + 20, 5, 0}, 15);
    for (const ows_observer player : players) REQUIRE(ows_observer_wait(host.world, player, 100, nullptr) == OWS_OK);
    for (int x = 0; x < packs * slices_each; ++x) {
        REQUIRE(host.shown.at({x, 0}).bytes == bytes_for({x, 0}, 20));
        REQUIRE(host.shown.at({x, 0, 0, 1}).bytes == bytes_for({x, 0}, 20));
        REQUIRE(read_now(host, {x, 0}) == bytes_for({x, 0}, 20));
    }
    CHECK(ows_world_verify(host.world, nullptr, nullptr, nullptr, nullptr) == OWS_OK);
    CHECK(host.most_open_files == packs + 256);
}

TEST_CASE("while one slice is slow to open, another thread reads the other slices") {
    const TempDir dir;
    Packer(dir.path("world"), 1, 1).layer("ground", {10, 10, 0}).chunks(square(0, 1), 50).finish();
    Host host;
    host.use_file_reader();
    host.open(dir.path("world"));
    std::atomic<int> opens = 0;
    std::future<ows_status> other_thread;
    host.on_open = [&](const std::string &) {
        if (++opens > 1) return;
        other_thread = std::async(std::launch::async, ows_world_run_jobs, host.world, 0U, nullptr, nullptr);
        // The time-out only turns a deadlock into a failure.
        CHECK(other_thread.wait_for(std::chrono::seconds(60)) == std::future_status::ready);
        CHECK(opens == 4);
    };
    host.add({10, 10, 0}, 5);
    host.settle();
    CHECK(other_thread.get() == OWS_OK);
    CHECK(host.resident() == square(0, 1));
    CHECK(opens == 4);
}
