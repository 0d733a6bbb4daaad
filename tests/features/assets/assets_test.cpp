// Assets are in memory once, within the budget, before whatever needs them and until after.

#include "support/host.hpp"
#include "support/temp_dir.hpp"

#include <fstream>
#include <random>
#include <sstream>

using namespace ows::test;

namespace {

// Follows the assets that a host has, and checks the order of events against what needs what.
struct AssetWatch {
    explicit AssetWatch(Host &host) {
        host.on_event = [this, &host](const ows_event &event) {
            const bool arrives = event.kind == OWS_EVENT_ASSET_LOAD || event.kind == OWS_EVENT_LOAD;
            const bool is_asset = event.kind == OWS_EVENT_ASSET_LOAD || event.kind == OWS_EVENT_ASSET_EVICT;
            const std::string name = is_asset ? event.text : Id::of(event.key).text();
            if (arrives) {
                for (const std::string &need : needs[name]) REQUIRE(present.contains(need));
                REQUIRE(present.insert(name).second);
                ++loads[name];
            } else if (is_asset || event.kind == OWS_EVENT_EVICT) {
                REQUIRE(present.erase(name) == 1);
                for (const std::string &other : present) REQUIRE(std::ranges::count(needs[other], name) == 0);
            }
            REQUIRE(host.stats().peak_bytes <= host.stats().budget_bytes);
        };
    }

    std::map<std::string, std::vector<std::string>> needs;
    std::set<std::string> present;
    std::map<std::string, int> loads;
};

std::uint64_t acquire(Host &host, const char *name) {
    std::uint64_t handle = 0;
    REQUIRE(ows_asset_acquire(host.world, name, &handle, nullptr) == OWS_OK);
    return handle;
}

} // namespace

TEST_CASE("a shared asset is read once, comes before its chunks, and goes with the last of them") {
    const TempDir dir;
    Host host;
    AssetWatch watch(host);
    Packer packer(dir.path("w.ows"), OWS_NONE);
    packer.layer("ground", {10, 0, 0}).asset("bark", std::string(50000, 'b')).asset("tree", "mesh", {"bark"});
    watch.needs["tree"] = {"bark"};
    for (int x = 0; x < 50; ++x) {
        packer.chunk({x}, "forest", {"tree"});
        watch.needs[Id{x}.text()] = {"tree"};
    }
    packer.finish();
    host.no_hysteresis();
    host.open(dir.path("w.ows"));
    const ows_observer player = host.add({5, 0, 0}, 30);
    REQUIRE(ows_observer_wait(host.world, player, 30, nullptr) == OWS_OK);
    CHECK(host.shown.at({0}).bytes == "forest");
    for (int x = 0; x < 60; ++x) {
        CHECK(watch.present.contains("bark") == (x <= 53));
        host.move(player, {5 + (x * 10.0), 0, 0});
        host.settle();
    }
    CHECK(watch.loads["bark"] == 1);
    CHECK(watch.present.empty());
    CHECK(host.stats().read_bytes < 60000);
}

TEST_CASE(
    "an acquired asset loads in the background and stays until its last handle goes; a resident one always stays") {
    const TempDir dir;
    Packer(dir.path("w.ows"))
        .layer("ground", {10, 0, 0})
        .asset("font", "glyphs", {}, OWS_PACK_ASSET_RESIDENT)
        .asset("song", "notes")
        .finish();
    Host host;
    AssetWatch watch(host);
    host.open(dir.path("w.ows"));
    REQUIRE(ows_observer_wait(host.world, host.add({0, 0, 0}, 5), 30, nullptr) == OWS_OK);
    CHECK(watch.present == std::set<std::string>{"font"});

    const std::array handles{acquire(host, "song"), acquire(host, "song"), acquire(host, "font")};
    CHECK_FALSE(watch.present.contains("song"));
    host.settle();
    ows_key key{};
    REQUIRE(ows_asset_find(host.world, "song", &key, nullptr) == OWS_OK);
    CHECK(std::string(static_cast<const char *>(host.info(Id::of(key)).data), 5) == "notes");
    auto info = sized<ows_asset_info>();
    REQUIRE(ows_asset_get_info(host.world, static_cast<std::uint32_t>(key.x), &info, nullptr) == OWS_OK);
    CHECK((std::string(info.name) == "song" && info.size == 5));
    for (const std::uint64_t handle : handles) {
        CHECK(watch.present.contains("song") == (handle != handles[2]));
        CHECK(ows_handle_release(host.world, handle, nullptr) == OWS_OK);
        host.settle();
    }
    CHECK(watch.present == std::set<std::string>{"font"});
    CHECK(ows_asset_find(host.world, "drum", &key, &host.error) == OWS_ERROR_ABSENT);
    CHECK(mentions(host.error.message, "drum"));

    acquire(host, "song");
    host.settle();
    host.close();
    CHECK(watch.present.empty());
}

