#include "replay/script/observers_file.hpp"

#include "common/strict_json.hpp"
#include "common/text.hpp"
#include "common/units.hpp"

namespace ows::tools {
namespace {

constexpr uint64_t max_observers_file_bytes = uint64_t{16} << 20;

// A number, or a text with a unit.
uint64_t size_of(const StrictValue &value) {
    return value.json.is_string() ? parse_bytes(value.place, value.text()) : value.whole_number(1, uint64_t{1} << 52);
}

double time_of(const StrictValue &value) {
    const double seconds = value.json.is_string() ? parse_seconds(value.place, value.text()) : value.number();
    value.expect(seconds >= 0 && seconds <= 3600, "a time from 0 to an hour");
    return seconds;
}

// For a setting in which 0 is the library's default.
double none_for_0(double value) { return value > 0 ? value : double{OWS_NONE}; }

uint32_t pool_number(Script &script, const std::string &name) {
    const auto known = std::ranges::find(script.pools, name);
    const auto number = static_cast<uint32_t>(known - script.pools.begin());
    if (known == script.pools.end()) script.pools.push_back(name);
    return number;
}

// What each chunk of a layer, or each asset, costs the game. True if that includes an upload.
bool read_costs(const StrictValue &value, uint8_t layer, Script &script) {
    Stay stay;
    if (value.has("callback_time")) stay.load_s = time_of(value.at("callback_time"));
    if (value.has("cost")) stay.reactions.push_back({Reaction::cost, true, 0, 0, size_of(value.at("cost"))});
    for (const std::string &pool : value.has("pool_costs") ? value.at("pool_costs").keys() : std::vector<std::string>{})
        stay.reactions.push_back(
            {Reaction::pool_cost, true, 0, pool_number(script, pool), size_of(value.at("pool_costs").at(pool))});
    if (value.has("upload_time")) {
        const double upload_s = time_of(value.at("upload_time"));
        stay.reactions.push_back({Reaction::upload, upload_s == 0, upload_s});
    }
    if (stay.load_s > 0 || !stay.reactions.empty()) script.habits.set_usual_stay(layer, std::move(stay));
    return value.has("upload_time");
}

void read_layer(const StrictValue &value, uint8_t layer, const World &world, Script &script) {
    value.allow({"callback_time", "upload_time", "cost", "pool_costs", "proxy", "state"});
    LayerSetup &setup = script.layers[layer];
    setup.uploads = read_costs(value, layer, script) || setup.uploads;
    if (value.has("proxy"))
        setup.proxy = at_place(value.at("proxy").place, [&] { return world.find_layer(value.at("proxy").text()); });
    if (!value.has("state")) return;
    const std::string state = value.at("state").text();
    value.at("state").expect(is_one_of(state, {"on", "preloaded", "off"}), R"("on", "preloaded" or "off")");
    setup.state = state == "on" ? OWS_LAYER_ON : state == "off" ? OWS_LAYER_OFF : OWS_LAYER_PRELOADED;
}

void read_limits(const StrictValue &root, Script &script) {
    ows_world_desc &desc = script.world.desc;
    if (root.has("hysteresis_time")) desc.hysteresis_s = none_for_0(time_of(root.at("hysteresis_time")));
    if (root.has("hysteresis_cells")) {
        const StrictValue cells = root.at("hysteresis_cells");
        cells.expect(cells.number() >= 0 && cells.number() <= 1000, "a number from 0 to 1,000");
        desc.hysteresis_cells = none_for_0(cells.number());
    }
    if (root.has("frame_budget")) desc.frame_budget_s = time_of(root.at("frame_budget"));
}

// Each holds for the whole replay, in place of all that a recording says of it.
void read_budgets(const StrictValue &root, Script &script) {
    if (root.has("budget")) {
        const StrictValue budget = root.at("budget");
        std::erase_if(script.steps, [](const Step &step) { return std::holds_alternative<step::Budget>(step.action); });
        script.steps.insert(script.steps.begin(),
                            {0, 0, step::Budget{size_of(budget)}, script.add_source(budget.place)});
    }
    for (const std::string &pool : root.has("pools") ? root.at("pools").keys() : std::vector<std::string>{}) {
        pool_number(script, pool);
        std::erase_if(script.steps, [&](const Step &step) {
            const auto *recorded = std::get_if<step::Pool>(&step.action);
            return recorded != nullptr && recorded->name == pool;
        });
        script.steps.insert(script.steps.begin(), {0, 0, step::Pool{pool, size_of(root.at("pools").at(pool))}});
    }
}

} // namespace

std::vector<GivenObserver> read_observers_file(const std::string &file, const World &world, Script &script) {
    const nlohmann::json json = read_strict_json(file, max_observers_file_bytes);
    const StrictValue root{json, file};
    root.allow(
        {"observers", "budget", "pools", "hysteresis_cells", "hysteresis_time", "frame_budget", "layers", "assets"});
    script.set_up_by = file;
    read_limits(root, script);
    read_budgets(root, script);
    for (const std::string &name : root.has("layers") ? root.at("layers").keys() : std::vector<std::string>{}) {
        const StrictValue layer = root.at("layers").at(name);
        read_layer(layer, at_place(layer.place, [&] { return world.find_layer(name); }), world, script);
    }
    if (root.has("assets")) {
        root.at("assets").allow({"callback_time", "upload_time", "cost", "pool_costs"});
        script.world.asset_uploads =
            read_costs(root.at("assets"), OWS_ASSET_LAYER, script) || script.world.asset_uploads;
    }
    std::vector<GivenObserver> observers;
    for (const StrictValue &one : root.at("observers").items(OWS_MAX_OBSERVERS)) {
        ObserverSetup setup = read_observer_setup(one, world, {"name", "follows"});
        const auto text_of = [&](const char *key) {
            return !one.has(key) ? "" : one.at(key).json.is_number() ? one.at(key).json.dump() : one.at(key).text();
        };
        observers.push_back({text_of("name"), text_of("follows"), std::move(setup), one.place});
    }
    root.at("observers").expect(!observers.empty(), "at least one observer");
    return observers;
}

} // namespace ows::tools
