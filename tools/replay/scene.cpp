#include "replay/frame.hpp"

namespace ows::tools {

Scene Scene::of(const World &world) {
    Scene scene;
    scene.world_name = world.name();
    for (const ows_layer_info &layer : world.layers())
        scene.layers.push_back({layer.name, std::to_array(layer.cell_size), layer.lod_count});
    for (const ows_space_info &space : world.spaces()) scene.spaces.emplace_back(space.name);
    for (uint32_t asset = 0; asset < world.asset_count(); ++asset) scene.assets.emplace_back(world.asset(asset).name);
    return scene;
}

double Scene::finest_cell() const {
    double finest = 0;
    for (const Layer &layer : layers)
        if (const double side = std::ranges::max(layer.cell_size); side > 0 && (finest == 0 || side < finest))
            finest = side;
    return finest;
}

} // namespace ows::tools
