// Culling 100,000 entities with a camera that sees a tenth of them, beside testing every box.

#include "worlds.hpp"

#include <owstream/entities.h>
#include <owstream/visibility.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>

namespace ows::bench {
namespace {

constexpr std::uint32_t scene_entities = 100000;
constexpr int views_per_round = 120;

// The two usual ways to cull with no hierarchy. Both use the corner of each box that is farthest in front of a plane.
class FlatBoxes {
public:
    FlatBoxes(const std::vector<ows_entity> &entities, std::vector<std::uint64_t> ids) : ids_(std::move(ids)) {
        for (const ows_entity &entity : entities) {
            std::array<double, 6> &box = rows_.emplace_back();
            for (std::size_t axis = 0; axis < 3; ++axis) {
                box[axis] = entity.position[axis] + entity.bounds_min[axis];
                box[axis + 3] = entity.position[axis] + entity.bounds_max[axis];
            }
            for (std::size_t side = 0; side < 6; ++side) columns_[side].push_back(box[side]);
        }
    }

    // Leaves each box at the first plane that it is behind.
    [[gnu::noinline]] std::uint32_t cull_rows(const double *given, std::uint64_t *found) const {
        const std::array<Plane, 6> planes = prepare(given);
        std::uint32_t count = 0;
        for (std::size_t i = 0; i < rows_.size(); ++i) {
            const auto reaches = [&box = rows_[i]](const Plane &plane) {
                return plane.at(box[plane.side[0]], box[plane.side[1]], box[plane.side[2]]) >= 0;
            };
            if (std::ranges::all_of(planes, reaches)) found[count++] = ids_[i];
        }
        return count;
    }

    // Tests all planes with no branch, in a loop that the compiler vectorises.
    [[gnu::noinline]] std::uint32_t cull_columns(const double *given, std::uint64_t *found) const {
        constexpr std::size_t block = 250;
        static_assert(scene_entities % block == 0);
        const std::array<Plane, 6> planes = prepare(given);
        std::uint32_t count = 0;
        for (std::size_t first = 0; first < ids_.size(); first += block) {
            std::array<double, block> least{};
            for (const Plane &plane : planes) {
                const double *x = &columns_[plane.side[0]][first];
                const double *y = &columns_[plane.side[1]][first];
                const double *z = &columns_[plane.side[2]][first];
                for (std::size_t i = 0; i < block; ++i) least[i] = std::min(least[i], plane.at(x[i], y[i], z[i]));
            }
            for (std::size_t i = 0; i < block; ++i) {
                if (least[i] >= 0) found[count++] = ids_[first + i];
            }
        }
        return count;
    }

private:
    struct Plane {
        double a, b, c, d;
        std::array<std::size_t, 3> side;
        [[nodiscard]] double at(double x, double y, double z) const { return d + (a * x) + (b * y) + (c * z); }
    };
    static std::array<Plane, 6> prepare(const double *given) {
        std::array<Plane, 6> planes{};
        for (Plane &plane : planes) {
            plane = {given[0], given[1], given[2], given[3], {}};
            for (std::size_t axis = 0; axis < 3; ++axis) plane.side[axis] = given[axis] > 0 ? axis + 3 : axis;
            given += 4;
        }
        return planes;
    }

    std::vector<std::uint64_t> ids_;
    std::vector<std::array<double, 6>> rows_;
    std::array<std::vector<double>, 6> columns_;
};

// Scattered over the map, and listed cell by cell as a game would have got them, which helps the loops' branches.
std::vector<ows_entity> scatter_entities(std::uint32_t layer, double cell_size) {
    std::mt19937 random(1);
    const auto up_to = [&](double most) { return most * static_cast<double>(random()) / 0x1p32; };
    std::vector<ows_entity> entities(scene_entities);
    for (ows_entity &entity : entities) {
        entity.cell.layer = static_cast<std::uint8_t>(layer);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            entity.position[axis] = up_to(axis < 2 ? small_side : 10);
            entity.bounds_max[axis] = static_cast<float>(0.25 + up_to(1));
            entity.bounds_min[axis] = -entity.bounds_max[axis];
        }
    }
    std::ranges::sort(entities, {}, [&](const ows_entity &entity) {
        return std::array{std::floor(entity.position[1] / cell_size), std::floor(entity.position[0] / cell_size),
                          entity.position[2]};
    });
    return entities;
}

// A level camera in the middle of the map, 90 degrees wide, that turns once in a round.
ows_query_desc turning_view(int view) {
    const double angle = 2 * std::numbers::pi * (view + 0.3) / views_per_round;
    const double x = std::cos(angle);
    const double y = std::sin(angle);
    const double closest = 0.1;
    const double farthest = small_side * std::sqrt(0.1);
    const double q = farthest / (farthest - closest);
    const std::array<double, 16> rows{y, -x, 0, 0, 0, 0, 16.0 / 9, 0, q * x, q * y, 0, -q * closest, x, y, 0, 0};
    const std::array<double, 3> eye{small_side / 2.0, small_side / 2.0, 12};
    auto query = sized<ows_query_desc>();
    ok(ows_frustum_from_matrix_double(rows.data(), OWS_MATRIX_ZERO_TO_ONE | OWS_MATRIX_TRANSPOSED, eye.data(),
                                      query.planes, last_error()));
    return query;
}

struct CulledScene {
    explicit CulledScene(const std::string &pack) : world(pack) {
        const std::array<double, 3> cell_size{16, 16, 0};
        ows_layer_radius ground{};
        ground.flags = OWS_LAYER_SKIP;
        std::uint32_t layer = 0;
        const ows_entity_layer_desc things{
            sizeof things, 0, "things", {cell_size[0], cell_size[1], cell_size[2]}, 0, 0, 0};
        ok(ows_entity_layer_add(world.get(), &things, &layer, last_error()));
        entities = scatter_entities(layer, cell_size[0]);
        ok(ows_entity_spawn(world.get(), entities.data(), scene_entities, ids.data(), last_error()));
        auto desc = sized<ows_observer_desc>();
        desc.position[0] = desc.position[1] = desc.radius = small_side / 2.0;
        desc.shape = OWS_SHAPE_BOX;
        desc.layers = &ground;
        desc.layer_count = 1;
        ows_observer observer = 0;
        ok(ows_observer_add(world.get(), &desc, &observer, last_error()));
        world.wait(observer);
    }

