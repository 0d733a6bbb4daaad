// The packets of a server, each behind its length. Their checksums are made right, or none would get further.

#include "format/checksum.hpp"
#include "fuzz/harness.hpp"

#include <owstream/clients.h>

#include <array>
#include <cmath>

namespace ows::fuzz {
namespace {

void look_at(void *, ows_world *, const ows_event *event) {
    touch(event->text);
    if (event->kind == OWS_EVENT_LOAD || event->kind == OWS_EVENT_CHANGE) touch(event->data, event->size);
    if (event->kind != OWS_EVENT_ENTITIES_APPEAR && event->kind != OWS_EVENT_ENTITIES_DISAPPEAR &&
        event->kind != OWS_EVENT_ENTITIES_MOVE && event->kind != OWS_EVENT_ENTITIES_EDIT)
        return;
    for (const ows_entity &entity : std::span(static_cast<const ows_entity *>(event->data), event->count)) {
        touch(entity.data, entity.size);
        touch(entity.type);
        for (const char *name : std::span(entity.assets, entity.asset_count)) touch(name);
    }
}

bool receive(ows_world *world, std::string_view &input) {
    const std::size_t size = take<std::uint16_t>(input);
    std::string packet(format::checksum_bytes, '\0');
    packet += input.substr(0, size);
    input.remove_prefix(std::min(size, input.size()));
    const auto bytes = std::as_writable_bytes(std::span(packet));
    format::put(bytes.data(), format::checksum(bytes.subspan(format::checksum_bytes)));
    return call(ows_world_receive, world, packet.data(), packet.size());
}

// With a window of a few cells in each layer, however small those are.
bool add_camera(ows_world *world) {
    std::vector<ows_layer_radius> radii;
    auto layer = sized<ows_layer_info>();
    for (std::uint32_t number = 0; ows_layer_get_info(world, number, &layer, nullptr) == OWS_OK; ++number) {
        double radius = 1e30;
        for (const double side : layer.cell_size) radius = side > 0 ? std::min(radius, side) : radius;
        if (radii.size() < 8) radii.push_back({number, 0, radius, 0, 2, 0, {}});
    }
    auto desc = sized<ows_observer_desc>();
    desc.radius = 1;
    desc.flags = OWS_OBSERVER_LISTED_ONLY;
    desc.layers = radii.data();
    desc.layer_count = static_cast<std::uint32_t>(radii.size());
    ows_observer camera = 0;
    return call(ows_observer_add, world, &desc, &camera);
}

} // namespace

void run(std::string_view input) {
    auto desc = sized<ows_world_desc>();
    desc.workers = OWS_NONE;
    desc.budget_bytes = 1U << 22U;
    desc.frame_budget_s = INFINITY;
    desc.on_event = look_at;
    ows_world *world = nullptr;
    if (!call(ows_world_open, &desc, &world)) fault("An empty world does not open.");
    const bool plays = receive(world, input) && add_camera(world);
    for (double time_s = 0; plays && !input.empty() && time_s < 40; ++time_s) {
        receive(world, input);
        for (int frames = 0; frames < 2; ++frames) {
            if (!call(ows_world_update, world, time_s)) fault("A packet has stopped the world.");
            call(ows_world_run_jobs, world, 0U, nullptr);
        }
    }
    if (!call(ows_world_close, world, 10.0)) fault("The world does not close.");
}

} // namespace ows::fuzz
