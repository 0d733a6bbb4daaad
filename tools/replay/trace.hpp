#pragma once

#include "common/file.hpp"
#include "replay/frame.hpp"

namespace ows::tools {

// Writes a replay as Chrome trace events, on the device's clock.
class TraceWriter final : public ReplayListener {
public:
    TraceWriter(std::string file, const Scene &scene);

    void on_frame(const ReplayFrame &frame) override;
    void on_end(const ReplayResult &result, const Conclusion &conclusion) override;

private:
    void add(uint32_t track, char phase, std::string_view name, double time_s, std::string_view fields);
    void add_span(uint32_t track, std::string_view name, double from_s, double to_s, std::string_view args);
    void name_track(uint32_t track, std::string_view name);
    void count(std::string &last, std::string_view name, double time_s, std::string values);

    OutputFile file_;
    const Scene &scene_;
    double frame_s_;
    uint32_t slots_named_ = 0;
    std::array<std::string, 3> last_counts_;
};

} // namespace ows::tools
