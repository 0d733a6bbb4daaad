#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>

namespace ows::core {

// One total order for reading, delivering and giving up chunks; lower is more urgent. A chunk only ever displaces
// less urgent ones, which is why a still observer cannot load and evict in a loop.
//
// From the top: 2 bits of need, 8 of priority, 1 for being unlikely, 21 of squared distance, and 32 that break ties:
// coarser levels first, then in key order.
using Urgency = std::uint64_t;
constexpr Urgency least_urgent = std::numeric_limits<Urgency>::max();

enum class Need : std::uint8_t { required, wanted, foreseen };

constexpr int highest_priority = 100;

inline Urgency urgency_of(Need need, int priority, double squared_distance, std::uint32_t tie) noexcept {
    // Floats that are not negative order as their bits do.
    const auto distance = std::bit_cast<std::uint32_t>(static_cast<float>(std::min(squared_distance, 1e37))) >> 10U;
    return (static_cast<Urgency>(need) << 62U) | (static_cast<Urgency>(highest_priority - priority) << 54U) |
           (static_cast<Urgency>(distance) << 32U) | tie;
}

// By time to contact, which goes ahead of any real distance.
inline Urgency urgency_in(Need need, int priority, double time_s, std::uint32_t tie) noexcept {
    return urgency_of(need, priority, time_s * time_s * 1e-26, tie);
}

constexpr Need need_of(Urgency urgency) noexcept { return static_cast<Need>(urgency >> 62U); }

constexpr Urgency with_need(Urgency urgency, Need need) noexcept {
    return (urgency << 2U >> 2U) | (static_cast<Urgency>(need) << 62U);
}

// The same, as if required at the highest priority.
constexpr Urgency foremost(Urgency urgency) noexcept { return urgency << 10U >> 10U; }

// Out of view, or off the expected course.
constexpr Urgency unlikely(Urgency urgency) noexcept { return urgency | (Urgency{1} << 53U); }
constexpr bool is_unlikely(Urgency urgency) noexcept { return urgency == unlikely(urgency); }

// The same at 1.4 times the distance or the time.
constexpr Urgency clearly_less_urgent(Urgency urgency) noexcept { return urgency + (Urgency{1} << 45U); }

// The cell that an observer stands in.
constexpr bool is_underfoot(Urgency urgency) noexcept {
    return need_of(urgency) == Need::required && ((urgency >> 32U) & 0x3FFFFFU) == 0;
}

} // namespace ows::core
