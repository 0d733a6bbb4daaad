#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace ows {

// One order for reading, delivering and giving up chunks; lower is more urgent. A chunk only ever displaces less urgent
// ones, which is why a still observer cannot load and evict in a loop.
//
// From the top: 3 bits of need, 8 of priority, 1 for being unlikely, 2 that say what the measure is, 11 of that
// measure, and 4 that put coarser levels first. Distances within about 4% of each other are equal, so chunks come in
// batches.
using Urgency = std::uint32_t;
constexpr Urgency least_urgent = 0xFFFFFFFF;

// Why a chunk is in memory: for a window, a forecast, the hysteresis in distance, or that in time.
enum class Need : std::uint8_t { required, wanted, foreseen, margin, lingering };

enum class Measure : std::uint8_t {
    underfoot,
    time,     // To contact, by a forecast; and after all those, the distance in an anchor's apron.
    coarsest, // The distance, in the level that is all that stands between the player and a hole.
    distance
};

constexpr int highest_priority = 100;
constexpr std::uint32_t steps_per_doubling = 8;

// Floats that are not negative order as their bits do.
inline std::uint32_t steps_of(float value) noexcept { return std::bit_cast<std::uint32_t>(value) >> 20U; }

constexpr Urgency urgency_of(Need need, int priority = highest_priority, std::uint32_t lod = 15) noexcept {
    return (static_cast<Urgency>(need) << 26U) | (static_cast<Urgency>(highest_priority - priority) << 18U) |
           (15 - lod);
}
constexpr Urgency measured(Urgency urgency, Measure measure, std::uint32_t steps) noexcept {
    return urgency | (static_cast<Urgency>(measure) << 15U) | (steps << 4U);
}

constexpr Need need_of(Urgency urgency) noexcept { return static_cast<Need>(urgency >> 26U); }
constexpr Urgency with_need(Urgency urgency, Need need) noexcept {
    return (urgency << 6U >> 6U) | (static_cast<Urgency>(need) << 26U);
}
// The last of all that have this need.
constexpr Urgency last_of(Need need) noexcept { return with_need(least_urgent, need); }
// For what is nice to have: after the wanted cells of every window, whatever its own priority.
constexpr Urgency after_windows(int priority) noexcept {
    return measured(urgency_of(Need::wanted, -highest_priority - 1), Measure::distance,
                    static_cast<std::uint32_t>(highest_priority - priority));
}

// The same, as if required at the highest priority.
constexpr Urgency foremost(Urgency urgency) noexcept { return urgency << 14U >> 14U; }

// Out of view, or off the expected course.
constexpr Urgency unlikely(Urgency urgency) noexcept { return urgency | (Urgency{1} << 17U); }
constexpr bool is_unlikely(Urgency urgency) noexcept { return urgency == unlikely(urgency); }

// The same at 1.4 times the time to contact.
constexpr Urgency clearly_less_urgent(Urgency urgency) noexcept { return urgency + ((steps_per_doubling / 2) << 4U); }

// The last of all that have the same need, priority and measure.
constexpr Urgency last_of_measure(Urgency urgency) noexcept { return urgency | 0x7FFFU; }

// The cell that an observer stands in.
constexpr bool is_underfoot(Urgency urgency) noexcept {
    return need_of(urgency) == Need::required && foremost(urgency) < 16;
}

} // namespace ows
