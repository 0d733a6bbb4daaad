#include "pack/read/next_stack.hpp"

#include "base/messages.hpp"

#include <algorithm>

namespace ows::pack {

NextStack::NextStack(const Catalog &now, io::FileSystem &files)
    : former_(files), next_(std::make_shared<OwnCatalog>(files)) {
    former_.catalog.schema().copy_all_but_assets(now.schema());
    former_.catalog.set_packs(now.packs());
}

void NextStack::open(const Schema &now, io::MainFile file, std::size_t place) {
    Schema &former = former_.catalog.schema();
    Catalog &next = next_->catalog;
    const Catalog::Packs packs = former_.catalog.packs();
    const std::string shown = in_quotes(file.path);
    place_ = place;
    former.copy_assets(now);
    next.schema().copy_all_but_assets(former);
    next.schema().copy_assets(former);
    if (place == packs.size()) {
        next.set_packs(packs);
        next.mount(std::move(file));
    } else {
        next.schema().forget_packs();
        for (std::size_t at = 0; at < packs.size(); ++at)
            next.mount(at == place ? file : io::MainFile{packs[at]->path(), packs[at]->main_file()});
        has_other_content_ = next.pack(place).content_id() != packs[place]->content_id();
    }
    if (!packs.empty() && next.schema().name != former.name) {
        throw Error(OWS_ERROR_MISMATCH, shown + " is of the world " + in_quotes(next.schema().name) + ", not " +
                                            in_quotes(former.name) + ". Open it as a world of its own.");
    }
    if (next.schema().layers.size() > former.layers.size()) {
        throw Error(OWS_ERROR_MISMATCH,
                    shown + " has the layer " + in_quotes(next.schema().layers.back().name) +
                        ", which the world lacks. Add that layer before the first observer, or open the world again.");
    }
    for (std::size_t layer = 0; layer < former.layers.size(); ++layer) {
        // A level that an update has emptied stays, with no chunks.
        std::uint32_t &lod_count = next.schema().layers[layer].lod_count;
        lod_count = std::max(lod_count, former.layers[layer].lod_count);
        if (lod_count == former.layers[layer].lod_count) continue;
        throw Error(OWS_ERROR_MISMATCH, shown + " has more levels of detail in layer " +
                                            in_quotes(former.layers[layer].name) +
                                            " than the world has. Open the world again.");
    }
    list_asset_changes(former);
}

bool NextStack::may_read_new_pack(const Location &where) const noexcept {
    return where.stored_bytes > 0 && (where.pack == place_ || (where.pack > place_ && where.is_delta()));
}

void NextStack::list_asset_changes(const Schema &now) {
    const std::deque<AssetInfo> &assets = next_->catalog.schema().assets;
    for (std::uint32_t number = 0; number < assets.size(); ++number) {
        const AssetInfo &asset = assets[number];
        const bool is_there = has_other_content_ && may_read_new_pack(asset.location);
        if (number >= now.assets.size() || is_there || asset.location != now.assets[number].location)
            asset_changes_.push_back({number});
    }
}

bool NextStack::still_fits(const Schema &now) const noexcept {
    const Schema &then = former_.catalog.schema();
    return then.layers.size() == now.layers.size() && then.spaces.size() == now.spaces.size() &&
           then.pools.size() == now.pools.size();
}

bool NextStack::holds_the_same(const Key &key) {
    const std::optional<Scanner::Content> next = next_->scanner.read(key);
    try {
        if (!next || former_.scanner.locate(key).raw_bytes != next_->scanner.locate(key).raw_bytes) return false;
        const std::optional<Scanner::Content> former = former_.scanner.read(key);
        return former && format::same_bytes(former->bytes, next->bytes) &&
               std::ranges::equal(former->assets, next->assets);
    } catch (const Error &) {
        // Its file may have been overwritten.
        return false;
    }
}

NextStack::Difference NextStack::compare(const Key &brick, const BrickShape &shape, const Mask &cells) {
    const bool replaces = place_ < former_.catalog.pack_count();
    if (!has_other_content_ || (!replaces && brick.layer != asset_layer && !next_->scanner.has_page(place_, brick)))
        return {};
    Difference difference;
    bool knows_former = true;
    for (const std::uint8_t slot : slots_in_order(shape)) {
        const Key key = shape.cell_at(brick, slot);
        const Location where = next_->scanner.locate(key);
        const bool is_there = may_read_new_pack(where);
        try {
            difference.moved.set(slot, !knows_former || is_there || where != former_.scanner.locate(key));
        } catch (const Error &) {
            knows_former = false;
            difference.moved.add(slot);
        }
        if ((difference.moved & cells).has(slot) && knows_former && holds_the_same(key)) difference.unchanged.add(slot);
    }
    return difference;
}

} // namespace ows::pack
