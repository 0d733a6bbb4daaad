#pragma once

#include "replay/path.hpp"

#include <unordered_map>

namespace ows::tools {

// Decides whether a frame is late, from the world's list of chunks and the events alone.
class LatenessJudge {
public:
    // `catalogue` is opened apart from the streamed world, whose reads and caches must not see the listing.
    LatenessJudge(const World &catalogue, Feedback &feedback);

    void note(const ows_event &event);

    // Adds the level 0 chunks that exist within the radius and have not been delivered, until `found` has `most`.
    void find_missing(const Sample &observer, double radius, uint32_t shape, size_t most,
                      std::vector<ows_key> &found) const;

private:
    // 64 cells in a row along x.
    struct Run {
        int32_t x, y, z;
        uint32_t space_and_layer;

        bool operator==(const Run &) const = default;
    };
    struct RunHash {
        size_t operator()(const Run &run) const noexcept;
    };
    struct Reach;

    void set_missing(const ows_key &key, bool missing);
    void find_in_row(const Reach &reach, Run run, double row_gap, std::vector<ows_key> &found) const;

    std::vector<ows_layer_info> layers_;                 // Their pointers are not used.
    std::unordered_map<Run, uint64_t, RunHash> missing_; // A bit for each chunk that exists and is not delivered.
};

} // namespace ows::tools
