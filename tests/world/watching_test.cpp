// The log, and a generator's own words for its failure.

#include "inspected.hpp"
#include "support/rig.hpp"
#include "support/temp_dir.hpp"

#include <stdexcept>

using namespace ows::test;

namespace {

class LoggedHost : public Host {
public:
    LoggedHost() {
        desc.on_log = [](void *user, std::uint32_t level, const char *text) {
            static_cast<LoggedHost *>(static_cast<Host *>(user))->lines.emplace_back(level, text);
        };
    }
    LoggedHost(const LoggedHost &) = delete;
    LoggedHost &operator=(const LoggedHost &) = delete;
    ~LoggedHost() {
        if (world != nullptr) close();
    }

    [[nodiscard]] std::ptrdiff_t logged(std::uint32_t level, const std::string &part) const {
        return std::ranges::count_if(
            lines, [&](const auto &line) { return line.first == level && mentions(line.second, part); });
    }

    std::vector<std::pair<std::uint32_t, std::string>> lines;
};

} // namespace

TEST_CASE("the log tells of opening and closing, and of no load") {
    const TempDir dir;
    Packer(dir.path("w.ows")).layer("ground", {10, 10, 0}).chunks(square(-9, 9), 70).finish();
    LoggedHost host;
    CHECK(host.try_open(dir.path("none.ows").c_str()) == OWS_ERROR_ABSENT);
    CHECK(host.logged(OWS_LOG_ERROR, host.error.message) == 1);
    host.open(dir.path("w.ows"));
    CHECK(host.logged(OWS_LOG_INFO, "Opened \"" + dir.path("w.ows")) == 1);
    host.add({0, 0, 0}, 50);
    host.settle();
    host.close();
    CHECK(host.count(OWS_EVENT_EVICT) > 100);
    REQUIRE(host.lines.size() == 3);
    CHECK(host.lines.back().second == "The world has closed.");
}

TEST_CASE("the log names a few failures and their recovery, and counts the rest of a flood") {
    LoggedHost host;
    SUBCASE("called back") {}
    SUBCASE("polled") { host.polls = true; }
    host.holds = true;
    host.open_source();
    host.add({5, 5, 0}, 20);
    for (int round = 0; round < 50; ++round) {
        host.settle();
        while (!host.held.empty()) host.answer(0, OWS_ERROR_UNAVAILABLE);
    }
    REQUIRE(host.count(OWS_EVENT_FAIL) == 25);
    for (std::size_t place = 0; place < 25; ++place)
        CHECK(host.logged(OWS_LOG_WARNING, host.seen[place].text) == (place < 8 ? 1 : 0));

    host.answer_all();
    host.frame(1.5);
    host.settle();
    CHECK(host.logged(OWS_LOG_WARNING, "Failed loads that are not listed: 17.") == 1);
    REQUIRE(host.count(OWS_EVENT_LOAD) == 25);
    CHECK(host.logged(OWS_LOG_INFO, "has loaded after all") == 8);
    CHECK(host.logged(OWS_LOG_INFO, "The chunk (0, 0, 0) of layer \"ground\" has loaded after all.") == 1);

    host.holds = true;
    host.invalidate({0, 0}, {0, 0});
    host.settle();
    host.answer(0, OWS_ERROR_CORRUPT);
    host.settle();
    CHECK(host.logged(OWS_LOG_ERROR, "(0, 0, 0) of layer \"ground\" is corrupt") == 1);
}

