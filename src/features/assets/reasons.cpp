#include "features/assets/reasons.hpp"

namespace ows::assets {
namespace {

void add_users(std::string &reason, const Assets &assets, const world::Chunks &chunks, const pack::Schema &schema,
               std::uint32_t asset) {
    const AssetUsers &users = assets.users();
    const bool is_kept = schema.assets[asset].resident && users.is_demanded(asset);
    if (is_kept) reason += " Its pack keeps it resident.";
    if (users.handles(asset) > 0) reason += " The game has acquired it.";
    if (users.is_wished(asset)) reason += " The game has requested it.";
    if (users.users(asset) <= users.handles(asset) + (is_kept ? 1 : 0)) return;
    if (const ChunkId user = assets.find_user(asset); user != no_id) {
        schema.append_description(reason += " One that needs it is ", chunks.bricks().key_of(user));
        reason += '.';
    } else {
        reason += " A chunk or another asset needs it.";
    }
}

} // namespace

void add_to_reason(std::string &reason, const Assets &assets, const world::Chunks &chunks, const pack::Schema &schema,
                   const Key &key, std::uint32_t state) {
    const std::uint32_t awaited = state == OWS_CHUNK_NEEDS_ASSETS ? assets.awaited_by(chunks.find(key)) : no_id;
    if (awaited != no_id) {
        schema.append_description(reason += " The next is ",
                                  {static_cast<std::int32_t>(awaited), 0, 0, 0, asset_layer, 0});
        reason += '.';
    }
    const auto asset = static_cast<std::uint32_t>(key.x);
    if (key.layer == asset_layer && asset < assets.users().count()) add_users(reason, assets, chunks, schema, asset);
}

} // namespace ows::assets
