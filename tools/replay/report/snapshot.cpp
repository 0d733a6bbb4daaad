#include "replay/report/snapshot.hpp"

#include <cmath>
#include <tuple>

namespace ows::tools {
namespace {

struct SnapshotLimits {
    size_t waits;  // Pairs of a missing cell and an observer.
    size_t chunks; // Neither missing nor cached.
    size_t cached_chunks;
    size_t assets;
};
constexpr SnapshotLimits full_snapshot{4096, 20000, 5000, 5000};
constexpr SnapshotLimits brief_snapshot{64, 256, 0, 32};

constexpr size_t snapshot_extra_observers = 16; // Late ones, beyond `report_observers`.
constexpr size_t snapshot_ranking_observers = 16;

// Adds cells to a snapshot, each once.
class SnapshotBuilder {
public:
    SnapshotBuilder(const ReplayFrame &frame, size_t most_waits) : frame_(frame) {
        snapshot.frame = frame.number;
        snapshot.path_s = frame.path_s;
        snapshot.missing_count = frame.missing_count;
        snapshot.cause = frame.cause;
        add_observers();
        add_missing(frame.missing.first(std::min(frame.missing.size(), most_waits)));
        for (const Missing &wait : frame.missing)
            snapshot.omitted_cells += missing_.try_emplace(wait.cell.key).second ? 1 : 0;
    }

    [[nodiscard]] bool is_missing(const ows_key &key) const { return missing_.contains(key); }

    // Adds up to `most` of these cells: those of the lowest rank.
    template <class RankOf>
    void add_foremost(std::span<const ows_cell_entry> cells, size_t most, RankOf rank_of) {
        if (cells.size() <= most) {
            for (const ows_cell_entry &cell : cells) add(cell, {});
            return;
        }
        snapshot.omitted_cells += cells.size() - most;
        if (most == 0) return;
        std::vector<std::pair<double, size_t>> ranked;
        ranked.reserve(cells.size());
        for (const ows_cell_entry &cell : cells) ranked.emplace_back(rank_of(cell), ranked.size());
        std::nth_element(ranked.begin(), ranked.begin() + static_cast<ptrdiff_t>(most), ranked.end());
        for (size_t i = 0; i < most; ++i) add(cells[ranked[i].second], {});
    }

    Snapshot snapshot;

private:
    // The late ones go first.
    void add_observers() {
        size_t extras = 0;
        for (const bool late : {true, false})
            for (uint32_t number = 0; number < frame_.observers.size(); ++number) {
                const ReplayObserver &observer = frame_.observers[number];
                if (!observer.present || observer.late != late) continue;
                if (number < report_observers || (late && extras++ < snapshot_extra_observers))
                    snapshot.observers.emplace_back(number, observer);
            }
    }

    void add_missing(std::span<const Missing> waits) {
        for (const Missing &wait : waits) missing_[wait.cell.key].push_back(wait.observer);
        for (const Missing &wait : waits)
            if (auto waiters = std::exchange(missing_[wait.cell.key], {}); !waiters.empty())
                add(wait.cell, std::move(waiters));
    }

    void add(const ows_cell_entry &cell, std::vector<uint32_t> waiters) {
        CellNote note{cell.state, frame_.cells.reason(cell.key), std::move(waiters)};
        const auto [found, is_new] = notes_.try_emplace(std::move(note), static_cast<uint32_t>(notes_.size()));
        if (is_new) snapshot.notes.push_back(found->first);
        snapshot.cells.push_back({cell.key, cell.size, found->second});
    }

