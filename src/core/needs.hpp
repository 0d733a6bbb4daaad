#pragma once

#include "base/flat_map.hpp"
#include "core/cell.hpp"

#include <span>
#include <vector>

namespace ows::core {

// Who needs which assets. A cell holds the assets of the bytes that it has shown, and of newer bytes that it is about
// to.
class Needs {
public:
    struct Asset {
        std::vector<std::uint32_t> needs;
        std::uint32_t holders = 0;
        std::uint32_t host_holders = 0;
        std::uint32_t supposed_gone = 0; // Holders, in a supposition.
        ChunkId cell = no_id;            // While it is held, as far as Assets has caught up.
        bool pending = false;            // In Assets' list of those still to be delivered.
    };

    [[nodiscard]] std::vector<Asset> &assets() noexcept { return assets_; }
    [[nodiscard]] const std::vector<Asset> &assets() const noexcept { return assets_; }

    void hold(std::uint32_t asset);
    void release(std::uint32_t asset);
    // Assets whose count has been to or from 0. Whoever deals with them empties the list.
    [[nodiscard]] std::vector<std::uint32_t> &changed() noexcept { return changed_; }

    // These replace one of a cell's lists. Numbers that are no asset's are passed over.
    void set_coming(ChunkId id, std::span<const std::uint32_t> assets) { replace(id, &Lists::coming, assets); }
    void set_shown(ChunkId id, std::span<const std::uint32_t> assets) { replace(id, &Lists::shown, assets); }
    void show_coming(ChunkId id);

    template <class Visit>
    void for_each_coming(ChunkId id, Visit &&visit) const {
        if (const Lists *lists = lists_.find(id)) for_each_in(lists->coming, visit);
    }

    // Supposes that the cell lets go of all its assets, as well as every cell since the last reset, and calls
    // freed(cell) for each asset that would then have no holder.
    template <class Freed>
    void suppose_gone(ChunkId id, Freed &&freed) {
        const auto let_go = [&](std::uint32_t number) {
            Asset &asset = assets_[number];
            if (asset.supposed_gone++ == 0) supposed_.push_back(number);
            if (asset.supposed_gone != asset.holders || asset.cell == no_id) return;
            freed(asset.cell);
            to_suppose_.push_back(asset.cell);
        };
        for (to_suppose_.push_back(id); !to_suppose_.empty();) {
            const Lists *lists = lists_.find(to_suppose_.back());
            to_suppose_.pop_back();
            if (lists == nullptr) continue;
            for_each_in(lists->coming, let_go);
            for_each_in(lists->shown, let_go);
        }
    }
    void reset_supposition() noexcept;

private:
    struct Link {
        std::uint32_t asset, next;
    };
    struct Lists {
        std::uint32_t coming = no_id, shown = no_id;
    };

    template <class Visit>
    void for_each_in(std::uint32_t link, Visit &&visit) const {
        for (; link != no_id; link = links_[link].next) visit(links_[link].asset);
    }
    void replace(ChunkId id, std::uint32_t Lists::*list, std::span<const std::uint32_t> assets);
    void release_list(std::uint32_t link);

    std::vector<Asset> assets_;
    std::vector<std::uint32_t> changed_, supposed_;
    std::vector<ChunkId> to_suppose_;
    FlatMap<ChunkId, Lists, NumberHash> lists_;
    std::vector<Link> links_;
    std::uint32_t free_link_ = no_id;
};

} // namespace ows::core
