#pragma once

#include "format/bytes.hpp"

#include <algorithm>

namespace ows::pack {

// Translates between a pack's numbers for its spaces, layers or assets, and the world's.
class Numbering {
public:
    static constexpr std::uint32_t none = UINT32_MAX;

    // Throws Malformed if the pack already has a number for `world`.
    void match(std::uint32_t local, std::uint32_t world) {
        format::expect(to_local(world) == none, "it lists a name twice");
        set(world_, local, world);
        set(local_, world, local);
    }

    [[nodiscard]] std::uint32_t to_world(std::uint32_t local) const noexcept {
        return local < world_.size() ? world_[local] : none;
    }
    [[nodiscard]] std::uint32_t to_local(std::uint32_t world) const noexcept {
        return world < local_.size() ? local_[world] : none;
    }

private:
    static void set(std::vector<std::uint32_t> &table, std::uint32_t at, std::uint32_t value) {
        table.resize(std::max(table.size(), std::size_t{at} + 1), none);
        table[at] = value;
    }

    std::vector<std::uint32_t> world_, local_;
};

} // namespace ows::pack