TEST_CASE("the log tells when the budget is short and when it is enough again, and of mounts and switches") {
    const TempDir dir;
    Packer(dir.path("w.ows")).layer("ground", {10, 10, 0}).chunks(square(-1, 1), 100).finish();
    Packer(dir.path("fix.ows")).layer("ground", {10, 10, 0}).chunk({0, 0}, "fixed").finish();
    LoggedHost host;
    host.desc.budget_bytes = 500;
    host.open(dir.path("w.ows"));
    host.add({5, 5, 0}, 10);
    host.settle();
    CHECK(host.logged(OWS_LOG_WARNING, "Memory is 400 bytes short.") == 1);
    CHECK(host.logged(OWS_LOG_INFO, "fit again") == 0);
    REQUIRE(ows_world_set_budget(host.world, 5000, nullptr) == OWS_OK);
    host.settle();
    CHECK(host.logged(OWS_LOG_INFO, "fit again") == 1);

    host.lines.clear();
    const ows_layer_state off{0, OWS_LAYER_OFF};
    for (const char *name : {"fix.ows", "none.ows"})
        REQUIRE(ows_world_mount(host.world, dir.path(name).c_str(), nullptr, nullptr) == OWS_STARTED);
    REQUIRE(ows_layer_switch(host.world, &off, 1, nullptr, nullptr) == OWS_STARTED);
    for (int frame = 0; frame < 30; ++frame) host.frame();
    CHECK(host.logged(OWS_LOG_INFO, "The mount with ticket 1 has begun: \"" + dir.path("fix.ows")) == 1);
    CHECK(host.logged(OWS_LOG_INFO, "The mount with ticket 1 is done.") == 1);
    CHECK(host.logged(OWS_LOG_ERROR, "The mount with ticket 2 has failed.") == 1);
    CHECK(host.logged(OWS_LOG_INFO, "The switch with ticket 3 has begun: \"ground\" off.") == 1);
    CHECK(host.logged(OWS_LOG_INFO, "The switch with ticket 3 is done.") == 1);
    CHECK(host.lines.size() == 6);
}

TEST_CASE("a log or a profiler that throws changes nothing, and half a profiler is refused") {
    Host host;
    host.desc.on_log = [](void *, std::uint32_t, const char *) { throw std::runtime_error("no console"); };
    host.desc.on_zone_end = [](void *, const char *, std::uint64_t) { throw std::runtime_error("no profiler"); };
    CHECK(host.try_open(nullptr) == OWS_ERROR_ARGUMENT);
    host.desc.on_zone_begin = [](void *, const char *name) -> std::uint64_t {
        if (mentions(name, "windows")) throw std::runtime_error("no profiler");
        return 0;
    };
    host.open_source();
    host.add({5, 5, 0}, 10);
    host.settle();
    CHECK(host.resident() == square(-1, 1));
}

TEST_CASE("a generator's own words reach the event of its failure") {
    Rig rig;
    rig.desc.workers = OWS_NONE;
    std::map<int, std::pair<ows_status, std::string>> failures;
    rig.on_event = [&](const ows_event &event) { failures[event.key.x] = {event.status, event.text}; };
    rig.open();
    rig.add_generator(rig.add_layer("biomes", {10, 0, 0}), [](ows_scope *scope, const ows_key &key, std::uint64_t) {
        std::string accents = "x";
        while (accents.size() < 5000) accents += "é";
        if (key.x == 0) return ows_scope_fail(scope, OWS_ERROR_CORRUPT, "No biome is this cold", nullptr);
        if (key.x == 1) return ows_scope_fail(scope, OWS_ERROR_TIMEOUT, "The noise table is not ready.", nullptr);
        if (key.x == 2) return ows_scope_fail(scope, OWS_ERROR_CORRUPT, accents.c_str(), nullptr);
        CHECK(ows_scope_fail(scope, OWS_OK, "fine", nullptr) == OWS_ERROR_ARGUMENT);
        CHECK(ows_scope_fail(scope, OWS_ERROR_CORRUPT, nullptr, nullptr) == OWS_ERROR_ARGUMENT);
        return ows_status{OWS_ERROR_CORRUPT};
    });
    rig.observe({20, 0, 0}, 15);
    rig.update_until(
        [&] { return ows_world_run_jobs(rig.world, 0, nullptr, nullptr) != OWS_OK || failures.size() == 4; });
    CHECK(failures[0].first == OWS_ERROR_CORRUPT);
    CHECK(mentions(failures[0].second, "\"biomes\" failed on cell (0, 0, 0). No biome is this cold. The load"));
    CHECK(mentions(rig.info({0}).reason, "No biome is this cold."));
    CHECK(failures[1].first == OWS_ERROR_UNAVAILABLE);
    CHECK(mentions(failures[1].second, "The noise table is not ready. The load"));
    CHECK((failures[2].second.size() < 900 && mentions(failures[2].second, "éé. The load")));
    CHECK(mentions(failures[3].second, "It returned \"corrupt\"."));
}
