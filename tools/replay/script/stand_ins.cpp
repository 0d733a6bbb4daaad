#include "replay/script/stand_ins.hpp"

namespace ows::tools {
namespace {

using Filler = LayerSetup::Filler;

// An answer that came with a frame must not miss that frame by a rounding.
constexpr double answer_lead_s = 1e-9;

} // namespace

// Generators leave one of the workers free.
StandIns::StandIns(const Script &script, const ReplayOptions &options, Device &device)
    : script_(script), options_(options), device_(device), runs_inline_(script.world.workers == 0 || !options.device),
      workers_free_s_(std::max(script.world.workers, 2U) - 1) {}

// A layer that the game added and left unfilled has what was in its save.
bool StandIns::fills(uint8_t layer) const {
    if (layer >= script_.layers.size()) return false;
    const LayerSetup &setup = script_.layers[layer];
    return setup.filler != Filler::none || (!setup.is_packed && script_.habits.largest_bytes(layer) > 0);
}

uint32_t StandIns::most_bytes(uint8_t layer) const {
    const LayerSetup &setup = script_.layers[layer];
    return setup.filler != Filler::none ? setup.max_chunk_bytes : script_.habits.largest_bytes(layer);
}

void StandIns::add_layers(ows_world *world, const World &catalogue) {
    ows_error error{};
    for (uint8_t layer = 0; layer < static_cast<uint8_t>(catalogue.layers().size()); ++layer) {
        const ows_layer_info &info = catalogue.layers()[layer];
        const bool is_generated = script_.layers[layer].filler == Filler::generator && runs_inline_;
        auto desc = sized<ows_layer_desc>();
        desc.name = info.name;
        std::ranges::copy(info.cell_size, desc.cell_size);
        desc.lod_count = info.lod_count;
        if (fills(layer) && !is_generated) {
            desc.max_chunk_bytes = most_bytes(layer);
            desc.user = this;
            desc.source = [](void *user, const ows_request *request) {
                static_cast<StandIns *>(user)->answer(*request);
            };
        }
        check(ows_layer_add(world, &desc, nullptr, &error), error);
        if (fills(layer))
            zeros_.resize(
                std::max<size_t>(zeros_.size(), std::min(most_bytes(layer), script_.habits.largest_made_bytes())));
        if (!is_generated) continue;
        auto generator = sized<ows_generator_desc>();
        generator.layer = layer;
        generator.max_chunk_bytes = most_bytes(layer);
        generator.user = this;
        generator.generate = [](void *user, ows_scope *scope, const ows_key *key, uint64_t) {
            return static_cast<StandIns *>(user)->generate(scope, *key);
        };
        check(ows_generator_add(world, &generator, &error), error);
    }
}

Making StandIns::next_making(const ows_key &key) {
    const LayerSetup &setup = script_.layers[key.layer];
    ows_key recorded = key;
    recorded.layer = setup.shadow_of.value_or(key.layer);
    const std::scoped_lock lock(mutex_);
    const uint32_t count = script_.habits.has_makings(recorded) ? asked_[recorded]++ : 0;
    Making making = setup.shadow_of ? script_.habits.own_making(recorded, count)
                                    : script_.habits.making(recorded, count, setup.keeps);
    if (making.size) making.size = std::min(*making.size, most_bytes(key.layer));
    // A cell of entities that has none is no load.
    if (setup.holds_entities && making.size == 0U) making.size.reset();
    making.took_s /= options_.generator_speed;
    return making;
}

ows_status StandIns::generate(ows_scope *scope, const ows_key &key) {
    const Making making = next_making(key);
    device_.spend(making.took_s);
    if (!making.size) return OWS_OK;
    const ows_write write{OWS_WRITE_CHUNK, 0, key, nullptr, zeros_.data(), *making.size, nullptr, {}};
    return ows_scope_write(scope, &write, 1, nullptr);
}

void StandIns::answer(const ows_request &request) {
    const Making making = next_making(request.key);
    double delay_s = making.took_s;
    if (script_.layers[request.key.layer].filler == Filler::generator) {
        double &free_s = *std::ranges::min_element(workers_free_s_);
        free_s = std::max(free_s, device_.now_s()) + making.took_s;
        delay_s = free_s - device_.now_s();
    }
    device_.after(delay_s - answer_lead_s, [this, request, size = making.size] {
        ows_request_complete(request.world, request.id, size ? OWS_OK : OWS_ERROR_ABSENT,
                             size ? zeros_.data() : nullptr, size.value_or(0), nullptr);
    });
}

void StandIns::prepare(uint8_t layer) {
    if (runs_inline_) device_.spend(script_.habits.prepare_s(layer));
}

} // namespace ows::tools
