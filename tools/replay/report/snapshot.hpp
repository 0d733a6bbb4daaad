#pragma once

#include "replay/frame.hpp"
#include "replay/key_map.hpp"

namespace ows::tools {

// The page has the paths of this many observers. It knows of any other only while that one is late.
constexpr size_t report_observers = 256;

// How a chunk or an asset is in one frame. Most cells share theirs with many others.
struct CellNote {
    uint32_t state = OWS_CHUNK_UNWANTED;
    std::string reason;
    std::vector<uint32_t> waiters; // The observers that it makes late.

    bool operator==(const CellNote &) const = default;
    bool operator<(const CellNote &other) const;
};

// A bounded copy of one frame, for the report.
struct Snapshot {
    enum class Detail : uint8_t { full, brief }; // Tens of thousands of cells, or a few hundred.

    struct Cell {
        ows_key key;
        uint32_t size;
        uint32_t note; // Its place in `notes`.
    };

    uint64_t frame = 0;
    double path_s = 0;
    uint64_t missing_count = 0;
    Cause cause = cause_latency;
    std::vector<std::pair<uint32_t, ReplayObserver>> observers; // With their numbers.
    Detail detail = Detail::brief;
    std::vector<Cell> cells;
    std::vector<CellNote> notes;
    uint64_t omitted_cells = 0;
};

// Whether a frame should take the place of a snapshot. It must be twice as bad, so a growing hole takes few of them.
inline bool is_much_worse(const ReplayFrame &frame, const Snapshot &snapshot) {
    return frame.missing_count > 2 * snapshot.missing_count;
}

// Takes snapshots. Where there are too many cells, it keeps the missing ones and then those nearest to an observer.
class SnapshotTaker {
public:
    explicit SnapshotTaker(const Scene &scene) : scene_(scene) {}

    // For every frame, before any snapshot of it.
    void follow(const ReplayFrame &frame);

    [[nodiscard]] Snapshot take(const ReplayFrame &frame, Snapshot::Detail detail) const;

private:
    void bring_up_to_date(std::vector<ows_cell_entry> &cells) const;
    [[nodiscard]] std::vector<ows_cell_entry> list_in_play(const ReplayFrame &frame) const;
    [[nodiscard]] double cells_from_observers(const ows_key &key, const Snapshot &snapshot) const;

    const Scene &scene_;
    KeyMap<uint32_t> delivered_sizes_; // Only for a trace, whose frames do not list what is resident.
    KeySet corrupt_assets_;            // The world stops wanting them, but the reader needs to see them.
};

} // namespace ows::tools
