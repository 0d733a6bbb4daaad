// The C API's door: null pointers, struct sizes, stale handles and calls from callbacks.

#include "support/host.hpp"
#include "support/temp_dir.hpp"

#include <fstream>
#include <stdexcept>

using namespace ows::test;

namespace {

// Calls every function that takes a world and may be called from a callback, with good arguments.
std::vector<ows_status> call_everything(ows_world *world, ows_observer observer, const ows_key &key) {
    auto world_info = sized<ows_world_info>();
    auto stats = sized<ows_stats>();
    auto layer_info = sized<ows_layer_info>();
    auto space_info = sized<ows_space_info>();
    auto observer_info = sized<ows_observer_info>();
    auto chunk_info = sized<ows_chunk_info>();
    const ows_observer_desc desc = Host::observer({5, 5, 0}, 10);
    std::uint32_t number = 0;
    ows_observer added = 0;
    ows_chunk_entry entry{};
    return {
        ows_world_get_info(world, &world_info, nullptr),
        ows_world_get_stats(world, &stats, nullptr),
        ows_world_set_budget(world, 1 << 20, nullptr),
        ows_world_run_jobs(world, 1, &number, nullptr),
        ows_chunk_list(world, nullptr, &entry, 1, &number, nullptr),
        ows_world_verify(world, nullptr, nullptr, nullptr, nullptr),
        ows_layer_find(world, "ground", &number, nullptr),
        ows_layer_get_info(world, 0, &layer_info, nullptr),
        ows_space_add(world, "cave", &number, nullptr),
        ows_space_find(world, "cave", &number, nullptr),
        ows_space_get_info(world, 0, &space_info, nullptr),
        ows_observer_add(world, &desc, &added, nullptr),
        ows_observer_set(world, added, &desc, nullptr),
        ows_observer_move(world, added, 1, 2, 3, nullptr),
        ows_observer_teleport(world, added, 0, 500, 2, 3, nullptr),
        ows_observer_get_info(world, observer, &observer_info, nullptr),
        ows_observer_remove(world, added, nullptr),
        ows_chunk_get_info(world, &key, &chunk_info, nullptr),
    };
}

} // namespace

TEST_CASE("every function, called from every callback, works or returns an error") {
    Host host;
    host.no_hysteresis();
    host.desc.budget_bytes = 300;
    host.content = [](const Id &id) { return bytes_for(id, id.x == 0 && id.y == 0 ? 101 : 100); };
    ows_observer player = 0;
    std::set<std::uint32_t> kinds;
    bool closing = false;
    host.on_event = [&](const ows_event &event) {
        ows_event unused{};
        std::uint32_t count = 0;
        CHECK(ows_world_update(host.world, 0, nullptr) == OWS_ERROR_STATE);
        CHECK(ows_world_poll(host.world, &unused, 1, &count, nullptr) == OWS_ERROR_STATE);
        CHECK(ows_world_close(host.world, 30, nullptr) == OWS_ERROR_STATE);
        CHECK(ows_world_abandon(host.world, nullptr, nullptr, nullptr) == OWS_ERROR_STATE);
        if (closing) {
            const ows_observer_desc desc = Host::observer({5, 5, 0}, 10);
            CHECK(ows_observer_add(host.world, &desc, &player, nullptr) == OWS_ERROR_STATE);
            return;
        }
        if (host.count(OWS_EVENT_OVER_BUDGET) == 0) return;
        CHECK(ows_observer_wait(host.world, player, 30, nullptr) == OWS_ERROR_STATE);
        for (const ows_status status : call_everything(host.world, player, event.key)) CHECK(status == OWS_OK);
        const bool resident = host.shown.contains(Id::of(event.key));
        std::uint64_t handle = 0;
        const ows_status retained = ows_chunk_retain(host.world, &event.key, &handle, nullptr);
        CHECK(retained == (resident || event.kind == OWS_EVENT_EVICT ? OWS_OK : OWS_ERROR_ABSENT));
        CHECK(ows_handle_release(host.world, handle, nullptr) ==
              (retained == OWS_OK ? OWS_OK : OWS_ERROR_STALE_HANDLE));
        CHECK(ows_chunk_set_cost(host.world, &event.key, 5, 0, nullptr) == (resident ? OWS_OK : OWS_ERROR_ABSENT));
        if (kinds.insert(event.kind).second) host.invalidate({-9, -9}, {9, 9});
    };
    host.open_source();
    player = host.add({5, 5, 0}, 10);
    host.settle();
    host.move(player, {15, 5, 0});
    host.settle();
    CHECK(kinds.size() == 5);
    CHECK(host.shown.size() == 8);
    closing = true;
    host.close();
}

TEST_CASE("a null world is an error in every function") {
    const ows_key key{};
    std::uint64_t number = 0;
    std::uint32_t count = 0;
    const void *data = nullptr;
    ows_event event{};
    std::vector<ows_status> statuses = call_everything(nullptr, 1, key);
    statuses.insert(
        statuses.end(),
        {ows_world_update(nullptr, 0, nullptr), ows_world_poll(nullptr, &event, 1, &count, nullptr),
         ows_world_abandon(nullptr, nullptr, nullptr, nullptr), ows_handle_release(nullptr, 1, nullptr),
         ows_world_invalidate(nullptr, &key, &key, nullptr), ows_layer_add(nullptr, nullptr, nullptr, nullptr),
         ows_observer_wait(nullptr, 1, 30, nullptr), ows_request_complete(nullptr, 1, OWS_OK, nullptr, 0, nullptr),
         ows_chunk_retain(nullptr, &key, &number, nullptr), ows_chunk_read(nullptr, &key, &data, &number, nullptr),
         ows_chunk_set_cost(nullptr, &key, 0, 0, nullptr)});
    for (const ows_status status : statuses) CHECK(status == OWS_ERROR_ARGUMENT);
    CHECK(ows_world_close(nullptr, 30, nullptr) == OWS_OK);
}

