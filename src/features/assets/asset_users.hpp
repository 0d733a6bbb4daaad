#pragma once

#include "features/assets/number_lists.hpp"
#include "world/chunks.hpp"

namespace ows::assets {

// Counts the users of each asset, and turns the counts into demands and holds.
//
// An asset is demanded while it has a user that is staying. With only users that are leaving it is held, so its memory
// counts as coming, and its evict follows theirs. A demanded asset is a user of those that it needs.
//
// An asset that is only wished for can be displaced, and uses those that it needs as a chunk does.
class AssetUsers {
public:
    AssetUsers(world::Chunks &chunks, const pack::Schema &schema)
        : chunks_(chunks), schema_(schema), assets_(schema.assets.size()),
          bricks_((schema.assets.size() + brick_cells - 1) / brick_cells, no_id) {}

    // Changes take effect at the next `apply`.
    void change(std::uint32_t number, int users, int staying) {
        Asset &asset = assets_[number];
        const bool was_used = asset.users > 0, was_staying = asset.staying > 0;
        asset.users += static_cast<std::uint32_t>(users);
        asset.staying += static_cast<std::uint32_t>(staying);
        if (was_used != (asset.users > 0) || was_staying != (asset.staying > 0)) changed_.push_back(number);
    }
    [[nodiscard]] std::size_t changes() const noexcept { return changed_.size(); }
    void apply() {
        while (!changed_.empty()) apply_last();
    }
    // Makes an asset that is still to come, and those that it needs, at least this urgent. It stays so while it is
    // demanded: too urgent an asset only displaces its own users sooner.
    void hurry(std::uint32_t asset, Urgency urgency) {
        if (assets_[asset].urgency > urgency && is_to_come(asset)) hurry_with_needs(asset, urgency);
    }
    // Makes room for the assets that a mount has added, and follows the needs that it has changed.
    void follow(std::span<const pack::AssetChange> changes);
    // least_urgent withdraws it.
    void wish(std::uint32_t asset, Urgency urgency) {
        assets_[asset].wish = urgency;
        demand(asset);
    }

    [[nodiscard]] ChunkId cell_of(std::uint32_t asset);
    // Of its brick.
    [[nodiscard]] const residency::BrickState &state_of(std::uint32_t asset) const noexcept {
        return chunks_.state(bricks_[asset / brick_cells]);
    }
    [[nodiscard]] bool is_resident(std::uint32_t asset) const noexcept {
        return state_of(asset).resident.has(asset % brick_cells);
    }
    [[nodiscard]] bool is_usable(std::uint32_t asset) const noexcept {
        return is_resident(asset) && !state_of(asset).rare().unusable.has(asset % brick_cells);
    }

    // The chunk or asset that began to use it last, or no_id. That may have stopped since, and its id may be another's.
    void note_user(std::uint32_t asset, ChunkId user) noexcept { assets_[asset].last_user = user; }
    [[nodiscard]] ChunkId last_user(std::uint32_t asset) const noexcept { return assets_[asset].last_user; }
    // The host's handles count as users too, through `change`.
    void count_handles(std::uint32_t asset, int handles) noexcept {
        assets_[asset].handles += static_cast<std::uint32_t>(handles);
    }
    [[nodiscard]] std::uint32_t handles(std::uint32_t asset) const noexcept { return assets_[asset].handles; }
    [[nodiscard]] std::uint32_t users(std::uint32_t asset) const noexcept { return assets_[asset].users; }
    [[nodiscard]] bool is_demanded(std::uint32_t asset) const noexcept {
        return assets_[asset].urgency != least_urgent;
    }
    [[nodiscard]] bool is_wished(std::uint32_t asset) const noexcept { return assets_[asset].wish != least_urgent; }

    // The chunks that wait for an asset to arrive. They may be stale.
    void add_waiter(std::uint32_t asset, ChunkId id) { waiters_.push(assets_[asset].waiters, id); }
    void take_waiters(std::uint32_t asset, std::vector<ChunkId> &ids) {
        while (assets_[asset].waiters != no_id) ids.push_back(waiters_.pop(assets_[asset].waiters));
    }
    [[nodiscard]] std::size_t count() const noexcept { return assets_.size(); }
    [[nodiscard]] std::size_t bytes() const noexcept {
        return bytes_of(assets_) + bytes_of(changed_) + waiters_.bytes();
    }

private:
    struct Asset {
        std::uint32_t users = 0, staying = 0;
        Urgency urgency = least_urgent; // Of its users' demand.
        Urgency wish = least_urgent;
        std::uint32_t waiters = no_id;
        ChunkId last_user = no_id;
        std::uint32_t handles = 0;
        bool is_held = false;
    };

    [[nodiscard]] bool is_to_come(std::uint32_t asset) const noexcept {
        return !is_usable(asset) || state_of(asset).rare().outdated.has(asset % brick_cells);
    }
    void apply_last();
    void demand(std::uint32_t asset);
    void hurry_with_needs(std::uint32_t asset, Urgency urgency);

    world::Chunks &chunks_;
    const pack::Schema &schema_;
    std::vector<Asset> assets_;
    std::vector<BrickId> bricks_;
    NumberLists waiters_;
    // Worklists, since assets may need each other in chains far deeper than the stack.
    std::vector<std::uint32_t> changed_, to_hurry_;
};

} // namespace ows::assets
