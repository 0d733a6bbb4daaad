#include "features/assets/assets.hpp"
#include "features/entities/entities.hpp"

#include "capi/recording.hpp"

using namespace ows::capi;

std::uint32_t ows::capi::asset_number(const world::World &world, std::string_view name) {
    if (const auto found = world.schema().find_asset(name)) return *found;
    throw Error(OWS_ERROR_ABSENT, "The world has no asset \"" + std::string(name) + "\".");
}

void ows::capi::attach_assets(ows_world &world) {
    if (world.assets != nullptr) return;
    world.assets = &world.features().add(std::make_unique<assets::Assets>(
        world.chunks(), world.schema(), world.origins(), world.settings().prepare != nullptr, world.next_salt()));
    if (world.entities != nullptr) world.entities->use(*world.assets);
}

ows_status ows_asset_find(const ows_world *world, const char *name, ows_key *out_key, ows_error *error) {
    return beside_world(world, error, [&](const ows_world &self) {
        const auto number = static_cast<int32_t>(asset_number(self, view_name(name, "An asset's name")));
        non_null(out_key, "out_key") = {number, 0, 0, 0, ows::asset_layer, 0};
    });
}

ows_status ows_asset_get_info(const ows_world *world, uint32_t asset, ows_asset_info *out_info, ows_error *error) {
    return beside_world(world, error, [&](const ows_world &self) {
        self.schema().with_asset(asset, [&](const ows::pack::AssetInfo &known) {
            ows_asset_info info{};
            info.asset_count = static_cast<uint32_t>(known.needs.size());
            info.assets = known.needs.data();
            info.name = known.name.c_str();
            info.size = known.location.raw_bytes;
            info.flags = known.resident ? uint32_t{OWS_PACK_ASSET_RESIDENT} : 0;
            if (known.is_gone) info.flags |= OWS_ASSET_GONE;
            info.stored_size = known.location.stored_bytes;
            write_struct(out_info, info, "ows_asset_info");
        });
    });
}

ows_status ows_asset_acquire(ows_world *world, const char *name, uint64_t *out_handle, ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        non_null(out_handle, "out_handle") = 0;
        const uint32_t asset = asset_number(self, view_name(name, "An asset's name"));
        self.driver().refuse_while_closing("loads no more assets");
        *out_handle = self.assets->acquire(asset);
        record_request(self, *out_handle, asset, std::nullopt);
    });
}
