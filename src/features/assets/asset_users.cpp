#include "features/assets/asset_users.hpp"

namespace ows::assets {

ChunkId AssetUsers::cell_of(std::uint32_t asset) {
    BrickId &brick = bricks_[asset / brick_cells];
    if (brick == no_id)
        brick = chunks_.keep_brick({static_cast<std::int32_t>(asset - (asset % brick_cells)), 0, 0, 0, asset_layer, 0});
    return chunk_id(brick, asset % brick_cells);
}

void AssetUsers::demand(std::uint32_t asset) {
    const Urgency of_users = assets_[asset].urgency;
    chunks_.demand(cell_of(asset), std::min(of_users, assets_[asset].wish), of_users != least_urgent);
}

void AssetUsers::follow(std::span<const pack::AssetChange> changes) {
    assets_.resize(schema_.assets.size());
    bricks_.resize((assets_.size() + brick_cells - 1) / brick_cells, no_id);
    for (const auto &[number, former_needs] : changes) {
        if (assets_[number].urgency == least_urgent) continue;
        for (const std::uint32_t need : schema_.assets[number].needs) change(need, 1, 1);
        for (const std::uint32_t need : former_needs) change(need, -1, -1);
    }
    apply();
}

void AssetUsers::apply_last() {
    const std::uint32_t number = changed_.back();
    changed_.pop_back();
    Asset &asset = assets_[number];
    const bool is_demanded = asset.staying > 0;
    if (is_demanded != (asset.urgency != least_urgent)) {
        asset.urgency = is_demanded ? last_of(Need::foreseen) : least_urgent;
        demand(number);
        while (asset.waiters != no_id) waiters_.pop(asset.waiters);
        for (const std::uint32_t need : schema_.assets[number].needs) {
            change(need, is_demanded ? 1 : -1, is_demanded ? 1 : -1);
            if (is_demanded) note_user(need, cell_of(number));
        }
    }
    const bool is_held = !is_demanded && asset.users > 0 && is_resident(number);
    if (std::exchange(asset.is_held, is_held) == is_held) return;
    is_held ? chunks_.hold(cell_of(number), residency::Hold::order)
            : chunks_.release(cell_of(number), residency::Hold::order);
}

void AssetUsers::hurry_with_needs(std::uint32_t asset, Urgency urgency) {
    for (to_hurry_.push_back(asset); !to_hurry_.empty();) {
        const std::uint32_t number = to_hurry_.back();
        to_hurry_.pop_back();
        if (assets_[number].urgency <= urgency || assets_[number].urgency == least_urgent || !is_to_come(number))
            continue;
        assets_[number].urgency = urgency;
        demand(number);
        const std::vector<std::uint32_t> &needs = schema_.assets[number].needs;
        to_hurry_.insert(to_hurry_.end(), needs.begin(), needs.end());
    }
}

} // namespace ows::assets
