// Recordings and traces, which start and stop at any moment, and must change nothing else.

#include "sim/game.hpp"

#include <owstream/inspect.h>

#include <filesystem>
#include <fstream>
#include <set>

namespace ows::test::sim {

std::uint64_t Game::count_loads() const {
    std::uint64_t loads = 0;
    for (const auto &[layer, totals] : ledger_.totals) loads += totals.loads;
    return loads;
}

void Game::record() {
    const bool is_trace = random_.chance(0.5), stops = random_.chance(0.2);
    // Each has a file of its own, since a worker may still be writing the last.
    const std::string path = folder_ + "/recording" + std::to_string(trace.step);
    ok((is_trace ? ows_world_set_trace : ows_world_set_recording)(world_, stops ? nullptr : path.c_str(), &error_));
    trace.note(stops ? "stop recording" : is_trace ? "trace" : "record");
    std::optional<Recording> &running = recordings_[is_trace ? 1 : 0];
    if (running) ended_recordings_.push_back({running->path, count_loads() - running->loads, running->failures});
    running.reset();
    if (!stops) running = {path, count_loads(), devices_.failures};
}

// Each has every load of its time, whole lines alone, and no sample of an observer that it has not described.
void Game::check_recordings(bool closed) {
    for (std::optional<Recording> &running : recordings_) {
        if (running) ended_recordings_.push_back({running->path, count_loads() - running->loads, running->failures});
        running.reset();
    }
    for (const Recording &recording : std::exchange(ended_recordings_, {})) {
        std::uint64_t loads = 0;
        std::set<std::string> described{"observer"};
        std::ifstream file(recording.path);
        for (std::string line; std::getline(file, line);) {
            expect(!file.eof() && (!line.starts_with("#[") || line.ends_with(']')),
                   "a recording has a cut line:", line);
            const std::size_t comma = line.find(',') + 1;
            const std::string second = line.substr(comma, line.find(',', comma) - comma);
            if (line.starts_with(R"(#["observer")")) described.insert(second);
            expect(line.starts_with('#') || described.contains(second), "a recording has not described", second);
            loads += line.starts_with(R"(#["load")") ? 1 : 0;
        }
        // Without memory for a job, the last lines are not written.
        const bool is_whole = closed && devices_.failures == recording.failures && !close_timed_out_;
        expect(is_whole ? loads == recording.loads : loads <= recording.loads, "a recording has", loads, "loads of",
               recording.loads);
        if (is_whole && loads > 0) trace.note("whole recording");
        std::filesystem::remove(recording.path);
    }
}

} // namespace ows::test::sim
