// The statistics of layers, pools and phases, against the host's own counts.

#include "inspected.hpp"
#include "support/temp_dir.hpp"

#include <random>

using namespace ows::test;

namespace {

// A layer's statistics as they follow from the events.
ows_layer_stats counted_by(const Host &host, int layer) {
    ows_layer_stats counted{};
    for (const Host::Seen &event : host.seen) {
        if (event.id.layer != layer) continue;
        const bool loads = event.kind == OWS_EVENT_LOAD || event.kind == OWS_EVENT_ASSET_LOAD;
        const bool evicts = event.kind == OWS_EVENT_EVICT || event.kind == OWS_EVENT_ASSET_EVICT;
        counted.loads += loads ? 1 : 0;
        counted.evictions += evicts ? 1 : 0;
        counted.failures += event.kind == OWS_EVENT_FAIL ? 1 : 0;
        counted.resident_bytes += loads ? event.size : evicts ? 0 - event.size : 0;
    }
    return counted;
}

// Of the layers "ground" and "sourced", by asking about each cell.
void check_states(const Host &host, int layer, std::size_t chunk_bytes) {
    std::map<std::uint32_t, std::uint64_t> in_state;
    for (const Id &id : square(-12, 12, layer)) ++in_state[host.info(id).state];
    const ows_layer_stats stats = layer_stats(host, static_cast<std::uint32_t>(layer));
    CHECK(stats.loading_chunks == in_state[OWS_CHUNK_LOADING]);
    CHECK(stats.cached_chunks == in_state[OWS_CHUNK_CACHED]);
    CHECK(stats.cached_bytes == in_state[OWS_CHUNK_CACHED] * chunk_bytes);
}

ows_phase_times phase_times(const Host &host) {
    auto times = sized<ows_phase_times>();
    REQUIRE(ows_world_get_phase_times(host.world, &times, nullptr) == OWS_OK);
    return times;
}

} // namespace

TEST_CASE("each layer's statistics are those that its events and its cells' states add up to") {
    const TempDir dir;
    Packer packer(dir.path("w.ows"));
    packer.layer("ground", {10, 10, 0}).chunks(square(-9, 9), 70).layer("props", {10, 10, 0});
    packer.asset("oak", "triangles").asset("fir", "needles");
    packer.chunk({-4, 0, 0, 1}, "", {"oak"}).chunk({4, 0, 0, 1}, "", {"fir"}).finish();
    Host host;
    host.no_hysteresis();
    host.holds = true;
    SUBCASE("called back") {}
    SUBCASE("polled") { host.polls = true; }
    host.open(dir.path("w.ows"));
    host.add_source("sourced", {10, 10, 0});
    const ows_observer walker = host.add({0, 0, 0}, 25);

    std::mt19937 random(5);
    for (int frame = 0; frame < 120; ++frame) {
        host.move(walker, {70 * std::sin(frame / 9.0), 10 * std::cos(frame / 5.0), 0});
        host.frame();
        while (!host.held.empty() && random() % 8 != 0)
            host.answer(0, random() % 20 == 0 ? OWS_ERROR_UNAVAILABLE : OWS_OK);
        std::uint64_t resident_bytes = 0, loads = 0;
        for (const int layer : {0, 1, 2, int{OWS_ASSET_LAYER}}) {
            const ows_layer_stats stats = layer_stats(host, static_cast<std::uint32_t>(layer));
            const ows_layer_stats counted = counted_by(host, layer);
            REQUIRE(std::tie(stats.loads, stats.evictions, stats.failures) ==
                    std::tie(counted.loads, counted.evictions, counted.failures));
            CHECK(stats.resident_chunks == counted.loads - counted.evictions);
            // A prop holds the number of its asset, and nothing else.
            CHECK(stats.resident_bytes == (layer == 1 ? 4 * stats.resident_chunks : counted.resident_bytes));
            resident_bytes += stats.resident_bytes;
            loads += layer != OWS_ASSET_LAYER ? stats.loads : 0;
        }
        CHECK(resident_bytes == host.stats().resident_bytes);
        CHECK(loads == host.stats().loads);
        check_states(host, 0, 70);
        check_states(host, 2, host.chunk_bytes);
    }
    CHECK(layer_stats(host, 0).cached_chunks > 20);
    CHECK(layer_stats(host, 2).failures > 0);
    CHECK(layer_stats(host, OWS_ASSET_LAYER).evictions > 1);

    auto stats = sized<ows_layer_stats>();
    CHECK(ows_layer_get_stats(host.world, 3, &stats, nullptr) == OWS_ERROR_ARGUMENT);
    CHECK(ows_layer_get_stats(host.world, 256, &stats, nullptr) == OWS_ERROR_ARGUMENT);
    CHECK(ows_layer_get_stats(host.world, 0, nullptr, nullptr) == OWS_ERROR_ARGUMENT);
}

