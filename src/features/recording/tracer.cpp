#include "features/recording/tracer.hpp"

#include <limits>

namespace ows::recording {
namespace {

// These keep a bad frame's lines, and the time that they take, within bounds.
constexpr std::size_t most_missing_cells = 256;
constexpr std::size_t most_listed_cells = 65536;
constexpr std::size_t most_noted_cells = 2048;
constexpr double cells_period_s = 0.25;

ows_cell_query cells_of(std::uint8_t first_layer, std::uint8_t last_layer, std::uint32_t last_lod) noexcept {
    constexpr std::int32_t low = std::numeric_limits<std::int32_t>::min();
    constexpr std::int32_t high = std::numeric_limits<std::int32_t>::max();
    return {sizeof(ows_cell_query),
            0,
            {low, low, low, 0, first_layer, 0},
            {high, high, high, OWS_MAX_SPACES, last_layer, static_cast<std::uint8_t>(last_lod)},
            0};
}

} // namespace

std::span<const ows_cell_entry> Tracer::list(const ows_cell_query &query, std::size_t most, std::uint64_t &count) {
    for (;;) {
        count = view_.list_cells(query, std::span(entries_).first(std::min(most, entries_.size())));
        const auto listed = static_cast<std::size_t>(std::min<std::uint64_t>(count, most));
        if (listed <= entries_.size()) return std::span(entries_).first(listed);
        entries_.resize(listed);
    }
}

void Tracer::note_missing(std::uint64_t observer, std::size_t &room) {
    std::uint64_t all = 0;
    bool needs_assets = false;
    const auto note_cells_of = [&](ows_cell_query query) {
        query.flags = OWS_CELLS_REQUIRED | OWS_CELLS_MISSING;
        std::uint64_t count = 0;
        for (const ows_cell_entry &cell : list(query, room, count)) {
            recorder_.tape_for(cell.key).add("#[\"missing\",^,@,@,$]\n", cell.key, cell.state, cell.size,
                                             view_.reason(cell.key));
            needs_assets = needs_assets || cell.state == OWS_CHUNK_NEEDS_ASSETS;
            --room;
        }
        all += count;
    };
    const std::vector<interest::Reach> &reach = observers_.get(observer).spec.reach;
    for (std::uint8_t layer = 0; layer < static_cast<std::uint8_t>(reach.size()); ++layer) {
        ows_cell_query query = cells_of(layer, layer, reach[layer].required_levels() - 1);
        query.observer = observer;
        note_cells_of(query);
    }
    ows_cell_query assets = cells_of(asset_layer, asset_layer, 0);
    assets.observer = needs_assets ? 0 : observer;
    note_cells_of(assets);
    recorder_.tape().add("#[\"late\",@,@]\n", recorder_.number_of(observer), all);
}

// The events tell which are resident.
void Tracer::note_cells() {
    std::uint64_t count = 0;
    std::size_t noted = 0;
    recorder_.tape().add("#[\"cells\"]\n");
    for (const ows_cell_entry &cell : list(cells_of(0, asset_layer, OWS_MAX_LODS), most_listed_cells, count)) {
        if (cell.state == OWS_CHUNK_RESIDENT || cell.state == OWS_CHUNK_ABSENT) continue;
        recorder_.tape_for(cell.key).add("#[\"cell\",^,@,@]\n", cell.key, cell.state, cell.size);
        if (++noted == most_noted_cells) return;
    }
}

void Tracer::note_outcome(double update_s) {
    if (!recorder_.is_on()) return;
    const ows_stats stats = view_.stats();
    Tape &tape = recorder_.tape();
    tape.add(R"(#["outcome",~,{"budget":@,"used":@,"peak":@,"resident":@,"shortfall":@,"cached":@,"loading":@,)",
             update_s, stats.budget_bytes, stats.used_bytes, stats.peak_bytes, stats.resident_bytes,
             stats.shortfall_bytes, stats.cached_chunks, stats.loading_chunks);
    tape.add(R"("chunks":@,"jobs":@,"reads":@,"read":@,"wasted":@,"latency_s":~,"bytes_per_s":~}])"
             "\n",
             stats.resident_chunks, stats.pending_jobs, stats.reads, stats.read_bytes, stats.wasted_bytes,
             stats.latency_s, stats.bytes_per_s);
    std::size_t room = most_missing_cells;
    observers_.for_each([&](const interest::Observer &observer) {
        if (!view_.is_ready(observer.handle)) note_missing(observer.handle, room);
    });
    if (now_s_ < cells_due_s_) return;
    cells_due_s_ = now_s_ + cells_period_s;
    note_cells();
}

} // namespace ows::recording
