#pragma once

#include "content/origins.hpp"
#include "features/replica/inbox.hpp"
#include "world/chunks.hpp"

#include <functional>
#include <map>

namespace ows::replica {

// One message of a packet, checked, and in this world's numbering.
struct Step {
    packet::Message message;
    // For a chunk, or for tiles: the cell's new body, and its chunk if the host has the cell in view.
    Inbox::Body body{};
    std::optional<content::LooseChunk> chunk{};
};

// Checks all the messages of a packet before any of them changes the world, but for adding spaces.
class Unpacker {
public:
    using AddSpace = std::function<std::uint16_t(std::string_view name)>;

    Unpacker(const pack::Schema &schema, const content::Origins &origins, const world::Chunks &chunks,
             const residency::Budget &budget, const Inbox &inbox, AddSpace add_space)
        : schema_(schema), origins_(origins), chunks_(chunks), budget_(budget), inbox_(inbox),
          add_space_(std::move(add_space)) {}

    // For a new subscription: this world's number of each of the server's layers.
    void set_layers(std::map<std::uint8_t, std::uint8_t> layers);
    // The steps point into the packet. Throws Malformed, or OWS_ERROR_BUDGET for a chunk that can never load.
    [[nodiscard]] std::vector<Step> unpack(packet::Reader &reader);

private:
    [[nodiscard]] Key own_key(Key cell) const;
    void check_entity(const packet::Message &message);
    void unpack_chunk(Step &step);
    void unpack_tiles(Step &step, const Inbox::Body &base);

    const pack::Schema &schema_;
    const content::Origins &origins_;
    const world::Chunks &chunks_;
    const residency::Budget &budget_;
    const Inbox &inbox_;
    const AddSpace add_space_;
    std::map<std::uint8_t, std::uint8_t> layers_;
    std::map<std::uint16_t, std::uint16_t> spaces_;
    format::Decoder decoder_;
    packet::ChunkEncoder encoder_;
    std::vector<std::string_view> names_;
};

} // namespace ows::replica
