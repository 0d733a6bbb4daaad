#pragma once

#include "base/slot_map.hpp"
#include "features/assets/asset_users.hpp"

#include <cstdint>
#include <set>
#include <utility>

namespace ows::assets {

// The host's requests for optional assets. An asset is as urgent as the first of those for it.
class Requests {
public:
    Requests(AssetUsers &users, std::uint64_t handle_salt) noexcept : users_(users), handles_(handle_salt) {}

    std::uint64_t add(std::uint32_t asset, int priority) {
        const Request request{asset, -priority};
        sorted_.insert(request);
        renew(asset);
        return handles_.insert(request);
    }

    // False for a stale handle.
    bool release(std::uint64_t handle) {
        const Request *found = handles_.find(handle);
        if (found == nullptr) return false;
        const Request request = *found;
        handles_.erase(handle);
        sorted_.erase(sorted_.find(request));
        renew(request.first);
        return true;
    }
    void release_all() {
        handles_.for_each([this](std::uint64_t handle, const Request &) { release(handle); });
    }
    // Calls visit(handle, asset, priority).
    template <class Visit>
    void for_each(Visit &&visit) {
        handles_.for_each([&](std::uint64_t handle, const Request &one) { visit(handle, one.first, -one.second); });
    }

    [[nodiscard]] std::size_t bytes() const noexcept { return handles_.bytes() + (48 * sorted_.size()); }

private:
    using Request = std::pair<std::uint32_t, int>; // An asset, and the negative of a priority.

    void renew(std::uint32_t asset) {
        const auto first = sorted_.lower_bound({asset, -highest_priority});
        users_.wish(asset,
                    first != sorted_.end() && first->first == asset ? after_windows(-first->second) : least_urgent);
    }

    AssetUsers &users_;
    SlotMap<Request> handles_;
    std::multiset<Request> sorted_;
};

} // namespace ows::assets
