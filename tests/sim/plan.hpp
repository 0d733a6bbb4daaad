#pragma once

#include "sim/land.hpp"

namespace ows::test::sim {

constexpr std::uint64_t ample_bytes = 1U << 24U;
constexpr std::uint64_t least_total_limit_bytes = 1U << 23U;
constexpr std::uint32_t most_written_bytes = 900;

// How often things go wrong, as probabilities.
struct Faults {
    double failed_read = 0;
    double corrupt_read = 0;
    double failed_generator = 0;
    double failed_allocation = 0;
    double ignored_mark = 0;
};

// What stays the same through all the sessions of a run.
struct Plan {
    // A seed's choice of features and sizes. The last land is for the few runs with windows of hundreds of cells.
    static Plan draw(Random &random, const std::vector<Land> &lands);
    // Puts it under the least total limit, with a budget above that, and with declared costs that can fill it.
    void limit_total(Random &random);

    // Mostly one that is streamed.
    int any_layer(Random &random) const;
    [[nodiscard]] bool is_by_bounds(int layer) const { return layer == things && land->style.is_by_bounds; }
    [[nodiscard]] bool has_uploads(int layer) const {
        return layer == OWS_ASSET_LAYER ? uploads_assets : uploads[layer];
    }
    [[nodiscard]] bool is_proxy(int layer) const { return std::ranges::count(proxy_of, layer) > 0; }
    // The last of the proxies over a layer, or the layer itself.
    [[nodiscard]] int top_of(int layer) const { return proxy_of[layer] ? top_of(*proxy_of[layer]) : layer; }
    [[nodiscard]] int levels_to_proxy(int layer) const {
        return layer_doublings[proxy_of[layer].value_or(layer)] - layer_doublings[layer];
    }

    const Land *land = nullptr;
    int steps = 0;
    double breadth = 1; // The share of the kinds of step that it takes.

    std::array<bool, layer_count> streamed{};
    std::array<bool, layer_count> filled{}; // By a generator, or for the sky by a source.
    bool keeps = false;                     // Some sessions have OWS_GENERATOR_KEEP.
    bool has_entity_keys = false;           // Each session's generator is then a new version, with an order of its own.
    bool saves_positions_seldom = false;    // In some sessions.
    bool has_save = true;
    int region_cells = 0; // 0 for no regions.

    std::size_t most_observers = 1;
    double most_radius = 10;
    bool has_levels = false;
    std::uint64_t usual_budget_bytes = ample_bytes;
    std::uint32_t most_cost_bytes = 0;
    std::uint64_t total_limit_bytes = 0;
    // Replaces `most_cost_bytes` for tiles and cells of entities. Those are never marked, so they can always make way.
    std::uint32_t most_heavy_cost_bytes = 0;
    bool is_on_slow_machine = false;
    double reacts = 0; // The chance of a step inside a callback.

    std::array<bool, layer_count> uploads{};
    bool uploads_assets = false;
    double uploads_at_once = 0;         // The chance that an upload ends in the callback of its load...
    double uploads_in_frame = 1;        // ...and otherwise in any one frame.
    std::uint64_t usual_pool_bytes = 0; // 0 for no pools.
    bool declares_pool_costs = false;
    std::array<std::optional<int>, layer_count> proxy_of{};
    bool has_shapes = false;
    bool switches = false;

    Faults faults;
    double answers = 1;   // The chance that an open request is answered in a frame.
    double runs_jobs = 1; // The chance that a frame runs all jobs.

    // Steady play on real files: the first observer travels on, and edits keep to the cells round the second.
    bool is_soak = false;
};

} // namespace ows::test::sim