TEST_CASE("null arguments, bad keys and stale handles are errors") {
    Host host;
    host.holds = true;
    host.open_source();
    const ows_observer gone = host.add({5, 5, 0}, 0);
    host.frame();
    host.remove(gone);
    for (int reuse = 0; reuse < 2; ++reuse) {
        CHECK(ows_observer_remove(host.world, gone, nullptr) == OWS_ERROR_STALE_HANDLE);
        CHECK(ows_observer_move(host.world, gone, 0, 0, 0, nullptr) == OWS_ERROR_STALE_HANDLE);
        CHECK(ows_observer_wait(host.world, gone, 30, nullptr) == OWS_ERROR_STALE_HANDLE);
        host.frame();
        CHECK(ows_handle_release(host.world, host.add({5, 5, 0}, 0), nullptr) == OWS_ERROR_STALE_HANDLE);
    }
    const std::uint64_t request = host.held.at(0).id;
    host.answer();
    CHECK(ows_request_complete(host.world, request, OWS_OK, "x", 1, nullptr) == OWS_ERROR_STALE_HANDLE);

    auto info = sized<ows_chunk_info>();
    for (const Id &bad : {Id{0, 0, 1}, Id{0, 0, 0, 1}, Id{0, 0, 0, 0, 1}, Id{0, 0, 0, 0, 0, 16}}) {
        const ows_key key = bad.key();
        CHECK(ows_chunk_get_info(host.world, &key, &info, nullptr) == OWS_ERROR_ARGUMENT);
    }
    CHECK(ows_chunk_get_info(host.world, nullptr, &info, nullptr) == OWS_ERROR_ARGUMENT);
    CHECK(ows_world_get_stats(host.world, nullptr, nullptr) == OWS_ERROR_ARGUMENT);
    CHECK(ows_observer_add(host.world, nullptr, nullptr, &host.error) == OWS_ERROR_ARGUMENT);
    std::uint32_t layer = 0;
    CHECK(ows_layer_find(host.world, "sky", &layer, &host.error) == OWS_ERROR_ABSENT);
    CHECK(mentions(host.error.message, "\"ground\""));
}

TEST_CASE("a struct may be shorter than the library's, or longer if the rest is zero") {
    struct Newer {
        ows_world_desc known;
        std::uint64_t unknown;
    } desc{};
    ows_world *world = nullptr;
    ows_error error{};
    CHECK(ows_world_open(&desc.known, &world, &error) == OWS_ERROR_ARGUMENT);
    CHECK(mentions(error.message, "struct_size"));

    desc.known.budget_bytes = 1234;
    desc.known.struct_size = sizeof(desc);
    std::uint64_t expected = 1234;
    SUBCASE("longer") {}
    SUBCASE("shorter") {
        desc.known.struct_size = offsetof(ows_world_desc, budget_bytes);
        expected = 256 << 20;
    }
    REQUIRE(ows_world_open(&desc.known, &world, &error) == OWS_OK);
    ows_stats stats{};
    stats.struct_size = offsetof(ows_stats, used_bytes);
    stats.used_bytes = 77;
    CHECK(ows_world_get_stats(world, &stats, nullptr) == OWS_OK);
    CHECK(stats.budget_bytes == expected);
    CHECK(stats.used_bytes == 77);
    CHECK(ows_world_close(world, 30, nullptr) == OWS_OK);

    desc.known.struct_size = sizeof(desc);
    desc.unknown = 1;
    CHECK(ows_world_open(&desc.known, &world, &error) == OWS_ERROR_UNSUPPORTED);
}

TEST_CASE("a world that cannot be opened is named, with the cause") {
    const TempDir dir;
    Host host;
    SUBCASE("from the disk") {}
    SUBCASE("through a file reader") { host.use_file_reader(); }
    CHECK(host.try_open(dir.path("none.ows").c_str()) == OWS_ERROR_ABSENT);
    CHECK(mentions(host.error.message, "none.ows"));
    std::ofstream(dir.path("text.ows")) << std::string(500, 'a');
    CHECK(host.try_open(dir.path("text.ows").c_str()) == OWS_ERROR_CORRUPT);
    CHECK(mentions(host.error.message, "text.ows"));
    CHECK(host.world == nullptr);
}

TEST_CASE("an exception from a callback stops at the door, and the world goes on") {
    Host host;
    host.on_event = [&](const ows_event &) {
        if (host.seen.size() == 3) throw std::runtime_error("no mesh");
    };
    host.open_source();
    const ows_observer player = host.add({5, 5, 0}, 10);
    CHECK(ows_observer_wait(host.world, player, 30, &host.error) == OWS_ERROR_INTERNAL);
    CHECK(mentions(host.error.message, "no mesh"));
    CHECK(ows_observer_wait(host.world, player, 30, nullptr) == OWS_OK);
    CHECK(host.resident() == square(-1, 1));
}
