// Hysteresis runs from when a chunk left the windows, whatever is done to the chunk since.

#include "support/host.hpp"

#include <owstream/regions.h>

using namespace ows::test;

namespace {

// Walks a cell a second along a road of seven rows, and calls `touch` once a second.
Ids resident_after_a_walk(const std::function<void(Host &)> &touch) {
    Host host;
    host.content = [](const Id &id) { return std::abs(id.y) <= 3 ? std::optional(bytes_for(id, 100)) : std::nullopt; };
    host.open_source();
    const std::uint32_t layer = 0;
    const ows_region_setup_desc regions{sizeof regions, 1, &layer, {10, 10, 0}, 1, 0};
    REQUIRE(ows_region_setup(host.world, &regions, nullptr) == OWS_OK);
    const ows_observer walker = host.add(Host::observer({25, 5, 0}, 20, OWS_SHAPE_SPHERE));
    host.settle();
    for (int frame = 0; frame < 300; ++frame) {
        host.move(walker, {25.0 + frame, 5, 0});
        host.frame(0.1);
        host.settle();
        if (frame % 10 == 0) touch(host);
    }
    return host.resident();
}

ows_write edit_of(const Id &id) { return {OWS_WRITE_CHUNK, 0, id.key(), nullptr, "edited", 6, nullptr, {}}; }

void write_each(Host &host) {
    for (const Id &id : host.resident()) {
        const ows_write write = edit_of(id);
        REQUIRE(ows_world_write(host.world, &write, 1, nullptr) == OWS_OK);
    }
}

void declare_each_cost(Host &host) {
    for (const Id &id : host.resident()) {
        const ows_key key = id.key();
        REQUIRE(ows_chunk_set_cost(host.world, &key, 1000, 0, nullptr) == OWS_OK);
    }
}

void run_a_writing_kernel(Host &host) {
    const auto kernel = [](void *, ows_scope *scope, const ows_region *region) {
        const ows_write write = edit_of({region->x, region->y});
        return ows_scope_write(scope, &write, 1, nullptr);
    };
    const ows_run_desc run{sizeof run, 0, kernel, nullptr, 1, 1};
    std::uint32_t regions = 0;
    REQUIRE(ows_region_run(host.world, &run, 30, &regions, nullptr) == OWS_OK);
    REQUIRE(regions > 0);
}

} // namespace

TEST_CASE("writing a lingering chunk, or declaring its cost, does not make it stay longer") {
    const Ids untouched = resident_after_a_walk([](Host &) {});
    CHECK(untouched.size() == 38);
    Ids touched;
    SUBCASE("writes") { touched = resident_after_a_walk(write_each); }
    SUBCASE("costs") { touched = resident_after_a_walk(declare_each_cost); }
    SUBCASE("a kernel") { touched = resident_after_a_walk(run_a_writing_kernel); }
    REQUIRE(touched.size() == untouched.size());
    CHECK(touched == untouched);
}