TEST_CASE("a chunk whose asset is corrupt fails and names it, until the file is mended and it is invalidated") {
    const TempDir dir;
    const std::string path = dir.path("w.ows");
    Packer(path, OWS_NONE)
        .layer("ground", {10, 0, 0})
        .asset("bark", "texture bytes")
        .asset("tree", "mesh", {"bark"})
        .chunk({0}, "a", {"tree"})
        .chunk({1}, "b")
        .finish();
    std::ostringstream file;
    file << std::ifstream(path, std::ios::binary).rdbuf();
    std::string bytes = file.str();
    bytes[bytes.find("texture bytes")] = 'T';
    std::ofstream(path, std::ios::binary) << bytes;

    Host host;
    host.open(path);
    CHECK(ows_observer_wait(host.world, host.add({5, 0, 0}, 10), 30, &host.error) == OWS_ERROR_CORRUPT);
    CHECK(mentions(host.error.message, "bark"));
    CHECK(mentions(host.error.message, "(0, 0, 0)"));
    CHECK(host.resident() == Ids{{1}});

    std::fstream(path, std::ios::binary | std::ios::in | std::ios::out) << file.str();
    host.invalidate({0}, {0});
    host.settle();
    CHECK(host.resident() == Ids{{0}, {1}});
}

TEST_CASE("small far chunks give up their large assets for those of near ones") {
    const TempDir dir;
    Packer packer(dir.path("w.ows"));
    packer.layer("ground", {10, 0, 0});
    for (int x = 0; x < 20; ++x) {
        const std::string name = "texture" + std::to_string(x);
        packer.asset(name.c_str(), std::string(1000, 't')).chunk({x}, "c", {name.c_str()});
    }
    packer.finish();
    Host host;
    host.desc.budget_bytes = 3500;
    host.open(dir.path("w.ows"));
    const ows_observer player = host.add({55, 0, 0}, 40);
    for (int x = 5; x < 15; ++x) {
        host.move(player, {5 + (x * 10.0), 0, 0});
        host.settle();
        CHECK(host.resident() == Ids{{x - 1}, {x}, {x + 1}});
        CHECK(host.info(player).readiness == OWS_READINESS_CANNOT_FIT);
    }
    CHECK(host.stats().peak_bytes <= 3500);
}

TEST_CASE("under random moves and orders of completion, assets keep their order and nothing waits for ever") {
    for (unsigned seed = 0; seed < 30; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        const TempDir dir;
        Host host;
        AssetWatch watch(host);
        Packer packer(dir.path("w.ows"));
        packer.layer("ground", {10, 10, 0});
        std::deque<std::string> names;
        const auto pick = [&](const std::string &user) {
            std::vector<const char *> picked;
            for (auto count = random() % 3; count > 0 && !names.empty(); --count)
                picked.push_back(names[random() % names.size()].c_str());
            watch.needs[user].assign(picked.begin(), picked.end());
            return picked;
        };
        for (int asset = 0; asset < 30; ++asset) {
            const std::string name = "asset" + std::to_string(asset);
            packer.asset(name.c_str(), std::string(random() % 500, 'a'), pick(name));
            names.push_back(name);
        }
        for (const Id &id : square(-8, 8)) packer.chunk(id, bytes_for(id, 30), pick(id.text()));
        packer.finish();

        const bool ample = seed % 2 == 0;
        host.desc.budget_bytes = ample ? 1 << 20 : 2000 + (random() % 3000);
        host.desc.lookahead_s = seed % 3 == 0 ? 0.5 : double{OWS_NONE};
        host.desc.hysteresis_s = 0.1;
        host.polls = seed % 5 == 0;
        host.holds = true;
        host.use_file_reader();
        host.open(dir.path("w.ows"));
        const ows_observer player = host.add({0, 0, 0}, 15);
        Point at{};
        for (int frame = 0; frame < 150; ++frame) {
            for (std::size_t axis = 0; axis < 2; ++axis)
                at[axis] = std::clamp(at[axis] + static_cast<double>(random() % 13) - 6, -60.0, 60.0);
            host.move(player, at);
            host.frame();
            for (auto answers = random() % 5; answers > 0 && !host.held.empty(); --answers)
                host.answer(random() % host.held.size());
        }
        host.answer_all();
        host.settle();
        const std::uint32_t readiness = host.info(player).readiness;
        CHECK((readiness == OWS_READINESS_READY || (!ample && readiness == OWS_READINESS_CANNOT_FIT)));
        host.close();
        CHECK(watch.present.empty());
    }
}