TEST_CASE("a layer tells how many uploads wait, and how long they have been taking") {
    Host host;
    host.open_source();
    host.add_source("other", {10, 10, 0});
    ask_for_uploads(host, 0);
    host.add({5, 5, 0}, 10);
    host.settle();
    CHECK(layer_stats(host, 0).uploading_chunks == 9);
    CHECK(layer_stats(host, 0).upload_s == 0);
    host.frame(0.25);
    for (const Id &id : square(0, 1)) finish_upload(host, id);
    CHECK(layer_stats(host, 0).uploading_chunks == 5);
    CHECK(layer_stats(host, 0).upload_s == 0.25);
    CHECK(layer_stats(host, 1).uploading_chunks == 0);
    CHECK(layer_stats(host, 1).upload_s == 0);
}

TEST_CASE("a pool tells what the required chunks cost, whether they fit or not, and each layer tells its part") {
    const TempDir dir;
    Packer packer(dir.path("w.ows"));
    packer.layer("near", {10, 10, 0}).layer("far", {10, 10, 0});
    for (const int layer : {0, 1}) {
        for (const Id &id : square(-3, 3, layer)) {
            const ows_pool_cost cost{"video", layer == 0 ? 1000U : 7U};
            const ows_pack_chunk_desc chunk{sizeof chunk, 0, id.key(), "x", 1, nullptr, 0, 0, &cost, 1};
            REQUIRE(ows_pack_add_chunk(packer.get(), &chunk, nullptr) == OWS_OK);
        }
    }
    packer.finish();
    Host host;
    host.open(dir.path("w.ows"));
    add_named(host, nullptr, {5, 5, 0}, 20, 10);
    for (const std::uint64_t budget_bytes : {4500U, 100000U, 12000U, 2000U}) {
        REQUIRE(ows_pool_set(host.world, "video", budget_bytes, nullptr, nullptr) == OWS_OK);
        host.settle();
        auto pool = sized<ows_pool_info>();
        REQUIRE(ows_pool_get_info(host.world, 0, &pool, nullptr) == OWS_OK);
        CHECK(pool.required_bytes == 9 * 1007);
        const ows_layer_stats near = layer_stats(host, 0), far = layer_stats(host, 1);
        CHECK(near.pool_bytes[0] == 1000 * near.resident_chunks);
        CHECK(far.pool_bytes[0] == 7 * far.resident_chunks);
        CHECK(near.pool_bytes[0] + far.pool_bytes[0] == pool.used_bytes);
        CHECK(pool.used_bytes > 0);
    }
}

TEST_CASE("an update's time is put down to the phase in which the clock moved") {
    Host host;
    host.desc.frame_budget_s = INFINITY;
    // Each zone of a phase takes a time of its own, so that any mix-up shows in the sums.
    host.desc.on_zone_begin = [](void *user, const char *name) -> std::uint64_t {
        static const std::map<std::string, double> times_s{{"owstream collect", 1},    {"owstream chores", 4},
                                                           {"owstream save", 16},      {"owstream windows", 64},
                                                           {"owstream schedule", 256}, {"owstream on_event", 1024}};
        auto &time_s = static_cast<Host *>(user)->time_s;
        if (times_s.contains(name)) time_s = time_s + times_s.at(name);
        return 0;
    };
    host.desc.on_zone_end = [](void *, const char *, std::uint64_t) {};
    host.open_source();
    host.add({5, 5, 0}, 10);
    host.frame(0);
    CHECK(phase_times(host).update_s == 0);

    std::size_t before = 0;
    for (int frames = 0; frames < 10 && host.seen.empty(); ++frames) host.frame(0);
    for (int frames = 0; frames < 10; ++frames) {
        const auto events = static_cast<double>(host.seen.size() - std::exchange(before, host.seen.size()));
        const ows_phase_times times = phase_times(host);
        // An update tidies up at its end too, and schedules again after any events.
        CHECK(std::array{times.collect_s, times.chores_s, times.save_s, times.windows_s} ==
              std::array{1.0, 8.0, 16.0, 64.0});
        CHECK(times.schedule_s == (events > 0 ? 512 : 256));
        CHECK(times.events_s == 1024 * events);
        CHECK(times.update_s == 89 + times.schedule_s + times.events_s);
        host.frame(0);
    }
    CHECK(before == 9);
}

TEST_CASE("a world reads the clock for its phases only once the host has asked for them") {
    static int readings = 0;
    Host host;
    host.desc.clock = [](void *) { return ++readings, 0.0; };
    host.open_source();
    const auto readings_in_update = [&] {
        const int before = readings;
        host.frame();
        return readings - before;
    };
    const int usual = readings_in_update();
    static_cast<void>(host.stats());
    static_cast<void>(layer_stats(host, 0));
    CHECK(readings_in_update() == usual);
    phase_times(host);
    CHECK(readings_in_update() > usual);
}