    const ReplayFrame &frame_;
    KeyMap<std::vector<uint32_t>> missing_;
    std::map<CellNote, uint32_t> notes_;
};

bool is_delivered_state(uint32_t state) {
    return state == OWS_CHUNK_RESIDENT || state == OWS_CHUNK_LINGERING || state == OWS_CHUNK_EVICTING ||
           state == OWS_CHUNK_UPLOADING;
}

// Assets that are on their way come first, then the resident ones, then the cached; and the larger before the smaller.
double asset_rank(const ows_cell_entry &asset) {
    const double kind = asset.state == OWS_CHUNK_CACHED ? 2 : asset.state == OWS_CHUNK_RESIDENT ? 1 : 0;
    return kind + 1 / (asset.size + 2.0);
}

} // namespace

bool CellNote::operator<(const CellNote &other) const {
    return std::tie(state, reason, waiters) < std::tie(other.state, other.reason, other.waiters);
}

void SnapshotTaker::follow(const ReplayFrame &frame) {
    for (const ows_event &event : frame.events) {
        if (event.kind == OWS_EVENT_FAIL && event.status == OWS_ERROR_CORRUPT && event.key.layer == OWS_ASSET_LAYER)
            corrupt_assets_.insert(event.key);
        if (event.kind == OWS_EVENT_ASSET_LOAD) corrupt_assets_.erase(event.key);
        if (scene_.packs != nullptr) continue;
        switch (event.kind) {
        case OWS_EVENT_LOAD:
        case OWS_EVENT_ASSET_LOAD: delivered_sizes_[event.key] = static_cast<uint32_t>(event.size); break;
        case OWS_EVENT_EVICT:
        case OWS_EVENT_ASSET_EVICT: delivered_sizes_.erase(event.key); break;
        default: break;
        }
    }
}

// A trace's list is older than its events, so the events decide what has been delivered.
void SnapshotTaker::bring_up_to_date(std::vector<ows_cell_entry> &cells) const {
    std::erase_if(cells, [&](const ows_cell_entry &cell) {
        return is_delivered_state(cell.state) != delivered_sizes_.contains(cell.key);
    });
    KeyMap<uint32_t> unlisted = delivered_sizes_;
    for (const ows_cell_entry &cell : cells) unlisted.erase(cell.key);
    for (const auto &[key, size] : unlisted) cells.push_back({key, OWS_CHUNK_RESIDENT, size, 0});
}

std::vector<ows_cell_entry> SnapshotTaker::list_in_play(const ReplayFrame &frame) const {
    std::vector<ows_cell_entry> cells = frame.cells.in_play();
    std::erase_if(cells, [](const ows_cell_entry &cell) {
        return cell.state == OWS_CHUNK_ABSENT || cell.state == OWS_CHUNK_UNWANTED;
    });
    if (scene_.packs == nullptr) bring_up_to_date(cells);
    KeySet unlisted = corrupt_assets_;
    for (const ows_cell_entry &cell : cells)
        if (cell.key.layer == OWS_ASSET_LAYER) unlisted.erase(cell.key);
    for (const ows_key &key : unlisted) cells.push_back({key, OWS_CHUNK_CORRUPT, 0, 0});
    return cells;
}

// The square of the distance. It is in the chunk's own cells, so that no layer or level crowds out another.
double SnapshotTaker::cells_from_observers(const ows_key &key, const Snapshot &snapshot) const {
    const std::array cell{key.x, key.y, key.z};
    const auto scale = static_cast<double>(uint64_t{1} << (key.lod & 63));
    double nearest = Extent::endless;
    for (size_t i = 0; i < std::min(snapshot.observers.size(), snapshot_ranking_observers); ++i) {
        const Sample &at = snapshot.observers[i].second.at;
        if (at.space != key.space) continue;
        double distance = 0;
        for (size_t axis = 0; axis < 3; ++axis) {
            const double side = scene_.layers[key.layer].cell_size[axis] * scale;
            const double gap = side > 0 ? at.position[axis] / side - (cell[axis] + 0.5) : 0;
            distance += gap * gap;
        }
        nearest = std::min(nearest, distance);
    }
    return nearest;
}

Snapshot SnapshotTaker::take(const ReplayFrame &frame, Snapshot::Detail detail) const {
    const SnapshotLimits &limits = detail == Snapshot::Detail::full ? full_snapshot : brief_snapshot;
    SnapshotBuilder builder(frame, limits.waits);
    std::vector<ows_cell_entry> assets;
    std::vector<ows_cell_entry> cached;
    std::vector<ows_cell_entry> others;
    for (const ows_cell_entry &cell : list_in_play(frame)) {
        if (builder.is_missing(cell.key)) continue;
        (cell.key.layer == OWS_ASSET_LAYER ? assets : cell.state == OWS_CHUNK_CACHED ? cached : others).push_back(cell);
    }
    const auto distance = [&](const ows_cell_entry &cell) { return cells_from_observers(cell.key, builder.snapshot); };
    builder.add_foremost(assets, limits.assets, asset_rank);
    builder.add_foremost(others, limits.chunks, distance);
    builder.add_foremost(cached, limits.cached_chunks, distance);
    builder.snapshot.detail = detail;
    return std::move(builder.snapshot);
}

} // namespace ows::tools
