#pragma once

// What a scope keeps of chunks and entities, in memory of its own.

#include "content/generator.hpp"
#include "features/entities/entities.hpp"
#include "world/chunk_access.hpp"

namespace ows::scopes {

[[nodiscard]] content::LooseChunk copy_chunk(std::span<const std::byte> bytes, std::span<const std::uint32_t> assets);
// Throws unless the write replaces or deletes a chunk.
[[nodiscard]] content::LooseChunk copy_chunk(const save::Write &write);
[[nodiscard]] world::ChunkView view_of(const content::LooseChunk &chunk) noexcept;

struct EntityCopy {
    EntityCopy(const entities::View &view, const Key &home);
    explicit EntityCopy(const ows_entity &entity);

    std::uint64_t id;
    Key cell;
    Vec3 position;
    std::array<float, 6> bounds{};
    float distance = 0;
    std::uint32_t flags = 0;
    std::string type;
    std::vector<std::string> assets;
    std::vector<std::byte> data;
};

// Copies as the host reads them, in order of id.
class EntityListing {
public:
    std::span<const ows_entity> assign(std::vector<EntityCopy> copies);

private:
    std::vector<EntityCopy> copies_;
    std::vector<const char *> names_;
    std::vector<ows_entity> entities_;
};

// Copies as the library takes them. It points into them.
class GivenCopies {
public:
    void add(const EntityCopy &copy);
    [[nodiscard]] std::span<const entities::Given> all() const noexcept { return given_; }

private:
    std::vector<entities::Given> given_;
    std::vector<std::vector<std::string_view>> names_;
};

} // namespace ows::scopes
