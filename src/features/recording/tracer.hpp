#pragma once

#include "features/recording/recorder.hpp"

#include <owstream/inspect.h>

#include <functional>

namespace ows::recording {

// Makes a recording a trace, by adding how each frame ended: the statistics, who was late, and for what.
class Tracer final : public world::Feature {
public:
    // The world, as a host can ask about it.
    struct View {
        std::function<ows_stats()> stats;
        std::function<bool(std::uint64_t observer)> is_ready;
        std::function<std::uint64_t(const ows_cell_query &, std::span<ows_cell_entry>)> list_cells;
        std::function<std::string_view(const Key &)> reason;
    };

    Tracer(Recorder &recorder, interest::Observers &observers, View view)
        : recorder_(recorder), observers_(observers), view_(std::move(view)) {}

    // After an update, and again after its events have been polled. The last counts.
    void note_outcome(double update_s);

    void begin_update(double played_s) override { now_s_ = played_s; }
    [[nodiscard]] world::MemoryUse memory() const noexcept override { return {bytes_of(entries_)}; }

private:
    void note_missing(std::uint64_t observer, std::size_t &room);
    void note_cells();
    [[nodiscard]] std::span<const ows_cell_entry> list(const ows_cell_query &query, std::size_t most,
                                                       std::uint64_t &count);

    Recorder &recorder_;
    interest::Observers &observers_;
    const View view_;
    std::vector<ows_cell_entry> entries_;
    double now_s_ = 0, cells_due_s_ = 0;
};

} // namespace ows::recording
