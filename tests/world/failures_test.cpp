// Absent, corrupt and unavailable are three different results, and content may change underneath.

#include "support/host.hpp"
#include "support/temp_dir.hpp"

#include <fstream>
#include <sstream>

using namespace ows::test;

namespace {

std::string read_whole(const std::string &path) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return bytes.str();
}

} // namespace

TEST_CASE("a damaged chunk is reported as corrupt by name, and the others still load") {
    const TempDir dir;
    const std::string path = dir.path("w.ows");
    Packer(path, OWS_NONE).layer("ground", {10, 10, 0}).chunks(square(0, 3), 100).finish();
    std::string file = read_whole(path);
    const auto place_of = [&](const Id &id) { return file.find(bytes_for(id, 100)); };
    Id victim{1, 2};

    SUBCASE("a flipped bit") { file[place_of(victim) + 50] ^= 4; }
    SUBCASE("another chunk's record, checksum and all") {
        file.replace(place_of(victim) - 8, 108, file.substr(place_of({2, 2}) - 8, 108));
    }
    SUBCASE("a cut file") {
        for (const Id &id : square(0, 3)) victim = place_of(id) > place_of(victim) ? id : victim;
        file.resize(place_of(victim) + 99);
    }
    std::ofstream(path, std::ios::binary) << file;

    Host host;
    host.open(path);
    const ows_observer player = host.add({20, 20, 0}, 50);
    CHECK(ows_observer_wait(host.world, player, 30, &host.error) == OWS_ERROR_CORRUPT);
    CHECK(mentions(host.error.message, path));
    CHECK(mentions(host.error.message, "(" + std::to_string(victim.x) + ", " + std::to_string(victim.y) + ", 0)"));
    CHECK(host.info(player).readiness == OWS_READINESS_FAILED);
    CHECK(host.info(victim).state == OWS_CHUNK_CORRUPT);
    Ids others = square(0, 3);
    others.erase(victim);
    CHECK(host.resident() == others);

    const std::uint64_t reads = host.stats().reads;
    host.frame(100);
    host.settle();
    CHECK(host.stats().reads == reads);
    CHECK(host.count(OWS_EVENT_FAIL) == 1);
}

TEST_CASE("whichever byte of a pack is damaged, no wrong chunk is delivered and the wait ends") {
    const TempDir dir;
    const std::string path = dir.path("w.ows");
    Packer(path).layer("ground", {10, 10, 0}).chunks(square(-1, 0), 60).finish();
    const std::string file = read_whole(path);
    for (std::size_t at = 0; at < file.size(); at += 3) {
        std::string damaged = file;
        damaged[at] ^= 0x10;
        std::ofstream(path, std::ios::binary) << damaged;
        Host host;
        if (host.try_open(path.c_str()) != OWS_OK) continue;
        CHECK(ows_observer_wait(host.world, host.add({0, 0, 0}, 5), 30, nullptr) == OWS_ERROR_CORRUPT);
        for (const auto &[id, shown] : host.shown) CHECK(shown.bytes == bytes_for(id, 60));
    }
}

TEST_CASE("an unavailable chunk is reported once and retried with back-off until it comes") {
    const TempDir dir;
    Packer(dir.path("w.ows")).layer("ground", {10, 10, 0}).chunks({{0, 0}}, 100).finish();
    Host host;
    host.holds = true;
    host.use_file_reader();
    SUBCASE("from a source") { host.open_source(); }
    SUBCASE("from a file, index and all") { host.open(dir.path("w.ows")); }
    const ows_observer player = host.add({5, 5, 0}, 0);
    std::vector<double> tries;
    for (int frame = 0; frame < 60 * 40; ++frame) {
        host.frame();
        if (host.held.empty()) continue;
        tries.push_back(host.time_s);
        host.answer(0, OWS_ERROR_UNAVAILABLE);
    }
    REQUIRE(tries.size() >= 8);
    CHECK(tries.size() <= 11);
    CHECK(tries[1] - tries[0] < 0.2);
    CHECK(tries[6] - tries[5] > 3);
    CHECK(host.count(OWS_EVENT_FAIL) == 1);
    CHECK(host.seen[0].status == OWS_ERROR_UNAVAILABLE);
    CHECK(host.info(Id{0, 0}).state == OWS_CHUNK_RETRYING);
    CHECK(host.info(player).readiness == OWS_READINESS_PENDING);

    host.holds = false;
    host.frame(10);
    host.settle();
    CHECK(host.resident() == Ids{{0, 0}});
}

