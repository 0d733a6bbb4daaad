// What is required comes first in the budget, whatever the assets of an optional layer weigh.

#include "support/journey.hpp"

using namespace ows::test;

namespace {

// A road of ground, with a prop in each cell. The props of every two columns share a model of 192 KiB.
std::string road_with_props() {
    return pack_in_memory([](Packer &packer) {
        packer.layer("ground", {1, 1, 0}).layer("props", {1, 1, 0});
        for (int x = 0; x < 60; ++x) {
            const std::string model = "model " + std::to_string(x / 2);
            if (x % 2 == 0) packer.asset(model.c_str(), bytes_for({x}, 192 * 1024));
            for (int y = 0; y < 15; ++y) {
                packer.chunk({x, y}, bytes_for({x, y}, 4096));
                packer.chunk({x, y, 0, 1}, bytes_for({x, y, 0, 1}, 64), {model.c_str()});
            }
        }
    });
}

} // namespace

TEST_CASE(
    "an optional layer whose assets overfill the budget takes no room from the cells that will be required next") {
    const std::string pack = road_with_props();
    double beyond_required = 0;
    SUBCASE("when the ground's window is wider than its required part") { beyond_required = 1; }
    SUBCASE("when only reading ahead brings the ground in time") {}
    const auto late_frames = [&](bool wants_props) {
        const ows_layer_radius props{1, wants_props ? 0U : std::uint32_t{OWS_LAYER_SKIP}, 6, OWS_NONE, 0, 0, {}};
        Journey journey(pack, {0.005, 100e6});
        // It holds the ground's window twice over, but not the seven models of the props' window.
        journey.desc.budget_bytes = 1024 * 1024;
        journey.view.radius = journey.view.required_radius + beyond_required;
        journey.view.layers = &props;
        journey.view.layer_count = 1;
        journey.open();
        journey.set_out([](double time_s) { return Point{7.5 + (2 * time_s), 7.5, 0}; });
        const int late = journey.late_frames_in(20);
        CHECK((journey.asset_loads > 0) == wants_props);
        return late;
    };
    CHECK(late_frames(true) <= late_frames(false));
}
