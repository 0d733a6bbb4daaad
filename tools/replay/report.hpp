#pragma once

#include "common/file.hpp"
#include "replay/frame.hpp"

#include <set>

namespace ows::tools {

// Writes a replay as one page. Its size does not grow with the path or the world: time is cut into a fixed number of
// steps, each of which keeps its worst frame.
class Report final : public ReplayListener {
public:
    Report(std::string file, const Scene &scene, Feedback &feedback);

    void on_frame(const ReplayFrame &frame) override;
    void on_end(const ReplayResult &result, const Conclusion &conclusion) override;

private:
    // Space, layer, level of detail, then the cell as it is seen from above: row, column and height.
    using Column = std::array<int32_t, 6>;

    struct Step {
        uint64_t frame = 0; // The one that is shown.
        size_t missing = 0;
        std::string picture; // JSON fields.
        uint64_t late_frames = 0;
        uint64_t used_bytes = 0;
        uint64_t resident_bytes = 0;
        uint64_t read_bytes = 0;
        uint64_t reads = 0;
    };

    struct Trail {
        std::string points; // JSON numbers: x, y, space and flags for each.
        uint32_t flags = 0; // Of the frames since the last point.
    };

    [[nodiscard]] Column column_of(const ows_key &key) const;
    [[nodiscard]] std::string place_json(const Sample &at) const;
    [[nodiscard]] std::string picture_of(const ReplayFrame &frame) const;
    void extend_trails(const ReplayFrame &frame);
    [[nodiscard]] std::string maps_json() const;
    [[nodiscard]] std::string data_json(const ReplayResult &result) const;

    OutputFile file_;
    const Scene &scene_;
    ReplayObserver first_;
    Feedback &feedback_;
    std::array<size_t, 3> axes_;
    uint64_t frames_;
    uint64_t step_frames_;
    uint64_t trail_frames_;
    std::set<Column> resident_;
    std::vector<Step> steps_;
    std::vector<Trail> trails_;
    ows_stats before_{};
};

} // namespace ows::tools
