#pragma once

#include "common/file.hpp"
#include "replay/report/device_meter.hpp"
#include "replay/report/page_tables.hpp"
#include "replay/report/worst_snapshots.hpp"

namespace ows::tools {

// Writes a run as one page, whose size has a limit whatever the path and the world. Time is cut into a fixed number of
// steps, each of which shows one of its worst frames. The scene must outlive it.
class Report final : public ReplayListener {
public:
    Report(std::string file, const Scene &scene, Feedback &feedback);

    void on_frame(const ReplayFrame &frame) override;
    void on_end(const ReplayResult &result, const Conclusion &conclusion) override;

private:
    struct Step {
        uint64_t first_frame = 0;
        uint64_t frames = 0;
        uint64_t late_frames = 0;
        std::set<size_t> late_observers;
        uint64_t used_bytes = 0;
        uint64_t resident_bytes = 0;
        uint64_t budget_bytes = 0;
        double latency_s = 0;
        DeviceWork device;
        Snapshot snapshot;
    };

    struct Trail {
        std::string points; // JSON numbers: x, y, z, space and flags for each.
        uint32_t flags = 0; // Of the frames since the last point.
    };

    [[nodiscard]] bool has_allowance() const;
    void add_to_step(const ReplayFrame &frame);
    void end_step();
    void extend_trails(const ReplayFrame &frame);
    [[nodiscard]] std::string worst_json(const ReplayResult &result);

    OutputFile file_;
    const Scene &scene_;
    Feedback &feedback_;
    uint64_t step_frames_;
    uint64_t trail_frames_;
    SnapshotTaker taker_;
    WorstSnapshots worst_;
    DeviceMeter meter_;
    PageTables tables_;
    Step step_;
    std::vector<std::string> steps_; // As JSON.
    std::vector<Trail> trails_;
    uint64_t looking_cost_ = 0;
    double end_path_s_ = 0;
};

} // namespace ows::tools
