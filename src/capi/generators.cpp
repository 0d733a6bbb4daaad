#include "features/generators/generators.hpp"
#include "capi/tiles.hpp"
#include "save/provenance.hpp"

using namespace ows::capi;

namespace {

ows::scopes::Recipe read_recipe(const ows_world &world, const ows_generator_desc &desc) {
    ows::require(desc.layer < world.schema().layers.size(), "That layer is not one of this world's.");
    ows::require(desc.generate != nullptr, "generate must not be null.");
    ows::require(desc.flags <= (OWS_GENERATOR_KEEP | OWS_GENERATOR_UPGRADE | OWS_GENERATOR_ENTITY_KEYS),
                 "flags holds one that this library does not know.");
    ows::require(desc.max_chunk_bytes <= OWS_MAX_SAVED_BYTES, "A generator's max_chunk_bytes is at most 256 MiB.");
    ows::require(desc.input_count <= OWS_MAX_LAYERS, "A generator has at most 255 inputs.");
    const std::span<const ows_generator_input> inputs = read_array(desc.inputs, desc.input_count, "inputs");
    for (const ows_generator_input &input : inputs) check_reserved(input, "ows_generator_input");
    const uint32_t usual_bytes =
        is_tile_layer(world, desc.layer) ? largest_tile_chunk_bytes(world, desc.layer) : 64U << 10U;
    return {desc.generate,
            desc.user,
            desc.max_chunk_bytes != 0 ? desc.max_chunk_bytes : usual_bytes,
            {inputs.begin(), inputs.end()},
            (desc.flags & OWS_GENERATOR_ENTITY_KEYS) != 0};
}

ows::scopes::Generators &generators_of(ows_world &world) {
    if (world.generators != nullptr) return *world.generators;
    const ows::world::Settings &settings = world.settings();
    const uint64_t cache_bytes = std::min(std::clamp<uint64_t>(settings.budget_bytes / 16, 4U << 20U, 256U << 20U),
                                          settings.total_limit_bytes / 16);
    world.generators = &world.features().add(std::make_unique<ows::scopes::Generators>(
        world, world.schema(), world.origins(), world.seed(), cache_bytes, world.pack_stack(), world.files()));
    return *world.generators;
}

} // namespace

ows_status ows_generator_add(ows_world *world, const ows_generator_desc *desc, ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        const ows_generator_desc given = read_struct(desc, "ows_generator_desc");
        ows::scopes::Recipe recipe = read_recipe(self, given);
        self.check_layers_open();
        ows::scopes::Generators &generators = generators_of(self);
        generators.check(given.layer, recipe);
        const bool keeps = (given.flags & OWS_GENERATOR_KEEP) != 0 && !self.settings().is_read_only;
        if (keeps) self.edits().keep_headroom();
        ows::save::note_generator(self.journal(), self.seed(), self.schema().layers[given.layer].name, given.version,
                                  (given.flags & OWS_GENERATOR_UPGRADE) != 0);
        self.journal().set_generator_version(given.layer, given.version);
        self.executor().open_lane(ows::exec::Lane::generators);
        generators.add(given.layer, std::move(recipe), keeps, self.chunks().layer(given.layer));
    });
}

ows_status ows_generator_fill(ows_world *world, const ows_key *min, const ows_key *max, ows_progress_fn on_progress,
                              void *user, ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        const ows_key &low = read_key(self, min), &high = read_key(self, max);
        ows::require(low.space == high.space && low.layer == high.layer && low.lod == high.lod && low.x <= high.x &&
                         low.y <= high.y && low.z <= high.z,
                     "min and max must have the same space, layer and level, and min must not be above max.");
        ows::require(self.origins().layer(low.layer).is_generated, "That layer has no generator.");
        self.fill(low, high, ows::world::progress_of(on_progress, user));
    });
}
