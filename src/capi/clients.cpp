#include "base/messages.hpp"
#include "capi/world.hpp"
#include "features/replica/replica.hpp"
#include "features/subscriptions/subscriptions.hpp"
#include "interest/claimants.hpp"

namespace ows::capi {
namespace {

// ---- The server.

subscriptions::Subscriptions &subscriptions_of(ows_world &world) {
    if (world.subscriptions == nullptr) {
        world.subscriptions = &world.features().add(std::make_unique<subscriptions::Subscriptions>(
            world.schema(), world.origins(), world.streamer().observers(), world.chunks(), world.entities,
            world.payloads(), world.executor()));
    }
    return *world.subscriptions;
}

std::bitset<256> read_sent_layers(const ows_world &world, const ows_subscription_desc &desc,
                                  const interest::Observer &observer) {
    std::bitset<256> layers;
    for (const std::uint32_t layer : read_array(desc.layers, desc.layer_count, "layers")) {
        require(layer < world.schema().layers.size(), "A layer to send is not one of this world's.");
        layers.set(layer);
    }
    for (std::size_t layer = 0; desc.layer_count == 0 && layer < observer.asked_reach().size(); ++layer)
        layers[layer] = observer.asked_reach()[layer].radius >= 0;
    return layers;
}

// ---- The client.

std::string read_sent_name(std::string_view sent) {
    std::string name(sent);
    format::expect(is_name(name), "a name is not from 1 to 1024 bytes of UTF-8");
    return name;
}

pack::LayerInfo read_sent_layer(const packet::Layer &sent) {
    if (sent.format == tiles::layer_format) {
        const std::optional<tiles::Grid> grid = tiles::Grid::parse(sent.parameters);
        format::expect(grid && grid->cell_size() == sent.cell_size, "a layer of tiles has no grid");
    }
    return {.name = read_sent_name(sent.name),
            .format = sent.format.empty() ? "" : read_sent_name(sent.format),
            .metadata = {sent.metadata.begin(), sent.metadata.end()},
            .parameters = {sent.parameters.begin(), sent.parameters.end()},
            .cell_size = sent.cell_size,
            .lod_count = sent.lod_count};
}

void check_sent_layer(const ows_world &world, const pack::LayerInfo &sent) {
    const auto refuse = [&](ows_status status, const char *cause) {
        throw Error(status, "The server sends the layer " + in_quotes(sent.name) + ", and " + cause + ".");
    };
    const std::optional<std::uint32_t> known = world.schema().find_layer(sent.name);
    const bool is_fed = known && world.origins().layer(*known).feed != nullptr;
    if (!is_fed && !world.has_open_layers())
        refuse(OWS_ERROR_STATE, "this world has had an observer already. Give it the first packet before that");
    if (!known) return world.journal().numbering().check_layer(sent);
    const pack::LayerInfo &own = world.schema().layers[*known];
    if (own.cell_size != sent.cell_size || own.format != sent.format || own.parameters != sent.parameters)
        refuse(OWS_ERROR_MISMATCH, "this world's has another grid or format");
    const content::LayerOrigin &origin = world.origins().layer(*known);
    if (!is_fed && (origin.fills_gaps() || origin.is_input))
        refuse(OWS_ERROR_MISMATCH, "in this world it has a source, or a generator makes it or reads it");
}

std::vector<std::uint8_t> adopt_sent_layers(ows_world &world, std::span<const packet::Layer> sent,
                                            content::Feed &feed) {
    std::vector<pack::LayerInfo> layers;
    std::size_t count = world.schema().layers.size();
    for (const packet::Layer &layer : sent) {
        check_sent_layer(world, layers.emplace_back(read_sent_layer(layer)));
        count += world.schema().find_layer(layer.name) ? 0 : 1;
    }
    if (count > OWS_MAX_LAYERS)
        throw Error(OWS_ERROR_MISMATCH, "With the server's, this world would have too many layers.");

    std::vector<std::uint8_t> numbers;
    numbers.reserve(layers.size());
    for (pack::LayerInfo &layer : layers) numbers.push_back(world.feed_layer(std::move(layer), feed));
    if (world.has_open_layers()) {
        attach_tiles(world);
        attach_entities(world);
    }
    return numbers;
}

replica::Replica &replica_of(ows_world &world) {
    if (world.replica == nullptr) {
        const auto add_space = [&world](std::string_view sent) {
            const std::string name = read_sent_name(sent);
            std::uint32_t space = 0;
            world.latch().guard([&] { space = world.add_spaces({&name, 1}); });
            return static_cast<std::uint16_t>(space);
        };
        auto made = std::make_unique<replica::Replica>(world.schema(), world.origins(), world.chunks(), world.entities,
                                                       world.payloads(), world.budget(), world.latch(),
                                                       std::bind_front(adopt_sent_layers, std::ref(world)), add_space);
        world.latch().guard([&] { world.replica = &world.features().add(std::move(made)); });
    }
    return *world.replica;
}

} // namespace
} // namespace ows::capi

using namespace ows::capi;

ows_status ows_observer_subscribe(ows_world *world, ows_observer observer, const ows_subscription_desc *desc,
                                  ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        const ows::interest::Observer &whose = self.streamer().observers().get(observer);
        if (desc == nullptr) return subscriptions_of(self).unsubscribe(observer);
        const std::bitset<256> layers = read_sent_layers(self, read_struct(desc, "ows_subscription_desc"), whose);
        subscriptions_of(self).subscribe(whose, layers);
    });
}

ows_status ows_observer_poll(ows_world *world, ows_observer observer, uint64_t max_bytes, ows_packet *out_packet,
                             ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        write_struct(out_packet, {}, "ows_packet");
        const ows::interest::Observer &whose = self.streamer().observers().get(observer);
        if (self.subscriptions == nullptr || !self.subscriptions->is_subscribed(observer))
            throw ows::Error(OWS_ERROR_STATE, "The observer is not subscribed. Call ows_observer_subscribe first.");
        const auto most_bytes = static_cast<std::size_t>(std::min<uint64_t>(max_bytes, OWS_MAX_CHUNK_BYTES));
        write_struct(out_packet, self.subscriptions->poll(whose, most_bytes), "ows_packet");
    });
}

ows_status ows_cell_list_observers(const ows_world *world, const ows_key *cell, ows_observer *observers,
                                   uint32_t capacity, uint32_t *out_count, ows_error *error) {
    return with_world(world, error, [&](const ows_world &self) {
        non_null(out_count, "out_count") = 0;
        const std::span room = read_array(observers, capacity, "observers");
        const ows::world::Chunks &chunks = self.streamer().chunks();
        const ows::ChunkId id = chunks.find(read_key(self, cell));
        if (id == ows::no_id) return;
        const std::vector<uint64_t> found = ows::interest::list_wanting(chunks.bricks()[ows::brick_of(id)],
                                                                        ows::slot_of(id), self.streamer().observers());
        std::copy_n(found.begin(), std::min(found.size(), room.size()), room.begin());
        *out_count = static_cast<uint32_t>(found.size());
    });
}

ows_status ows_world_receive(ows_world *world, const void *data, uint64_t size, ows_error *error) {
    return with_world_or_refuse(world, error, [&](ows_world &self) {
        self.driver().refuse_while_closing("takes no more packets");
        if (size > 0) replica_of(self).receive(read_content(data, size, 2ULL * OWS_MAX_CHUNK_BYTES, "A packet"));
    });
}
