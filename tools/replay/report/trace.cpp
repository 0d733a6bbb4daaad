#include "replay/report/trace.hpp"

#include "common/text.hpp"
#include "replay/report/event_names.hpp"

#include <cmath>

namespace ows::tools {
namespace {

// A device has up to 4,096 slots.
enum TraceTrack : uint32_t { track_frames = 1, track_late, track_first_slot, track_assets = 5000 };

// Whole numbers, so that spans that meet do not overlap by a rounding.
int64_t trace_us(double seconds) { return static_cast<int64_t>(std::llround(seconds * 1e6)); }

} // namespace

TraceWriter::TraceWriter(std::string file, const Scene &scene) : file_(std::move(file)), scene_(scene) {
    file_.write(R"({"displayTimeUnit":"ms","traceEvents":[)"
                "\n"
                R"({"ph":"M","pid":1,"name":"process_name","args":{"name":"owstream replay"}})");
    name_track(track_frames, "frames");
    name_track(track_late, "late");
    if (!scene.assets.empty()) name_track(track_assets, "assets");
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

// It names the first missing chunk, the first missing asset, and an observer that waits.
void TraceWriter::mark_late(const ReplayFrame &frame) {
    const auto is_asset = [](const Missing &one) { return one.cell.key.layer == OWS_ASSET_LAYER; };
    const auto chunk = std::find_if_not(frame.missing.begin(), frame.missing.end(), is_asset);
    const auto asset = std::find_if(frame.missing.begin(), frame.missing.end(), is_asset);
    const bool has_chunk = chunk != frame.missing.end();
    const ows_key key = has_chunk ? chunk->cell.key : ows_key{};
    std::string names = R"("layer":)" + json_string(has_chunk ? scene_.layers[key.layer].name : "");
    if (asset != frame.missing.end()) names += R"(,"asset":)" + json_string(asset_name(scene_, asset->cell.key));
    if (!frame.missing.empty()) names += R"(,"observer":)" + json_string(scene_.observers[frame.missing[0].observer]);
    add(track_late, 'i', "late", frame.time_s,
        fmt::format(R"("s":"t","args":{{"frame":{},"cause":"{}","missing":{},{},"cell":[{},{},{}]}})", frame.number,
                    cause_names[frame.cause], frame.missing_count, names, key.x, key.y, key.z));
}

void TraceWriter::mark_assets(const ReplayFrame &frame) {
    for (const ows_event &event : frame.events) {
        const char *name = event_name(event);
        if (name == nullptr || event.key.layer != OWS_ASSET_LAYER) continue;
        add(track_assets, 'i', name, frame.time_s,
            fmt::format(R"("s":"t","args":{{"frame":{},"asset":{},"size":{}}})", frame.number,
                        json_string(asset_name(scene_, event.key)), event.size));
        if (event.kind == OWS_EVENT_ASSET_LOAD) ++resident_assets_;
        if (event.kind == OWS_EVENT_ASSET_EVICT) --resident_assets_;
    }
    count(last_counts_[3], "assets", frame.time_s, fmt::format(R"("resident":{})", resident_assets_));
}

void TraceWriter::on_frame(const ReplayFrame &frame) {
    for (const DeviceRead &read : frame.reads) {
        for (; slots_named_ <= read.slot; ++slots_named_)
            name_track(track_first_slot + slots_named_, fmt::format("device slot {}", slots_named_ + 1));
        add_span(track_first_slot + read.slot, "read", read.start_s, read.done_s,
                 fmt::format(R"("bytes":{},"queued_us":{})", read.bytes, trace_us(read.start_s - read.asked_s)));
    }
    // On a simulated device, a real update that outlasts the frame takes no virtual time.
    const double shown_s = scene_.device ? std::min(frame.update_s, 0.99 / scene_.fps) : frame.update_s;
    add_span(track_frames, "frame", frame.time_s, frame.time_s + shown_s,
             fmt::format(R"("frame":{},"update_us":{},"events":{})", frame.number, trace_us(frame.update_s),
                         frame.events.size()));
    if (frame.late()) mark_late(frame);
    if (!scene_.assets.empty()) mark_assets(frame);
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
