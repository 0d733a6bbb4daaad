#pragma once

#include "grid/key.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace ows::entities {

using Slot = std::uint32_t;
constexpr Slot no_slot = 0xFFFFFFFF;

// Finds the slot of an id. It keeps only a part of each id's hash, and the caller compares the rest. It is made of many
// tables, so that no insertion has to move more than a small part of a million entries.
class IdIndex {
public:
    // The first slot for which is_it(slot) holds, or no_slot.
    template <class IsIt>
    [[nodiscard]] Slot find(std::uint64_t id, IsIt &&is_it) const noexcept {
        const std::uint64_t hash = mix_bits(id);
        const std::vector<Entry> &entries = shards_[hash >> shard_shift].entries;
        for (std::size_t at = hash; !entries.empty() && entries[at &= entries.size() - 1].slot != no_slot; ++at) {
            if (entries[at].hash == static_cast<std::uint32_t>(hash) && is_it(entries[at].slot))
                return entries[at].slot;
        }
        return no_slot;
    }

    void insert(std::uint64_t id, Slot slot) {
        const std::uint64_t hash = mix_bits(id);
        Shard &shard = shards_[hash >> shard_shift];
        if (2 * (shard.size + 1) > shard.entries.size())
            resize(shard, std::max<std::size_t>(16, 2 * shard.entries.size()));
        place(shard.entries, {static_cast<std::uint32_t>(hash), slot});
        ++shard.size;
        most_ids_ = std::max(most_ids_, ++ids_);
    }

    // It must be there.
    void erase(std::uint64_t id, Slot slot) noexcept {
        const std::uint64_t hash = mix_bits(id);
        Shard &shard = shards_[hash >> shard_shift];
        const std::size_t mask = shard.entries.size() - 1;
        std::size_t hole = hash & mask;
        while (shard.entries[hole].slot != slot) hole = (hole + 1) & mask;
        for (std::size_t at = (hole + 1) & mask; shard.entries[at].slot != no_slot; at = (at + 1) & mask) {
            if (((at - shard.entries[at].hash) & mask) >= ((at - hole) & mask))
                shard.entries[std::exchange(hole, at)] = shard.entries[at];
        }
        shard.entries[hole] = {};
        --shard.size;
        --ids_;
    }

    // By the count and not the tables, whose sizes depend on ids that start at random: a run must repeat exactly.
    [[nodiscard]] std::size_t bytes() const noexcept { return 3 * most_ids_ * sizeof(Entry); }

private:
    static constexpr unsigned shard_shift = 58;
    struct Entry {
        std::uint32_t hash = 0;
        Slot slot = no_slot;
    };
    struct Shard {
        std::vector<Entry> entries;
        std::size_t size = 0;
    };

    static void place(std::vector<Entry> &entries, const Entry &entry) noexcept {
        std::size_t at = entry.hash;
        while (entries[at &= entries.size() - 1].slot != no_slot) ++at;
        entries[at] = entry;
    }

    static void resize(Shard &shard, std::size_t capacity) {
        std::vector<Entry> entries(capacity);
        for (const Entry &entry : shard.entries) {
            if (entry.slot != no_slot) place(entries, entry);
        }
        shard.entries.swap(entries);
    }

    std::array<Shard, std::size_t{1} << (64 - shard_shift)> shards_;
    std::size_t ids_ = 0, most_ids_ = 0;
};

} // namespace ows::entities
