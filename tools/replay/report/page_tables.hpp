#pragma once

#include "replay/report/snapshot.hpp"

#include <set>

namespace ows::tools {

// Turns snapshots into the page's "moments", which refer by number to tables of cells, notes and names. The tables hold
// only what some moment needs, so they do not grow with the world.
class PageTables {
public:
    explicit PageTables(const Scene &scene);

    // A moment whose cells are given as changes since the last such one. Call it in order of time.
    [[nodiscard]] std::string next_moment_json(const Snapshot &snapshot);
    // A moment that stands alone.
    [[nodiscard]] std::string lone_moment_json(const Snapshot &snapshot);

    // Adds every chunk of the visited spaces if the packs are small and on this machine, and says whether it has.
    bool add_small_world();

    // About how many bytes of the page the cells have taken so far, in the tables and in the moments.
    [[nodiscard]] uint64_t bytes() const { return bytes_; }
    [[nodiscard]] std::string fields_json() const;

    // "x,y,z", to a hundredth of the smallest cell.
    [[nodiscard]] std::string position_json(const Vec3 &position) const;

private:
    using NotesByCell = std::vector<std::pair<uint32_t, int64_t>>; // In order of cell.

    uint32_t number_of(const ows_key &key);
    uint32_t number_of(CellNote note);
    NotesByCell number_cells(const Snapshot &snapshot);
    std::string moment_json(const Snapshot &snapshot, std::string_view cells_name, const NotesByCell &cells);

    const Scene &scene_;
    int decimals_;
    std::vector<ows_chunk_entry> cells_;
    KeyMap<uint32_t> cell_numbers_;
    std::vector<std::string> notes_; // As JSON.
    std::map<CellNote, uint32_t> note_numbers_;
    std::set<uint32_t> observers_;
    NotesByCell last_;
    uint64_t note_bytes_ = 0;
    uint64_t bytes_ = 0;
};

// The JSON object of the key and the value that `to_member` makes of each item, as in `"7":true`.
template <class Items, class ToMember>
std::string json_object(const Items &items, ToMember to_member) {
    std::string text = "{";
    for (const auto &item : items) text.append(text.size() > 1 ? "," : "").append(to_member(item));
    return text + "}";
}

} // namespace ows::tools
