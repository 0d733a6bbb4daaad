#include "sim/plan.hpp"

namespace ows::test::sim {
namespace {

void draw_proxies(Plan &plan, Random &random) {
    // A proxy and its layers share one state, so they must start in the same.
    const bool has_ruins = plan.land->style.ruins_state == OWS_LAYER_ON;
    for (const int layer : {things, tiles, trees, ruins, skyline}) {
        if (!plan.streamed[layer] || (layer == ruins && !has_ruins) || random.chance(0.3)) continue;
        int proxy = layer == skyline ? horizon : random.pick({skyline, skyline, skyline, horizon});
        if (layer != ruins && layer != skyline && has_ruins && random.chance(0.15)) proxy = ruins;
        plan.proxy_of[layer] = proxy;
        plan.streamed[proxy] = true;
    }
}

// What a 3D game adds.
void draw_streaming(Plan &plan, Random &random) {
    const auto has = [&] { return random.chance(0.2 + (0.4 * plan.breadth)); };
    if (has()) draw_proxies(plan, random);
    if (has()) {
        for (int layer = 0; layer < layer_count; ++layer) plan.uploads[layer] = layer != things && random.chance(0.6);
        plan.uploads_assets = random.chance(0.7);
    }
    plan.uploads_at_once = random.pick({0.0, 0.5, 0.9});
    plan.uploads_in_frame = random.pick({0.1, 0.5, 1.0});
    if (has() || (plan.land->style.has_costs && has())) {
        plan.usual_pool_bytes = random.pick<std::uint64_t>({300, 800, 2000, 5000, ample_bytes});
        plan.declares_pool_costs = !plan.land->style.has_costs || random.chance(0.5);
        if (random.chance(0.5)) plan.usual_budget_bytes = ample_bytes;
    }
    plan.has_shapes = has();
    plan.switches = has();
    if (!plan.land->style.is_by_bounds) return;
    // Such a layer can have neither a generator nor regions.
    plan.streamed[things] = true;
    plan.filled[things] = false;
    plan.region_cells = 0;
}

} // namespace

Plan Plan::draw(Random &random, const std::vector<Land> &lands) {
    Plan plan;
    const bool is_wide = random.chance(0.02);
    plan.land = is_wide ? &lands.back() : &lands[random.below(lands.size() - 1)];
    plan.breadth = random.pick({0.25, 0.5, 0.75, 1.0});
    plan.steps = random.pick({40, 80, 160, plan.breadth < 0.6 ? 400 : 200});
    const auto has = [&] { return random.chance(0.75 * plan.breadth); };

    for (int layer = 0; layer < layer_count; ++layer) {
        plan.streamed[layer] = has() && ((layer != skyline && layer != horizon) || random.chance(0.2));
        plan.filled[layer] = layer >= trees ? plan.streamed[layer] : layer <= tiles && random.chance(0.3);
    }
    plan.streamed[random.pick({ground, ground, things, things, tiles})] = true;
    plan.keeps = random.chance(0.3);
    plan.has_entity_keys = random.chance(0.5);
    plan.saves_positions_seldom = random.chance(0.4);
    plan.streamed[things] = plan.streamed[things] || plan.saves_positions_seldom;
    plan.has_save = random.chance(0.9);
    plan.region_cells = has() ? random.between(1, 2) : 0;

    plan.most_observers = random.pick({1U, 2U, 4U});
    plan.most_radius = random.pick({4.0, 9.0, 14.0, 22.0});
    plan.has_levels = has();
    plan.usual_budget_bytes = random.pick<std::uint64_t>({1500, 3000, 6000, 12000, 30000, ample_bytes});
    plan.most_cost_bytes = has() ? random.pick({100U, 600U}) : 0;
    plan.reacts = has() ? random.pick({0.02, 0.1}) : 0;

    plan.faults.failed_read = has() ? random.pick({0.03, 0.3}) : 0;
    plan.faults.corrupt_read = has() ? random.pick({0.01, 0.1}) : 0;
    plan.faults.failed_generator = has() ? 0.1 : 0;
    plan.faults.failed_allocation = has() ? random.pick({0.0, 0.01, 0.1}) : 0;
    plan.faults.ignored_mark = has() ? 0.2 : 0;
    plan.answers = random.pick({0.2, 0.6, 1.0, 1.0});
    plan.runs_jobs = random.pick({0.2, 0.7, 1.0});
    if (is_wide) {
        plan.steps = 60;
        plan.streamed = {true, random.chance(0.2)};
        plan.most_radius = 90;
        plan.usual_budget_bytes *= 5;
    }
    draw_streaming(plan, random);
    return plan;
}

int Plan::any_layer(Random &random) const {
    for (;;) {
        const int layer = random.between(0, layer_count - 1);
        if (streamed[layer] || random.chance(0.05)) return layer;
    }
}

void Plan::limit_total(Random &random) {
    total_limit_bytes = least_total_limit_bytes;
    usual_budget_bytes = ample_bytes;
    most_heavy_cost_bytes = random.pick({1U << 20U, 1U << 22U, 1U << 23U});
    streamed[random.pick({things, tiles})] = true;
}

} // namespace ows::test::sim