    std::uint32_t cull(const ows_query_desc &query) {
        std::uint32_t count = 0;
        ok(ows_query_entities(world.get(), &query, found.data(), scene_entities, &count, last_error()));
        return count;
    }

    // Every tenth entity goes round a circle at a quarter of a cell a second. Returns the milliseconds of a frame.
    double move_and_cull(int frame) {
        std::vector<std::uint64_t> moving;
        std::vector<double> positions;
        for (std::size_t i = 0; i < scene_entities; i += 10) {
            const double angle = static_cast<double>(i) + (frame * frame_s / 4);
            const double *home = entities[i].position;
            moving.push_back(ids[i]);
            positions.insert(positions.end(), {home[0] + (16 * std::cos(angle)), home[1] + (16 * std::sin(angle)), 1});
        }
        const ows_query_desc query = turning_view(frame);
        ok(ows_entity_move(world.get(), moving.data(), positions.data(), scene_entities / 10, last_error()));
        world.update(frame * frame_s);
        return 1e3 * seconds_of([&] { cull(query); });
    }

    World world;
    std::vector<ows_entity> entities;
    std::vector<std::uint64_t> ids = std::vector<std::uint64_t>(scene_entities);
    std::vector<std::uint64_t> found = ids;
};

// The median microseconds of cull(query) over one turn of the camera.
template <class Cull>
double median_of_turn(std::uint32_t order, Cull &&cull) {
    std::vector<double> times_us;
    for (int view = 0; view < views_per_round; ++view) {
        ows_query_desc query = turning_view(view);
        query.order = order;
        times_us.push_back(1e6 * seconds_of([&] { cull(query); }));
    }
    return percentile(times_us, 0.5);
}

} // namespace

void bench_visibility(Results &results) {
    CulledScene scene(small_pack(results));
    const FlatBoxes boxes(scene.entities, scene.ids);
    std::vector<std::uint64_t> theirs(scene_entities);
    results.add("visible_first_query_ms", {1e3 * seconds_of([&] { scene.cull(turning_view(0)); })});
    for (int view = 0; view < views_per_round; ++view) {
        const ows_query_desc query = turning_view(view);
        const std::span<std::uint64_t> ours(scene.found.data(), scene.cull(query));
        std::ranges::sort(ours);
        expect(ours.size() > scene_entities / 11 && ours.size() < scene_entities / 9, "a tenth are in view");
        for (const auto cull : {&FlatBoxes::cull_rows, &FlatBoxes::cull_columns}) {
            const std::span<std::uint64_t> flat(theirs.data(), (boxes.*cull)(query.planes, theirs.data()));
            expect(std::ranges::equal(ours, flat), "the loops find the same entities");
        }
    }

    std::vector<double> ratios, query_us, loop_us, sorted_us, after_moves_ms;
    const auto by_query = [&](const ows_query_desc &query) { scene.cull(query); };
    const auto by_rows = [&](const ows_query_desc &query) { boxes.cull_rows(query.planes, theirs.data()); };
    const auto by_columns = [&](const ows_query_desc &query) { boxes.cull_columns(query.planes, theirs.data()); };
    for (int round = 0; round < 9; ++round) {
        query_us.push_back(median_of_turn(OWS_ORDER_ANY, by_query));
        loop_us.push_back(std::min(median_of_turn(OWS_ORDER_ANY, by_rows), median_of_turn(OWS_ORDER_ANY, by_columns)));
        ratios.push_back(loop_us.back() / query_us.back());
        sorted_us.push_back(median_of_turn(OWS_ORDER_NEAR_FIRST, by_query));
    }
    scene.move_and_cull(0);
    for (int frame = 1; frame <= views_per_round; ++frame) after_moves_ms.push_back(scene.move_and_cull(frame));
    results.add("visible_vs_brute_force", ratios);
    results.add("visible_query_us", query_us);
    results.add("visible_brute_force_us", loop_us);
    results.add("visible_sorted_query_us", sorted_us);
    results.add("visible_query_after_10000_moves_ms", after_moves_ms);
}

} // namespace ows::bench
