#include "features/replica/replica.hpp"

namespace ows::replica {

using packet::Kind;

void Replica::receive(format::ByteView bytes) {
    try {
        packet::Reader reader(bytes);
        if (reader.sequence() != 0 && reader.sequence() != next_sequence_) {
            throw Error(OWS_ERROR_MISMATCH, "This is packet " + std::to_string(reader.sequence()) + ", and packet " +
                                                std::to_string(next_sequence_) +
                                                " is next. Give every packet once and in order, or subscribe anew.");
        }
        reader.sequence() == 0 ? begin(reader) : take(reader, bytes.size());
        next_sequence_ = packet::sequence_after(reader.sequence());
    } catch (const format::Malformed &fault) {
        throw Error(OWS_ERROR_CORRUPT, std::string("The packet is corrupt: ") + fault.what() + ".");
    }
}

// The host keeps the chunks that it has until the new subscription replaces them, or its windows leave them.
void Replica::begin(packet::Reader &reader) {
    packet::Message first, second;
    format::expect(reader.next(first) && first.kind == Kind::layers && !reader.next(second) && reader.move_count() == 0,
                   "it begins a subscription, but does not just describe the layers");
    const std::vector<packet::Layer> layers = packet::read_layers(first.body);
    latch_.guard([&] {
        const std::vector<std::uint8_t> own = adopt_layers_(layers, inbox_);
        std::map<std::uint8_t, std::uint8_t> numbers;
        for (std::size_t place = 0; place < layers.size(); ++place) numbers[layers[place].number] = own[place];
        unpacker_.set_layers(std::move(numbers));
        inbox_.clear();
        if (entities_ != nullptr) {
            entities_->records().looks().name_all_assets();
            entities_->replicas().clear();
        }
        for (BrickId id = 0; id < chunks_.bricks().id_limit(); ++id) {
            if (chunks_.bricks().exists(id) && origins_.layer(chunks_.bricks()[id].key.layer).feed != nullptr)
                chunks_.invalidate(id, Mask::all());
        }
    });
}

void Replica::take(packet::Reader &reader, std::size_t size) {
    if (inbox_.bytes() + size > budget_.total_limit() / 2) {
        throw Error(OWS_ERROR_BUDGET, "What the server has sent would take more than half of total_limit_bytes. Raise "
                                      "that, or have the server shrink the observer's radius.");
    }
    std::vector<Step> steps = unpacker_.unpack(reader);
    const std::vector<io::Payload *> data = copy_entity_data(steps);
    latch_.guard([&] {
        for (std::size_t place = 0; place < steps.size(); ++place) {
            Step &step = steps[place];
            step.message.kind >= Kind::entity ? take_entity(step.message, data[place]) : take_cell(step);
        }
        for (std::size_t index = 0; entities_ != nullptr && index < reader.move_count(); ++index) {
            const ows_move move = reader.move(index);
            entities_->replicas().move(move.entity, std::to_array(move.position));
        }
    });
}

// By step. The server decides how many entities there are, so their bytes are beside the budget.
std::vector<io::Payload *> Replica::copy_entity_data(std::span<const Step> steps) {
    std::vector<format::ByteView> data(steps.size());
    for (std::size_t place = 0; place < steps.size(); ++place) {
        const packet::Message &message = steps[place].message;
        if (message.kind != Kind::entity) continue;
        entities_->replicas().check_id(message.number);
        data[place] = packet::read_entity(message.body, names_).data;
    }
    std::vector<io::Payload *> copies(steps.size());
    for (std::size_t place = 0; place < steps.size(); ++place) {
        if (data[place].empty()) continue;
        copies[place] = payloads_.make_unbudgeted(static_cast<std::uint32_t>(data[place].size()));
        if (copies[place] == nullptr) {
            for (io::Payload *copy : copies) payloads_.release(copy);
            throw Error(OWS_ERROR_NO_MEMORY, "The allocator has no memory for the entities of this packet.");
        }
        std::ranges::copy(data[place], copies[place]->bytes().begin());
    }
    return copies;
}

void Replica::take_entity(const packet::Message &message, io::Payload *data) {
    if (entities_ == nullptr) return;
    entities::Replicas &replicas = entities_->replicas();
    if (message.kind == Kind::entity) {
        entities::View entity = packet::read_entity(message.body, names_);
        entity.id = message.number;
        replicas.put(entity, message.cell, data);
    } else if (message.kind == Kind::entity_cell) {
        replicas.move_to(message.number, message.cell);
    } else {
        replicas.remove(message.number, message.kind == Kind::entity_destroyed);
    }
}

void Replica::take_cell(Step &step) {
    const Key &cell = step.message.cell;
    if (step.body != nullptr) {
        const packet::Chunk chunk(*step.body);
        std::uint32_t &largest = chunks_.layer(cell.layer).source_bytes;
        largest = std::max(largest, chunk.size + static_cast<std::uint32_t>(4 * chunk.assets.size()));
    }
    step.message.kind == Kind::leave ? inbox_.remove(cell) : inbox_.put(cell, std::move(step.body));
    const ChunkId id = chunks_.find(cell);
    if (id == no_id || (step.chunk && hand_over(id, *step.chunk))) return;
    if (step.message.kind == Kind::absent && !origins_.has_rows(cell)) return chunks_.write(id, nullptr);
    chunks_.invalidate(brick_of(id), Mask::of(slot_of(id)));
}

// Gives the engine a chunk's new bytes as a write would, so that its tiles can be read all the while. False if there
// is no room for them now.
bool Replica::hand_over(ChunkId id, const content::LooseChunk &chunk) {
    const auto size = static_cast<std::uint32_t>(chunk.bytes.size());
    const bool is_in_play = chunks_.bricks()[brick_of(id)].wanted.has(slot_of(id)) || chunks_.is_resident(id);
    io::Payload *payload =
        is_in_play && chunks_.make_room_for_write(residency::Weight::of(size)) ? payloads_.make(size) : nullptr;
    if (payload == nullptr) return false;
    payload->asset_count = chunk.asset_count;
    std::ranges::copy(chunk.bytes, payload->bytes().begin());
    chunks_.write(id, payload);
    payloads_.release(payload);
    // If it is dropped, it comes from the inbox again, and not from the journal.
    chunks_.relocate(brick_of(id), Mask::of(slot_of(id)));
    return true;
}

} // namespace ows::replica
