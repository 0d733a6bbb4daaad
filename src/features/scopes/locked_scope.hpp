#pragma once

#include "features/regions/regions.hpp"
#include "features/scopes/copies.hpp"
#include "features/scopes/scope.hpp"

namespace ows::scopes {

// The scope of a lock, or of a kernel under one.
class LockedScope final : public Scope {
public:
    // The world that a lock is on.
    struct Target {
        ows_world &handle;
        regions::Regions &regions;
        world::Edits &edits;
        entities::Entities *const &entities; // Null until it has an entity layer.
    };

    // Takes the lock. It is made and destroyed inside the world lock.
    LockedScope(const Target &target, std::vector<regions::Region> list, regions::Masks masks, double timeout_s);
    // For a kernel. It sees the edits of `outer`, which must not change while it is in use.
    LockedScope(const LockedScope &outer, const regions::Region &own, const std::atomic<bool> &stopped);

    [[nodiscard]] world::ChunkView find(const Key &key) override;
    void write(std::vector<save::Write> &writes) override;
    [[nodiscard]] std::optional<std::span<const ows_entity>> read_entities(const Key &cell) override;
    void spawn(std::span<const entities::Given> entities) override;
    void edit(std::span<const entities::Given> entities) override;
    void destroy(std::span<const std::uint64_t> ids) override;
    [[nodiscard]] bool is_lock() const noexcept override { return own_lock_ != nullptr; }
    [[nodiscard]] bool is_cancelled() const noexcept override { return stopped_ != nullptr && *stopped_; }

    // Takes over a kernel's edits.
    void absorb(LockedScope &inner);
    // Gives the edits to the world, or throws and changes nothing. Inside the world lock.
    void commit() const;

private:
    [[nodiscard]] bool may_read(const Key &cell) const;
    void check_write(const Key &cell) const;
    [[nodiscard]] const std::optional<EntityCopy> *change_of(std::uint64_t id) const noexcept;
    // Throws unless this scope may change the entity. Inside the world lock.
    [[nodiscard]] Key cell_to_change(std::uint64_t id) const;
    [[nodiscard]] entities::Entities &world_entities() const;

    const Target target_;
    const regions::RegionGrid &grid_;
    std::unique_ptr<regions::Lock> own_lock_;
    const regions::Lock &lock_;
    const LockedScope *outer_ = nullptr;
    regions::Region own_{};
    const std::atomic<bool> *stopped_ = nullptr;

    std::map<Key, content::LooseChunk> chunks_;
    std::map<std::uint64_t, std::optional<EntityCopy>> changed_; // Empty for one that is destroyed.
    std::vector<EntityCopy> spawned_;
    std::map<Key, EntityListing> listings_;
};

} // namespace ows::scopes
