// Levels of detail never leave a hole or an overlap.

#include "support/host.hpp"

#include <random>

using namespace ows::test;

namespace {

Id above(const Id &id, int lod) {
    return {id.x >> (lod - id.lod), id.y >> (lod - id.lod), id.z >> (lod - id.lod), id.layer, id.space, lod};
}

struct DetailHost : Host {
    DetailHost() {
        on_event = [this](const ows_event &event) {
            const Id id = Id::of(event.key);
            if (event.kind == OWS_EVENT_SHOW) REQUIRE((shown.contains(id) && drawn.insert(id).second));
            if (event.kind == OWS_EVENT_HIDE) REQUIRE(drawn.erase(id) == 1);
            if (event.kind == OWS_EVENT_EVICT) REQUIRE_FALSE(drawn.contains(id));
            time_s = time_s + 0.001;
        };
    }
    DetailHost(const DetailHost &) = delete;
    DetailHost &operator=(const DetailHost &) = delete;
    ~DetailHost() {
        if (world != nullptr) close();
        CHECK(drawn.empty());
    }

    ows_observer start(int level_count, const Point &at, double radius) {
        levels = level_count;
        REQUIRE(try_open(nullptr) == OWS_OK);
        add_source("ground", {10, 10, 0}, static_cast<std::uint32_t>(levels));
        ows_observer_desc eye = observer(at, radius, OWS_SHAPE_SPHERE);
        eye.lod_count = static_cast<std::uint32_t>(levels);
        return add(eye);
    }

    // Each level 0 cell that exists under a resident chunk has exactly one chunk drawn over it.
    void check_cover() {
        for (const auto &entry : shown) {
            const Id &id = entry.first;
            for (int cell = 0; cell < 1 << (2 * id.lod); ++cell) {
                const Id fine{(id.x << id.lod) + (cell % (1 << id.lod)), (id.y << id.lod) + (cell >> id.lod)};
                int over = 0;
                for (int lod = 0; lod < levels; ++lod) over += drawn.contains(above(fine, lod)) ? 1 : 0;
                if (over != 1) REQUIRE((over == 0 && !content(fine)));
            }
        }
    }

    int levels = 0;
    Ids drawn;
};

} // namespace

TEST_CASE("children finish in any order and one fails; after every update each point has exactly one shown level") {
    for (unsigned seed = 0; seed < 12; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        DetailHost host;
        host.holds = true;
        host.polls = seed % 4 == 1;
        host.desc.hysteresis_s = 0.1;
        host.desc.lookahead_s = seed % 2 == 0 ? 0 : OWS_NONE;
        if (seed % 3 == 0) host.desc.budget_bytes = 4000;
        const Id broken{1, 0};
        // The world ends at x = 3, in the middle of a coarser chunk.
        host.content = [&](const Id &id) {
            return id.x << id.lod < 3 ? std::optional(bytes_for(id, id == broken ? 101 : 100)) : std::nullopt;
        };
        Point at{5, 5, 0};
        const ows_observer player = host.start(3, at, 16);
        for (int frame = 0; frame < 150; ++frame) {
            for (std::size_t axis = 0; axis < 2; ++axis) at[axis] += static_cast<double>(random() % 9) - 4;
            host.move(player, at);
            host.frame();
            host.check_cover();
            for (auto answers = random() % 6; answers > 0 && !host.held.empty(); --answers)
                host.answer(random() % host.held.size());
        }
        host.teleport(player, {5, 5, 0});
        host.answer_all();
        host.settle();
        host.check_cover();
        CHECK(host.drawn.contains(above(broken, 1)));
        if (host.desc.budget_bytes != 0) continue;
        CHECK(host.drawn.contains({-1, -1}));
        CHECK(host.drawn.contains({2, 0}));
    }
}

TEST_CASE("with room for a parent and three of its four children, the parent stays and I/O stops") {
    DetailHost host;
    host.desc.budget_bytes = 400;
    const ows_observer player = host.start(2, {10, 10, 0}, 1);
    for (int frame = 0; frame < 600; ++frame) host.frame();
    CHECK(host.drawn == Ids{{0, 0, 0, 0, 0, 1}});
    CHECK(host.asked.size() == 4);
    CHECK(host.count(OWS_EVENT_EVICT) == 0);
    CHECK(host.info(player).readiness == OWS_READINESS_CANNOT_FIT);

    REQUIRE(ows_world_set_budget(host.world, 500, nullptr) == OWS_OK);
    host.settle();
    CHECK(host.drawn == square(0, 1));
}

TEST_CASE("a short budget coarsens the distance first") {
    DetailHost host;
    host.start(3, {5, 5, 0}, 25);

    host.settle();
    const auto drawn_at = [&](int lod) { return std::ranges::count(host.drawn, lod, &Id::lod); };
    const auto resident_at = [&](int lod) { return std::ranges::count(host.resident(), lod, &Id::lod); };
    const auto coarsest = resident_at(2);
    const auto middling = drawn_at(1);
    CHECK(coarsest == std::ssize(brute_window({5, 5, 0}, 4 * 25, {40, 40, 0})));

    REQUIRE(ows_world_set_budget(host.world, host.stats().used_bytes - 1600, nullptr) == OWS_OK);
    host.settle();
    host.check_cover();
    CHECK(resident_at(2) == coarsest);
    CHECK(drawn_at(1) < middling);
    CHECK(std::ranges::includes(host.drawn, brute_window({5, 5, 0}, 25, {10, 10, 0})));
}
