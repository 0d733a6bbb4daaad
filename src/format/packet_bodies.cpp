#include "format/packet_bodies.hpp"

#include "base/error.hpp"
#include "format/entity_body.hpp"

#include <algorithm>

namespace ows::packet {

using format::expect;

Bytes write_layers(std::span<const Layer> layers) {
    format::FieldWriter fields;
    fields.number(version);
    for (const Layer &layer : layers) {
        fields.number(layer.number);
        fields.text(layer.name);
        fields.text(layer.format);
        fields.bytes(layer.parameters);
        fields.bytes(layer.metadata);
        fields.value(layer.cell_size);
        fields.number(layer.lod_count);
    }
    return fields.take();
}

std::vector<Layer> read_layers(ByteView body) {
    format::FieldReader fields(body);
    if (const std::uint64_t found = fields.number(); found != version) {
        throw Error(OWS_ERROR_UNSUPPORTED, "The server sends packets of version " + std::to_string(found) +
                                               ", and this owstream reads version " + std::to_string(version) + ".");
    }
    std::vector<Layer> layers;
    while (!fields.rest().empty()) {
        // A list's items are evaluated in order.
        const Layer layer{fields.up_to<std::uint8_t>(OWS_MAX_LAYERS - 1),
                          fields.text(),
                          fields.text(),
                          fields.bytes(),
                          fields.bytes(),
                          fields.value<Vec3>(),
                          fields.up_to<std::uint32_t>(OWS_MAX_LODS)};
        expect(layers.empty() || layer.number > layers.back().number, "its layers are out of order");
        expect(std::ranges::count(layers, layer.name, &Layer::name) == 0, "two layers have one name");
        expect(std::ranges::all_of(layer.cell_size, [](double side) { return std::isfinite(side) && side >= 0; }),
               "a layer's cell size cannot be");
        layers.push_back(layer);
    }
    return layers;
}

Bytes ChunkEncoder::encode(ByteView chunk, std::span<const std::string> assets) {
    record_.clear();
    encoder_.encode(table_, {}, chunk, chunk.size(), record_);
    format::FieldWriter fields;
    fields.number(chunk.size());
    fields.number(assets.size());
    for (const std::string &name : assets) fields.text(name);
    fields.raw(record_);
    return fields.take();
}

Chunk::Chunk(ByteView body) {
    format::FieldReader fields(body);
    size = fields.up_to<std::uint32_t>(OWS_MAX_CHUNK_BYTES, "a chunk is too large");
    for (auto count = fields.up_to<std::uint16_t>(); count > 0; --count) assets.push_back(fields.text());
    record = fields.rest();
}

const char *Chunk::decode(format::Decoder &decoder, std::span<std::byte> chunk) const noexcept {
    return decoder.decode({}, {}, record, chunk, chunk.size());
}

void write_entity(const entities::View &entity, Bytes &body) {
    const ByteView position = std::as_bytes(std::span(entity.position));
    body.assign(position.begin(), position.end());
    entities::append_body(entity, body);
}

entities::View read_entity(ByteView body, std::vector<std::string_view> &names) {
    format::FieldReader fields(body);
    const auto position = fields.value<Vec3>();
    expect(std::ranges::all_of(position, [](double at) { return std::isfinite(at); }), "a position is not finite");
    expect(entities::check_body(fields.rest()) && !entities::is_data_only(fields.rest()), "an entity is malformed");
    entities::View entity = entities::decode_body(fields.rest(), names);
    entity.position = position;
    return entity;
}

} // namespace ows::packet
