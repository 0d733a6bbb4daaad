#pragma once

#include "base/slot_map.hpp"
#include "grid/key.hpp"

#include <algorithm>

namespace ows::core {

// The portals of a world, sorted along x so that those near an observer are found without looking at the rest.
class Portals {
public:
    explicit Portals(std::uint64_t handle_salt) noexcept : all_(handle_salt) {}

    std::uint64_t add(const ows_portal &portal) {
        ++version_;
        return all_.insert(portal);
    }
    // False for a stale handle.
    bool remove(std::uint64_t handle) noexcept {
        if (all_.find(handle) == nullptr) return false;
        all_.erase(handle);
        ++version_;
        return true;
    }
    [[nodiscard]] bool empty() const noexcept { return all_.size() == 0; }
    [[nodiscard]] std::uint64_t version() const noexcept { return version_; }

    // Calls visit(portal) for at least those whose own radius, or else `radius`, comes within `reach` of x.
    template <class Visit>
    void for_each_near(std::uint32_t space, double x, double radius, double reach, Visit &&visit) {
        if (sorted_version_ != version_) sort();
        reach += std::max(radius, largest_radius_);
        auto portal = std::ranges::lower_bound(sorted_, std::pair(space, x - reach), {}, place_of);
        for (; portal != sorted_.end() && place_of(*portal) <= std::pair(space, x + reach); ++portal) visit(*portal);
    }

private:
    static std::pair<std::uint32_t, double> place_of(const ows_portal &portal) noexcept {
        return {portal.from_space, portal.from[0]};
    }

    void sort() {
        sorted_.clear();
        largest_radius_ = 0;
        all_.for_each([this](std::uint64_t, const ows_portal &portal) {
            sorted_.push_back(portal);
            largest_radius_ = std::max(largest_radius_, portal.radius);
        });
        std::ranges::sort(sorted_, {}, [](const ows_portal &portal) {
            return std::tuple(portal.from_space, std::to_array(portal.from), portal.to_space, std::to_array(portal.to));
        });
        sorted_version_ = version_;
    }

    SlotMap<ows_portal> all_;
    std::vector<ows_portal> sorted_;
    double largest_radius_ = 0;
    std::uint64_t version_ = 0, sorted_version_ = 0;
};

} // namespace ows::core
