#include "features/recording/setup_notes.hpp"

#include "format/entity_levels.hpp"
#include "residency/budget.hpp"

#include <limits>

namespace ows::recording {
namespace {

// It is written as null.
constexpr double none = std::numeric_limits<double>::quiet_NaN();

void add_flag(Tape &tape, const char *name, bool is_set) {
    if (is_set) tape.add(",$:true", name);
}

void note_form(Tape &tape, const interest::Reach &reach) {
    const interest::WindowForm &form = *reach.form;
    if (form.stretch != Vec3{1, 1, 1}) {
        tape.add(R"(,"axis_radii":[%,%,%])", reach.radius / form.stretch[0], reach.radius / form.stretch[1],
                 reach.radius / form.stretch[2]);
    }
    if (form.ground) tape.add(R"(,"ground":[%,%])", (*form.ground)[0], (*form.ground)[1]);
    if (!reach.has_detail() || reach.radius == 0) return;
    tape.add(R"(,"lod_radii":[%)", reach.radius * form.scales[1]);
    for (std::uint32_t lod = 2; lod < reach.levels; ++lod) tape.add(",%", reach.radius * form.scales[lod]);
    tape.add("]");
}

} // namespace

void note_world(Tape &tape, const world::Settings &settings, const WorldFacts &facts) {
    const bool has_limit = settings.total_limit_bytes != residency::Budget::no_limit;
    tape.add(R"(#["setup",1,{"world":$,"total_limit":@,"write_headroom":@,"index_cache":@,"frame_budget_s":%,)",
             facts.name, has_limit ? settings.total_limit_bytes : 0, settings.write_headroom_bytes,
             settings.index_cache_bytes, settings.frame_budget_s);
    tape.add(R"("hysteresis_cells":%,"hysteresis_s":%,"lookahead_s":%,"workers":@,"max_requests":@)",
             settings.hysteresis_cells, settings.hysteresis_s, settings.lookahead_s.value_or(none), settings.workers,
             settings.max_requests);
    add_flag(tape, "polls", settings.on_event == nullptr);
    add_flag(tape, "prepares", settings.prepare != nullptr);
    add_flag(tape, "own_clock", settings.clock.is_simulated());
    add_flag(tape, "warm", facts.is_warm);
    add_flag(tape, "trace", facts.is_trace);
    tape.add("}]\n");
}

void note_layer(Tape &tape, std::uint32_t layer, const LayerFacts &facts) {
    const pack::LayerInfo &info = facts.info;
    tape.add(R"(#["layer",@,{"name":$,"format":$,"cell_size":[%,%,%],"lods":@,"state":@)", layer, info.name,
             info.format, info.cell_size[0], info.cell_size[1], info.cell_size[2], info.lod_count, facts.state);
    // What a server sends has no stated limit, so a replay goes by the sizes that it finds.
    if (facts.origin.fills_gaps() && facts.origin.feed == nullptr) {
        tape.add(R"(,"filled_by":$,"max_chunk_bytes":@)", facts.origin.is_generated ? "generator" : "source",
                 facts.rules.source_bytes);
    }
    if (facts.proxy) tape.add(R"(,"proxy":@)", *facts.proxy);
    add_flag(tape, "packed", facts.is_packed);
    add_flag(tape, "by_bounds", entities::is_by_bounds(info.format, info.parameters));
    add_flag(tape, "keeps", facts.origin.keeps);
    add_flag(tape, "uploads", !facts.rules.is_usable_at_load);
    tape.add("}]\n");
}

void note_observer(Tape &tape, std::uint64_t number, const interest::Observer &observer, const pack::Schema &schema) {
    const std::vector<interest::Reach> &reaches = observer.asked_reach();
    const bool is_box = std::ranges::count(reaches, Shape::box, &interest::Reach::shape) > 0;
    tape.add(R"(#["observer",@,{"name":$,"shape":$,"layers":{)", number, observer.spec.name, is_box ? "box" : "sphere");
    bool is_first = true;
    for (std::size_t layer = 0; layer < reaches.size(); ++layer) {
        const interest::Reach &reach = reaches[layer];
        if (reach.radius < 0) continue;
        if (!std::exchange(is_first, false)) tape.add(",");
        tape.add(R"($:{"radius":%,"required":%,"lods":@,"priority":@)", schema.layers[layer].name, reach.radius,
                 reach.required >= 0 ? reach.required : none, reach.has_detail() ? reach.levels : 1, reach.priority);
        if (reach.form != nullptr) note_form(tape, reach);
        tape.add("}");
    }
    tape.add("}}]\n");
}

void note_velocity(Tape &tape, std::uint64_t number, const std::optional<Vec3> &velocity) {
    if (!velocity) return tape.add("#[\"velocity\",@,null]\n", number);
    tape.add("#[\"velocity\",@,[%,%,%]]\n", number, (*velocity)[0], (*velocity)[1], (*velocity)[2]);
}

void note_view(Tape &tape, std::uint64_t number, const std::optional<Frustum> &view) {
    if (!view) return tape.add("#[\"view\",@,null]\n", number);
    tape.add(R"(#["view",@,)", number);
    const char *pattern = "[~,~,~,~";
    for (const auto &[normal, distance] : view->planes())
        tape.add(std::exchange(pattern, ",~,~,~,~"), normal[0], normal[1], normal[2], distance);
    tape.add("]]\n");
}

void note_route(Tape &tape, std::uint64_t number, const predict::Route &route) {
    tape.add(R"(#["route",@,[)", number);
    const char *pattern = "[%,%,%,%,@,@]";
    for (const auto &[position, at, space, teleport] : route.waypoints()) {
        tape.add(std::exchange(pattern, ",[%,%,%,%,@,@]"), position[0], position[1], position[2],
                 route.is_timed() ? at : none, space, teleport);
    }
    tape.add("]]\n");
}

void note_portal(Tape &tape, std::uint64_t handle, const ows_portal &portal) {
    tape.add("#[\"portal\",@,@,[%,%,%],@,[%,%,%],%]\n", handle, portal.from_space, portal.from[0], portal.from[1],
             portal.from[2], portal.to_space, portal.to[0], portal.to[1], portal.to[2], portal.radius);
}

} // namespace ows::recording
