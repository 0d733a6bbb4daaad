#include "replay/trace.hpp"

#include "common/text.hpp"

#include <cmath>

namespace ows::tools {
namespace {

enum TraceTrack : uint32_t { track_frames = 1, track_late, track_first_slot };

// Whole numbers, so that spans that meet do not overlap by a rounding.
int64_t trace_us(double seconds) { return static_cast<int64_t>(std::llround(seconds * 1e6)); }

} // namespace

TraceWriter::TraceWriter(std::string file, const Scene &scene)
    : file_(std::move(file)), scene_(scene), frame_s_(1 / scene.fps) {
    file_.write(R"({"displayTimeUnit":"ms","traceEvents":[)"
                "\n"
                R"({"ph":"M","pid":1,"name":"process_name","args":{"name":"owstream replay"}})");
    name_track(track_frames, "frames");
    name_track(track_late, "late");
}

void TraceWriter::add(uint32_t track, char phase, std::string_view name, double time_s, std::string_view fields) {
    file_.write(fmt::format(",\n"
                            R"({{"ph":"{}","pid":1,"tid":{},"name":"{}","ts":{},{}}})",
                            phase, track, name, trace_us(time_s), fields));
}

void TraceWriter::add_span(uint32_t track, std::string_view name, double from_s, double to_s, std::string_view args) {
    add(track, 'X', name, from_s, fmt::format(R"("dur":{},"args":{{{}}})", trace_us(to_s) - trace_us(from_s), args));
}

void TraceWriter::name_track(uint32_t track, std::string_view name) {
    add(track, 'M', "thread_name", 0, fmt::format(R"("args":{{"name":"{}"}})", name));
}

void TraceWriter::count(std::string &last, std::string_view name, double time_s, std::string values) {
    if (values == last) return;
    add(track_frames, 'C', name, time_s, fmt::format(R"("args":{{{}}})", values));
    last = std::move(values);
}

void TraceWriter::on_frame(const ReplayFrame &frame) {
    for (const DeviceRead &read : frame.reads) {
        for (; slots_named_ <= read.slot; ++slots_named_)
            name_track(track_first_slot + slots_named_, fmt::format("device slot {}", slots_named_ + 1));
        add_span(track_first_slot + read.slot, "read", read.start_s, read.done_s,
                 fmt::format(R"("bytes":{},"queued_us":{})", read.bytes, trace_us(read.start_s - read.asked_s)));
    }
    // On a simulated device, a real update that outlasts the frame takes no virtual time.
    add_span(track_frames, "frame", frame.time_s, frame.time_s + std::min(frame.update_s, 0.99 * frame_s_),
             fmt::format(R"("frame":{},"update_us":{},"events":{})", frame.number, trace_us(frame.update_s),
                         frame.events.size()));
    if (frame.late()) {
        const ows_key key = frame.missing.empty() ? ows_key{} : frame.missing[0].cell.key;
        add(track_late, 'i', "late", frame.time_s,
            fmt::format(R"("s":"t","args":{{"frame":{},"cause":"{}","missing":{},"layer":{},"cell":[{},{},{}]}})",
                        frame.number, cause_names[frame.cause], frame.missing_count,
                        json_string(key.layer == OWS_ASSET_LAYER ? "" : scene_.layers[key.layer].name), key.x, key.y,
                        key.z));
    }
    for (const ows_event &event : frame.events)
        if (event.kind == OWS_EVENT_LATE_WARNING) add(track_late, 'i', "warning", frame.time_s, R"("s":"t")");

    const ows_stats &stats = frame.stats;
    count(last_counts_[0], "memory", frame.time_s,
          fmt::format(R"("used":{},"resident":{},"budget":{})", stats.used_bytes, stats.resident_bytes,
                      stats.budget_bytes));
    count(last_counts_[1], "chunks", frame.time_s,
          fmt::format(R"("resident":{},"cached":{},"loading":{},"missing":{})", stats.resident_chunks,
                      stats.cached_chunks, stats.loading_chunks, frame.missing_count));
    count(last_counts_[2], "reads", frame.time_s,
          fmt::format(R"("bytes":{},"wasted":{})", stats.read_bytes, stats.wasted_bytes));
}

void TraceWriter::on_end(const ReplayResult &, const Conclusion &) {
    file_.write("\n]}\n");
    file_.close();
}

} // namespace ows::tools
