#pragma once

#include "common/file.hpp"
#include "replay/frame.hpp"

namespace ows::tools {

// Writes a run as Chrome trace events, on the device's clock. The scene must outlive it.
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
    void mark_late(const ReplayFrame &frame);
    void mark_assets(const ReplayFrame &frame);

    OutputFile file_;
    const Scene &scene_;
    uint32_t slots_named_ = 0;
    std::array<std::string, 4> last_counts_;
    int64_t resident_assets_ = 0;
};

} // namespace ows::tools
