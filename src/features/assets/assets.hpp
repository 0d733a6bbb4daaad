#pragma once

#include "features/assets/asset_pools.hpp"
#include "features/assets/asset_users.hpp"
#include "features/assets/requests.hpp"
#include "world/feature.hpp"

namespace ows::assets {

// Streams the assets that something needs, and keeps the gates: a chunk passes once its assets are usable.
//
// An asset is a cell of a reserved layer, so it shares the life of a chunk. A chunk uses the assets of the bytes that
// wait at its gate, and of those that the host has.
class Assets final : public world::Feature {
public:
    Assets(world::Chunks &chunks, const pack::Schema &schema, const content::Origins &origins, bool are_prepared,
           std::uint64_t handle_salt);

    // ---- The host's own use.
    std::uint64_t acquire(std::uint32_t asset);
    // False for a stale handle.
    bool release(std::uint64_t handle);
    [[nodiscard]] Requests &requests() noexcept { return requests_; }
    // Calls visit(handle, asset, priority). One that is acquired has no priority.
    template <class Visit>
    void for_each_request(Visit &&visit) {
        acquired_.for_each([&](std::uint64_t handle, std::uint32_t asset) { visit(handle, asset, std::nullopt); });
        requests_.for_each(visit);
    }
    // The host has declared a cost for it.
    void note_cost(std::uint32_t asset, std::size_t pool) {
        pools_are_stale_ = pools_.add(asset, pool) || pools_are_stale_;
    }

    // ---- For other features.
    [[nodiscard]] bool is_usable(std::uint32_t asset) const noexcept { return users_.is_usable(asset); }
    // Has the new bytes of those of a brick's assets that are outdated come ahead of the chunks.
    void hurry_outdated(BrickId id);
    // True if waiting for it is of any use.
    [[nodiscard]] bool is_on_its_way(std::uint32_t asset);

    // Replaces the assets that a resident chunk uses.
    void set_needs(ChunkId id, std::span<const std::uint32_t> assets);

    // ---- For reasons. Neither follows more than a few thousand links.
    [[nodiscard]] const AssetUsers &users() const noexcept { return users_; }
    // The first asset that keeps a chunk at its gate, or no_id.
    [[nodiscard]] std::uint32_t awaited_by(ChunkId id) const noexcept;
    // A chunk or an asset that uses this asset, or no_id if none was found.
    [[nodiscard]] ChunkId find_user(std::uint32_t asset) const noexcept;

    void begin_update(double played_s) override;
    void on_usable(ChunkId id) override;
    void on_mount(std::span<const pack::AssetChange> changes) override;
    bool catch_up() override;
    [[nodiscard]] bool has_work() override;
    void on_transition(world::Transition &transition, ows_event &event) override;
    [[nodiscard]] std::span<const ChunkId> required_chunks() const noexcept override { return resident_cells_; }
    void wind_down() override;
    void resume() override;
    void revise_shutdown_events(std::deque<ows_event> &events) override;
    [[nodiscard]] world::MemoryUse memory() const noexcept override;

private:
    // The lists of assets of one chunk.
    struct Needs {
        std::uint32_t coming = no_id, shown = no_id;
        std::uint32_t awaited = no_id; // The first of the coming that may not be resident.
        Urgency urgency = least_urgent;
    };
    // The cells of one brick that have each list, and those whose evict is due.
    struct Followed {
        Mask coming, shown, leaving;
        std::array<Needs, brick_cells> needs;
    };

    [[nodiscard]] Followed &followed(BrickId id);
    [[nodiscard]] Followed *find(BrickId id) noexcept { return id < followed_.size() ? followed_[id].get() : nullptr; }
    [[nodiscard]] bool is_step_over() const noexcept;
    [[nodiscard]] bool uses(ChunkId id, std::uint32_t asset, int &links_left) const noexcept;
    void add_need(ChunkId user, std::uint32_t &list, std::uint32_t asset);
    void free_list(std::uint32_t &list, bool is_leaving);
    void drop_shown(Followed &brick, std::uint32_t slot);

    [[nodiscard]] bool follow(BrickId id);
    void examine(BrickId id, const Mask &cells);
    [[nodiscard]] std::uint32_t list_needs(ChunkId id);
    void hurry(BrickId id, const Mask &cells);
    void tell_pools(ChunkId id, const Needs &needs);
    // True once all that the chunk needs is usable.
    [[nodiscard]] bool advance(ChunkId id, Needs &needs);
    void open_gates();
    void fail(ChunkId id, ChunkId corrupt_asset);
    void use_for_host(std::uint32_t asset);
    void set_resident(std::uint32_t asset, bool is_resident);

    world::Chunks &chunks_;
    const pack::Schema &schema_;
    const content::Origins &origins_;
    AssetUsers users_;
    SlotMap<std::uint32_t> acquired_;
    Requests requests_;
    AssetPools pools_{schema_};
    bool pools_are_stale_ = false;
    std::vector<std::uint32_t> residents_; // Those that the packs mark so.
    std::vector<ChunkId> resident_cells_;
    bool uses_residents_ = false;

    NumberLists lists_;
    std::vector<std::unique_ptr<Followed>> followed_; // By brick. Null for one with no list.
    Recycler<Followed> spares_;
    BrickId in_hand_ = no_id;    // It has been taken from the feed, and is not done.
    std::size_t links_seen_ = 0; // In the step under way.
    std::vector<ChunkId> to_advance_;
    std::vector<std::uint32_t> numbers_;
    interest::Ranks ranks_{};
};

} // namespace ows::assets
