#pragma once

#include "features/generators/generators.hpp"
#include "features/scopes/copies.hpp"
#include "features/scopes/scope.hpp"

#include <exception>

namespace ows::scopes {

// The scope of one run of a generator: it writes one chunk, and reads its inputs round that.
class GeneratorScope final : public Scope {
public:
    GeneratorScope(Generators &generators, const Key &key, const Commission &commission) noexcept
        : Scope(generators.handle()), generators_(generators), key_(key), commission_(commission) {}

    [[nodiscard]] world::ChunkView find(const Key &key) override;
    void write(std::vector<save::Write> &writes) override;
    [[nodiscard]] std::optional<std::span<const ows_entity>> read_entities(const Key &cell) override;
    void spawn(std::span<const entities::Given> entities) override;
    void edit(std::span<const entities::Given> entities) override;
    void destroy(std::span<const std::uint64_t> ids) override;
    [[nodiscard]] bool is_cancelled() const noexcept override {
        return commission_.is_cancelled.load(std::memory_order_relaxed);
    }

    // What was made. Throws if an input could not be read, whatever the generator made of that.
    [[nodiscard]] content::LooseChunk finish();

private:
    void check_reach(const Key &key) const;
    [[nodiscard]] const Vec3 &cell_size_of(const Key &key) const noexcept {
        return generators_.schema().layers[key.layer].cell_size;
    }

    Generators &generators_;
    const Key key_;
    const Commission &commission_;
    content::LooseChunk made_;
    std::vector<EntityCopy> spawned_;
    std::set<std::uint64_t> entity_keys_;
    std::map<Key, PristineCache::Chunk> inputs_;
    std::map<Key, EntityListing> listings_;
    std::exception_ptr input_failure_;
};

} // namespace ows::scopes
