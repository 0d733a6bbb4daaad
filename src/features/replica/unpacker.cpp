#include "features/replica/unpacker.hpp"

#include "features/tiles/patch.hpp"

namespace ows::replica {

using format::expect;
using packet::Kind;

void Unpacker::set_layers(std::map<std::uint8_t, std::uint8_t> layers) {
    spaces_ = {{0, 0}};
    layers_ = std::move(layers);
}

Key Unpacker::own_key(Key cell) const {
    const auto layer = layers_.find(cell.layer);
    const auto space = spaces_.find(cell.space);
    expect(layer != layers_.end() && space != spaces_.end(), "a cell's layer or space has not been named");
    cell.layer = layer->second;
    cell.space = space->second;
    expect(BrickShape(schema_.layers[cell.layer].cell_size).holds(cell), "a cell is off its layer's grid");
    return cell;
}

std::vector<Step> Unpacker::unpack(packet::Reader &reader) {
    std::vector<Step> steps;
    std::map<Key, Inbox::Body> bodies; // Of the cells that this packet has changed so far.
    for (packet::Message message; reader.next(message);) {
        expect(message.kind != Kind::layers, "it describes the layers again");
        if (message.kind == Kind::space) {
            expect(message.number > 0 && message.number < OWS_MAX_SPACES, "a space's number cannot be");
            spaces_[static_cast<std::uint16_t>(message.number)] =
                add_space_({reinterpret_cast<const char *>(message.body.data()), message.body.size()});
            continue;
        }
        if (message.kind <= Kind::entity_cell) message.cell = own_key(message.cell);
        Step &step = steps.emplace_back(Step{message});
        if (message.kind >= Kind::entity) {
            check_entity(message);
            continue;
        }
        if (message.kind == Kind::chunk) unpack_chunk(step);
        if (message.kind == Kind::tiles)
            unpack_tiles(step, bodies.contains(message.cell) ? bodies[message.cell] : inbox_.find(message.cell));
        bodies[message.cell] = step.body;
    }
    for (std::size_t index = 0; index < reader.move_count(); ++index) static_cast<void>(reader.move(index));
    return steps;
}

void Unpacker::check_entity(const packet::Message &message) {
    expect(message.number != 0, "an entity has no id");
    if (message.kind > Kind::entity_cell) return;
    expect(origins_.has_rows(message.cell), "an entity is in a layer of chunks");
    if (message.kind == Kind::entity) static_cast<void>(packet::read_entity(message.body, names_));
}

// Most chunks are for a worker to decode. One that replaces what the host has must be readable at once.
void Unpacker::unpack_chunk(Step &step) {
    const Key &cell = step.message.cell;
    expect(!origins_.has_rows(cell), "a chunk is in a layer of entities");
    if (const std::uint32_t size = packet::Chunk(step.message.body).size; size > budget_.limit()) {
        throw Error(OWS_ERROR_BUDGET, "The server has sent " + schema_.describe(cell) + ", whose " +
                                          std::to_string(size) + " bytes are more than the whole budget. Raise that.");
    }
    step.body = std::make_shared<const format::Bytes>(step.message.body.begin(), step.message.body.end());
    const ChunkId id = chunks_.find(cell);
    if (id == no_id) return;
    const residency::BrickState &state = chunks_.state(brick_of(id));
    const Mask in_view =
        state.resident | state.rare().written | (state.absent() & chunks_.bricks()[brick_of(id)].wanted);
    if (in_view.has(slot_of(id))) step.chunk = inbox_.decode(cell, *step.body, decoder_);
}

void Unpacker::unpack_tiles(Step &step, const Inbox::Body &base) {
    const Key &cell = step.message.cell;
    const pack::LayerInfo &layer = schema_.layers[cell.layer];
    expect(base != nullptr && layer.format == tiles::layer_format && cell.lod == 0,
           "it edits tiles that were not sent");
    const packet::Chunk packed(*base);
    const auto grid = format::load<tiles::Grid>(layer.parameters.data());
    content::LooseChunk chunk = inbox_.decode(cell, *base, decoder_);
    tiles::Chunk before;
    // Decoding has checked it.
    static_cast<void>(before.open(grid, std::span(chunk.bytes).first(packed.size)));
    format::Bytes after = tiles::apply_patch(grid, before, step.message.body);
    expect(after.size() <= OWS_MAX_CHUNK_BYTES, "a chunk is too large");

    const std::vector<std::string> assets(packed.assets.begin(), packed.assets.end());
    step.body = std::make_shared<const format::Bytes>(encoder_.encode(after, assets));
    after.insert(after.end(), chunk.bytes.begin() + packed.size, chunk.bytes.end());
    chunk.bytes = std::move(after);
    step.chunk = std::move(chunk);
}

} // namespace ows::replica
