#pragma once

#include "replay/cast.hpp"
#include "replay/presence.hpp"

namespace ows::tools {

// The cells of a whole world, or of one observer, as ows_cell_list gives them.
std::vector<ows_cell_entry> list_cells(const World &world, ows_observer observer, uint32_t flags,
                                       uint8_t first_layer = 0);

// What a frame lacks.
struct Lateness {
    std::vector<Missing> missing;
    uint64_t count = 0;
    // The finest level that each late layer lacks a cell of, coarse ones too as far as they are judged.
    std::map<uint8_t, uint32_t> finest_lod;
};

// Decides whether a frame is late, and marks the observers that are.
//
// For a recorded game that is what the game saw: an observer that is not ready. For a plain path, one that only waits
// to learn that a cell is empty is not late.
class LatenessJudge {
public:
    // `presence` is null for a recorded game.
    LatenessJudge(const World &world, Cast &cast, Presence *presence, uint32_t last_lod)
        : world_(world), cast_(cast), presence_(presence), last_lod_(last_lod) {}

    [[nodiscard]] Lateness judge();

private:
    [[nodiscard]] bool is_excused(const ows_cell_entry &cell) const;
    [[nodiscard]] uint32_t level_of(const ows_key &key) const;

    const World &world_;
    Cast &cast_;
    Presence *const presence_;
    const uint32_t last_lod_;
};

} // namespace ows::tools
