#pragma once

#include "support/rig.hpp"

namespace ows::test {

// All that the statistics show in and beside the budget.
inline std::uint64_t itemised_bytes(const ows_stats &stats) {
    return stats.used_bytes + stats.slack_bytes + stats.staging_bytes + stats.index_cache_bytes + stats.window_bytes +
           stats.generator_cache_bytes;
}

// A generated world in simulated time, with the least total limit there is, and a budget that never binds.
class LimitedWorld : public Rig {
public:
    static constexpr std::uint64_t limit_bytes = 8U << 20U;
    static constexpr std::uint32_t chunk_bytes = 64U << 10U;
    static constexpr std::uint32_t cell_entities = 400;

    explicit LimitedWorld(std::uint64_t total_limit_bytes = limit_bytes) {
        desc.total_limit_bytes = total_limit_bytes;
        desc.workers = OWS_NONE;
        desc.clock = [](void *user) { return static_cast<Rig *>(user)->time_s; };
        on_event = [this](const ows_event &event) {
            ++events[event.kind];
            if (event.kind == OWS_EVENT_ENTITIES_APPEAR) active_entities += event.count;
            if (event.kind == OWS_EVENT_ENTITIES_DISAPPEAR) active_entities -= event.count;
        };
    }
    LimitedWorld(const LimitedWorld &) = delete;
    LimitedWorld &operator=(const LimitedWorld &) = delete;
    ~LimitedWorld() { on_event = nullptr; }

    // The limit holds fewer than 128 of its chunks.
    void add_ground() {
        add_generator(add_layer("ground"), [](ows_scope *scope, const ows_key &key, std::uint64_t) {
            return put(scope, key, std::array<char, chunk_bytes>{});
        });
    }
    void add_forest() {
        add_generator(add_entity_layer("forest"), [](ows_scope *scope, const ows_key &key, std::uint64_t) {
            const std::vector<ows_entity> trees(cell_entities, entity_in(key));
            return ows_scope_spawn_entities(scope, trees.data(), cell_entities, nullptr);
        });
    }

    // A box that reaches so many cells from the middle of cell (0, 0).
    static ows_observer_desc box(int cells, int required_cells) {
        auto view = sized<ows_observer_desc>();
        view.position[0] = view.position[1] = 5;
        view.shape = OWS_SHAPE_BOX;
        view.radius = 10.0 * cells;
        view.required_radius = 10.0 * required_cells;
        return view;
    }
    ows_observer add(const ows_observer_desc &view) {
        ows_observer observer = 0;
        ok(ows_observer_add(world, &view, &observer, &error));
        return observer;
    }
    [[nodiscard]] std::uint32_t readiness(ows_observer observer) const {
        auto info = sized<ows_observer_info>();
        ok(ows_observer_get_info(world, observer, &info, nullptr));
        return info.readiness;
    }

    void frame() {
        update();
        ok(ows_world_run_jobs(world, 0, nullptr, nullptr));
        const ows_stats now = stats();
        REQUIRE(now.total_bytes >= itemised_bytes(now));
        frames_over_ = desc.total_limit_bytes > 0 && now.total_bytes > desc.total_limit_bytes ? frames_over_ + 1 : 0;
        REQUIRE_MESSAGE(frames_over_ <= 2, "the total stays at ", now.total_bytes);
    }
    // Frames until nothing more happens, which leaves the world within its limit.
    void settle() {
        for (int frames = 0, quiet = 0; quiet < 3; ++frames) {
            REQUIRE_MESSAGE(frames < 2000, "the world never went quiet");
            const auto before = activity();
            frame();
            quiet = activity() == before && stats().pending_jobs == 0 ? quiet + 1 : 0;
        }
    }
    // For a minute, which is longer than any back-off, nothing is made, loaded or evicted.
    void check_stays_quiet() {
        const auto before = activity();
        for (int step = 0; step < 120; ++step) {
            time_s += 0.5;
            frame();
        }
        CHECK(activity() == before);
    }

    std::map<std::uint32_t, int> events; // By kind.
    std::uint64_t active_entities = 0;

private:
    [[nodiscard]] std::array<std::uint64_t, 4> activity() const {
        const ows_stats now = stats();
        return {now.generated_chunks, now.loads, now.evictions, active_entities};
    }

    int frames_over_ = 0;
};

} // namespace ows::test
