#include "features/regions/lock_table.hpp"

#include <algorithm>

namespace ows::regions {

LockTable::Ticket LockTable::join(std::span<const Region> regions, Masks masks) {
    const Ticket ticket = ++last_ticket_;
    try {
        for (const Region &region : regions) lines_[region].push_back({ticket, masks, false});
    } catch (...) {
        leave(ticket, regions);
        throw;
    }
    return ticket;
}

bool LockTable::has_turn(Ticket ticket, std::span<const Region> regions, Masks masks) const noexcept {
    const auto is_in_the_way = [&](const Place &place) {
        return place.ticket < ticket && place.masks.conflicts_with(masks);
    };
    return std::ranges::none_of(
        regions, [&](const Region &region) { return std::ranges::any_of(lines_.find(region)->second, is_in_the_way); });
}

void LockTable::grant(Ticket ticket, std::span<const Region> regions) noexcept {
    for (const Region &region : regions)
        std::ranges::find(lines_.find(region)->second, ticket, &Place::ticket)->granted = true;
}

void LockTable::leave(Ticket ticket, std::span<const Region> regions) noexcept {
    for (const Region &region : regions) {
        const auto line = lines_.find(region);
        if (line == lines_.end()) continue;
        std::erase_if(line->second, [ticket](const Place &place) { return place.ticket == ticket; });
        if (line->second.empty()) lines_.erase(line);
    }
}

bool LockTable::is_held(const Region &region, std::uint64_t bits) const noexcept {
    const auto line = lines_.find(region);
    return line != lines_.end() && std::ranges::any_of(line->second, [bits](const Place &place) {
               return place.granted && (place.masks.all() & bits) != 0;
           });
}

} // namespace ows::regions
