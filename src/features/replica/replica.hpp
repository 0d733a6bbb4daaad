#pragma once

#include "features/entities/entities.hpp"
#include "features/replica/unpacker.hpp"

namespace ows::replica {

// A client's copy of what its server has sent. The engine streams the chunks from the inbox as it would from a pack,
// and the entities are records that only packets change.
class Replica final : public world::Feature {
public:
    // Makes the server's layers the world's own, fed by `feed`, and returns their numbers. It throws before it changes
    // anything.
    using AdoptLayers = std::function<std::vector<std::uint8_t>(std::span<const packet::Layer>, content::Feed &feed)>;

    // `entities` is null until the world has a layer of them.
    Replica(const pack::Schema &schema, const content::Origins &origins, world::Chunks &chunks,
            entities::Entities *const &entities, io::Payloads &payloads, const residency::Budget &budget,
            world::OutOfMemoryLatch &latch, AdoptLayers adopt_layers, Unpacker::AddSpace add_space)
        : origins_(origins), chunks_(chunks), entities_(entities), payloads_(payloads), budget_(budget), latch_(latch),
          adopt_layers_(std::move(adopt_layers)), inbox_(schema),
          unpacker_(schema, origins, chunks, budget, inbox_, std::move(add_space)) {}

    // It throws before it changes anything, or stops the world.
    void receive(format::ByteView bytes);

    [[nodiscard]] world::MemoryUse memory() const noexcept override { return {inbox_.bytes()}; }

private:
    void begin(packet::Reader &reader);
    void take(packet::Reader &reader, std::size_t size);
    [[nodiscard]] std::vector<io::Payload *> copy_entity_data(std::span<const Step> steps);
    void take_cell(Step &step);
    void take_entity(const packet::Message &message, io::Payload *data);
    [[nodiscard]] bool hand_over(ChunkId id, const content::LooseChunk &chunk);

    const content::Origins &origins_;
    world::Chunks &chunks_;
    entities::Entities *const &entities_;
    io::Payloads &payloads_;
    const residency::Budget &budget_;
    world::OutOfMemoryLatch &latch_;
    const AdoptLayers adopt_layers_;
    Inbox inbox_;
    Unpacker unpacker_;
    std::uint32_t next_sequence_ = 0;
    std::vector<std::string_view> names_;
};

} // namespace ows::replica
