#pragma once

#include "world/chunks.hpp"

namespace ows::assets {

// Counts the users of each asset, and turns the counts into demands and holds.
//
// An asset is demanded while it has a user that is staying. With only users that are leaving it is held, so its memory
// counts as coming, and its evict follows theirs. A demanded asset is a user of those that it needs.
class AssetUsers {
public:
    AssetUsers(world::Chunks &chunks, const pack::Schema &schema)
        : chunks_(chunks), schema_(schema), assets_(schema.assets.size()),
          bricks_((schema.assets.size() + brick_cells - 1) / brick_cells, no_id) {}

    // Changes take effect at the next `apply`.
    void change(std::uint32_t number, int users, int staying);
    void apply();
    // Makes an asset that is still to come, and those that it needs, at least this urgent. It stays so while it is
    // demanded: too urgent an asset only displaces its own users sooner.
    void hurry(std::uint32_t asset, Urgency urgency);

    [[nodiscard]] ChunkId cell_of(std::uint32_t asset);
    [[nodiscard]] bool is_resident(std::uint32_t asset) const noexcept {
        return chunks_.state(bricks_[asset / brick_cells]).resident.has(asset % brick_cells);
    }
    // The chunks that wait for it to arrive. They may be stale.
    [[nodiscard]] std::vector<ChunkId> &waiters(std::uint32_t asset) noexcept { return assets_[asset].waiters; }
    [[nodiscard]] std::size_t count() const noexcept { return assets_.size(); }
    [[nodiscard]] std::size_t bytes() const noexcept { return bytes_of(assets_) + bytes_of(changed_); }

private:
    struct Asset {
        std::uint32_t users = 0, staying = 0;
        Urgency urgency = least_urgent; // Of its demand.
        bool is_held = false;
        std::vector<ChunkId> waiters;
    };

    world::Chunks &chunks_;
    const pack::Schema &schema_;
    std::vector<Asset> assets_;
    std::vector<BrickId> bricks_;
    // Worklists, since assets may need each other in chains far deeper than the stack.
    std::vector<std::uint32_t> changed_, to_hurry_;
};

} // namespace ows::assets
