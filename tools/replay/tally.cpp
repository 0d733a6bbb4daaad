#include "replay/tally.hpp"

namespace ows::tools {
namespace {

template <class Count>
Cause commonest(const std::array<Count, cause_count> &counts) {
    return static_cast<Cause>(std::max_element(counts.begin(), counts.end()) - counts.begin());
}

} // namespace

Cause LateStretch::cause() const { return commonest(frames_by_cause); }

Cause guess_cause(std::span<const Missing> missing, const Symptoms &symptoms) {
    const ows_stats &stats = symptoms.stats;
    if (missing.empty()) return cause_callbacks;
    // What is delivered may also leave no room to read ahead.
    const bool is_full = stats.shortfall_bytes > 0 || stats.resident_bytes > stats.budget_bytes / 20 * 19;
    std::array<size_t, cause_count> votes{};
    for (const auto &[cell, observer] : missing) {
        switch (cell.state) {
        case OWS_CHUNK_NO_ROOM:
        case OWS_CHUNK_EVICTING: ++votes[cause_budget]; break;
        case OWS_CHUNK_UNDELIVERED:
        case OWS_CHUNK_CACHED: ++votes[cause_callbacks]; break;
        case OWS_CHUNK_RETRYING:
        case OWS_CHUNK_CORRUPT: ++votes[cause_damage]; break;
        case OWS_CHUNK_UPLOADING: ++votes[cause_uploads]; break;
        // Its assets are among the missing, and they vote.
        case OWS_CHUNK_NEEDS_ASSETS: break;
        default:
            ++votes[is_full                                 ? cause_budget
                    : symptoms.is_generated(cell.key.layer) ? cause_generation
                                                            : symptoms.of_device];
        }
    }
    return commonest(votes);
}

void Tally::count(const ows_event &event) {
    result_.late_warnings += event.kind == OWS_EVENT_LATE_WARNING ? 1 : 0;
    result_.asset_evictions += event.kind == OWS_EVENT_ASSET_EVICT ? 1 : 0;
    if (event.kind != OWS_EVENT_ASSET_LOAD) return;
    ++result_.asset_loads;
    result_.asset_bytes += event.size;
}

void Tally::add(const ReplayFrame &frame, std::chrono::nanoseconds update) {
    ++result_.frames;
    int64_t unit = 1;
    while (update.count() / unit >= 1000) unit *= 10;
    ++updates_ns_[update.count() / unit * unit];
    for (const ows_event &event : frame.events) count(event);
    const auto outside = [&](const ReplayObserver &one) { return one.present && !is_inside(*bounds_, one.at); };
    if (bounds_ != nullptr && std::ranges::any_of(frame.observers, outside)) ++result_.outside_frames;
    if (!frame.late()) return end_stretch();
    ++result_.late_frames;
    ++result_.late_by_cause[frame.cause];
    result_.shortfall_bytes = std::max(result_.shortfall_bytes, frame.stats.shortfall_bytes);
    ++stretch_.frames_by_cause[frame.cause];
    if (stretch_.frames++ > 0) return;
    stretch_.first_frame = frame.number;
    stretch_.place = std::ranges::find_if(frame.observers, &ReplayObserver::late)->at;
}

void Tally::end_stretch() {
    if (stretch_.frames == 0) return;
    std::vector<LateStretch> &worst = result_.worst;
    const auto shorter = [&](const LateStretch &other) { return other.frames < stretch_.frames; };
    worst.insert(std::find_if(worst.begin(), worst.end(), shorter), stretch_);
    if (worst.size() > max_worst_places) worst.pop_back();
    stretch_ = {};
}

double Tally::update_quantile_us(double share) const {
    double seen = 0;
    for (const auto &[ns, count] : updates_ns_) {
        seen += static_cast<double>(count);
        if (seen >= share * static_cast<double>(result_.frames)) return static_cast<double>(ns) / 1000;
    }
    return 0;
}

void Tally::end() {
    end_stretch();
    result_.update_p50_us = update_quantile_us(0.5);
    result_.update_p99_us = update_quantile_us(0.99);
    result_.update_max_us = update_quantile_us(1);
}

} // namespace ows::tools
