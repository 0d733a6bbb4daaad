#pragma once

#include "base/slot_map.hpp"
#include "grid/key.hpp"

#include <cmath>
#include <map>

namespace ows::predict {

// The portals of a world, in order along x, so that those near an observer are found without looking at the rest.
// Each doubling of the radius has an order of its own, so that one wide portal does not widen the search for all.
class Portals {
public:
    explicit Portals(std::uint64_t handle_salt) noexcept : places_(handle_salt) {}

    std::uint64_t add(const ows_portal &portal) {
        Row &row = rows_[portal.radius > 0 ? std::exp2(std::ceil(std::log2(portal.radius))) : 0];
        return places_.insert({&row, row.emplace(std::pair(portal.from_space, portal.from[0]), portal)});
    }

    // False for a stale handle.
    bool remove(std::uint64_t handle) noexcept {
        const Place *place = places_.find(handle);
        if (place == nullptr) return false;
        place->row->erase(place->entry);
        places_.erase(handle);
        return true;
    }

    [[nodiscard]] bool empty() const noexcept { return places_.size() == 0; }
    [[nodiscard]] std::size_t bytes() const noexcept {
        return places_.bytes() + (places_.size() * (sizeof(Row::value_type) + (6 * sizeof(void *))));
    }

    // Calls visit(handle, portal).
    template <class Visit>
    void for_each(Visit &&visit) {
        places_.for_each([&](std::uint64_t handle, const Place &place) { visit(handle, place.entry->second); });
    }

    // Calls visit(portal) for at least those whose own radius, or else `radius`, comes within `reach` of x.
    template <class Visit>
    void for_each_near(std::uint32_t space, double x, double radius, double reach, Visit &&visit) const {
        for (const auto &[largest_radius, row] : rows_) {
            const double width = reach + (largest_radius > 0 ? largest_radius : radius);
            const auto end = row.upper_bound({space, x + width});
            for (auto entry = row.lower_bound({space, x - width}); entry != end; ++entry) visit(entry->second);
        }
    }

private:
    using Row = std::multimap<std::pair<std::uint32_t, double>, ows_portal>;
    struct Place {
        Row *row;
        Row::iterator entry;
    };

    std::map<double, Row> rows_; // By the largest radius. Those under 0 take the observer's.
    SlotMap<Place> places_;
};

} // namespace ows::predict