TEST_CASE("a source fills the gaps of a pack, but not what a patch deleted; absent cells are no failure") {
    const TempDir dir;
    Packer(dir.path("w.ows")).layer("ground", {10, 0, 0}).chunk({0}, "packed").chunk({1}, "doomed").finish();
    Packer(dir.path("p.ows")).layer("ground", {10, 0, 0}).chunk({1}, "", {}, OWS_PACK_CHUNK_DELETED).finish();
    Host host;
    host.content = [](const Id &id) -> std::optional<std::string> {
        if (id.x == -2) return std::nullopt;
        return id.x == 2 ? "" : "made";
    };
    host.open(dir.path("w.ows"), {dir.path("p.ows")});
    host.add_source("ground", {10, 0, 0});
    REQUIRE(ows_observer_wait(host.world, host.add({5, 0, 0}, 20), 30, nullptr) == OWS_OK);
    CHECK(host.resident() == Ids{{-1}, {0}, {2}});
    CHECK(host.shown.at({-1}).bytes == "made");
    CHECK(host.shown.at({0}).bytes == "packed");
    CHECK(host.info(Id{-2}).state == OWS_CHUNK_ABSENT);
    CHECK(host.count(OWS_EVENT_FAIL) == 0);
    CHECK(host.stats().used_bytes == 10);
}

TEST_CASE("a source that gives more than it declared has given a corrupt chunk") {
    Host host;
    host.content = [](const Id &id) { return bytes_for(id, 101); };
    host.open_source();
    CHECK(ows_observer_wait(host.world, host.add({5, 5, 0}, 0), 30, &host.error) == OWS_ERROR_CORRUPT);
    CHECK(mentions(host.error.message, "max_chunk_bytes"));
}

TEST_CASE("invalidated chunks come again as changed, go if they have gone, and appear if they are new") {
    Host host;
    host.use_prepare();
    SUBCASE("with callbacks") {}
    SUBCASE("polled") { host.polls = true; }
    int version = 0;
    host.content = [&](const Id &id) -> std::optional<std::string> {
        if (id.x == version) return std::nullopt;
        return bytes_for(id, 100, version);
    };
    host.open_source({10, 0, 0});
    const ows_observer player = host.add({5, 0, 0}, 30);
    host.settle();
    host.seen.clear();

    version = 1;
    host.invalidate({-1}, {1});
    CHECK(host.info(player).readiness == OWS_READINESS_PENDING);
    host.settle();
    CHECK(host.seen.size() == 3);
    CHECK(host.count(OWS_EVENT_CHANGE) == 1);
    CHECK(host.resident() == Ids{{-3}, {-2}, {-1}, {0}, {2}, {3}});
    CHECK(host.shown.at({-1}).bytes == bytes_for({-1}, 100, 1));
    CHECK(host.shown.at({-2}).bytes == bytes_for({-2}, 100, 0));
}

TEST_CASE("a changed chunk gets through a budget that has no room for both versions") {
    Host host;
    host.desc.budget_bytes = 300;
    int version = 0;
    host.content = [&](const Id &id) { return bytes_for(id, 100, version); };
    host.open_source({10, 0, 0});
    host.add({5, 0, 0}, 10);
    host.settle();
    version = 1;
    host.invalidate({-1}, {1});
    host.settle();
    CHECK(host.shown.size() == 3);
    for (const auto &[id, shown] : host.shown) CHECK(shown.bytes == bytes_for(id, 100, 1));
    CHECK(host.stats().peak_bytes == 300);
}

TEST_CASE("only the slices near a window are open") {
    const TempDir dir;
    Packer(dir.path("world"), 1, 20).layer("ground", {10, 10, 0}).chunks(square(-40, 59), 40).finish();
    Host host;
    host.no_hysteresis();
    host.use_file_reader();
    host.open(dir.path("world"));
    const ows_observer player = host.add({-355, -355, 0}, 30);
    for (int step = 0; step < 90; ++step) {
        const Point at{-355 + (step * 10.0), -355 + (step * 9.0), 0};
        host.move(player, at);
        host.settle();
        REQUIRE(host.resident() == brute_window(at, 30, {10, 10, 0}, true));
    }
    for (const auto &[id, shown] : host.shown) CHECK(shown.bytes == bytes_for(id, 40));
    CHECK(host.most_open_files == 1 + 4);
}
