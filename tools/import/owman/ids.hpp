#pragma once

// An entity's id is its file's number, then 20 bits for its slot in that file. So it does not depend on any other
// file, and a save stays true when the world is edited and imported again.

#include "import/owman/folder.hpp"

#include <set>

namespace ows::tools::owman {

// Hands out the ids of one file.
class FileIds {
public:
    static constexpr uint64_t most_entities = (uint64_t{1} << 19U) - 1;

    explicit FileIds(const Cell &cell) : file_(number_of(cell)) {}

    // Entities with a small id of their own keep their slots when the file is reordered. The others are counted.
    uint64_t next(std::optional<int64_t> own) {
        const bool usable =
            own && *own >= 0 && static_cast<uint64_t>(*own) <= most_entities && taken_.insert(*own).second;
        return file_ << 20U | (usable ? most_entities + 1 + static_cast<uint64_t>(*own) : ++counted_);
    }

    // Below 2^42, and small near the origin. Only cells more than a million apart can share one.
    static uint64_t number_of(const Cell &cell) {
        const auto fold = [](int64_t at) { return static_cast<uint64_t>(at < 0 ? (-2 * at) - 1 : 2 * at) % 2097143; };
        const uint64_t x = fold(cell[0]);
        const uint64_t y = fold(cell[1]);
        return x < y ? (y * y) + x : (x * x) + x + y;
    }

private:
    uint64_t file_;
    uint64_t counted_ = 0;
    std::set<int64_t> taken_;
};

} // namespace ows::tools::owman
