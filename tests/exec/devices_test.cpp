// Each device has its own flow control, which tells a slower device from a longer queue.

#include "support/journey.hpp"

using namespace ows::test;

namespace {

// It needs 7% of the bandwidth below.
Point brisk_walk(double time_s) { return {6.5 + (4 * time_s), 7.5, 0}; }

constexpr double walk_bytes_per_s = 2e6;

const std::string &long_road() {
    static const std::string pack = ground_pack({200, 15, 1}, 4096);
    return pack;
}

} // namespace

TEST_CASE("when a device's latency rises, the world is on time again within two seconds") {
    for (const auto &latencies_s : {std::array{0.02, 0.25}, {0.04, 0.15}, {0.002, 0.1}}) {
        CAPTURE(latencies_s[0]);
        CAPTURE(latencies_s[1]);
        Journey journey(long_road(), {latencies_s[0], walk_bytes_per_s});
        journey.open();
        journey.set_out(brisk_walk);
        journey.late_frames_in(15);
        journey.device.latency_s = latencies_s[1];
        CHECK(journey.late_frames_in(30) <= 120);
    }
}

TEST_CASE("an optional source that is slow, or never answers, makes no required read late") {
    const ows_layer_radius optional{1, 0, 4, OWS_NONE, 0, 0, {}};
    const auto late_frames_beside = [&](double source_latency_s) {
        Journey journey(long_road(), {1e-4, walk_bytes_per_s});
        journey.open();
        if (source_latency_s > 0) {
            journey.add_source({source_latency_s, walk_bytes_per_s}, 4096);
            journey.view.layers = &optional;
            journey.view.layer_count = 1;
        }
        journey.set_out(brisk_walk);
        const int late = journey.late_frames_in(20);
        CHECK((journey.source_requests > 0) == (source_latency_s > 0));
        return late;
    };
    const int alone = late_frames_beside(0);
    for (const double source_latency_s : {0.25, 2.0, double{INFINITY}}) {
        CAPTURE(source_latency_s);
        CHECK(late_frames_beside(source_latency_s) <= alone);
    }
}
