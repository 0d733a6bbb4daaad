#pragma once

#include "content/loader.hpp"
#include "residency/arrivals.hpp"
#include "residency/holds.hpp"

namespace ows::world {

// The engine as features and the host's calls see it: a read-only view of every brick, and holds, gates and demands.
// Each change here keeps the states and the bytes in step.
class Chunks {
public:
    Chunks(interest::Bricks &bricks, residency::Residency &residency, residency::Room &room,
           const residency::Scheduler &scheduler, residency::Arrivals &arrivals, content::Slots &slots,
           content::Trash &trash, content::Loader &loader) noexcept
        : bricks_(bricks), residency_(residency), room_(room), scheduler_(scheduler), arrivals_(arrivals),
          slots_(slots), trash_(trash), loader_(loader), holds_(residency) {}

    // ---- The view.
    // no_id for a key that nobody is near.
    [[nodiscard]] ChunkId find(const Key &key) const noexcept;
    [[nodiscard]] const interest::Bricks &bricks() const noexcept { return bricks_; }
    // For any id, even no_id.
    [[nodiscard]] const residency::BrickState &state(BrickId id) const noexcept { return residency_[id]; }
    [[nodiscard]] bool is_resident(ChunkId id) const noexcept {
        return residency_[brick_of(id)].resident.has(slot_of(id));
    }
    [[nodiscard]] bool is_usable(ChunkId id) const noexcept {
        return is_resident(id) && !residency_[brick_of(id)].rare().unusable.has(slot_of(id));
    }
    [[nodiscard]] bool has_uploads() const noexcept { return residency_.upload_count() > 0; }
    [[nodiscard]] const content::Slots &slots() const noexcept { return slots_; }
    [[nodiscard]] const residency::Scheduler &scheduler() const noexcept { return scheduler_; }
    // A feature may set a layer's rules before its first chunk loads.
    [[nodiscard]] residency::Layer &layer(std::uint32_t number) noexcept { return residency_.layer(number); }
    // Whoever reads them clears the list.
    [[nodiscard]] std::vector<std::pair<Key, Mask>> &absences() noexcept { return residency_.absences(); }

    // The first is called for each job that has come back, before its results are taken. The second is called for each
    // single chunk that is invalidated. There is one pair at a time.
    void watch(std::function<void(content::LoadJob &)> on_job, std::function<void(const Key &)> on_invalidate) {
        loader_.watch(std::move(on_job));
        on_invalidate_ = std::move(on_invalidate);
    }

    // ---- Holds.
    void hold(ChunkId id, residency::Hold kind) { holds_.add(id, kind); }
    void release(ChunkId id, residency::Hold kind) { holds_.release(id, kind); }
    // A weaker one, for one user: the hysteresis of these resident cells does not end. It lapses with an evict.
    void prolong(BrickId id, const Mask &cells, bool is_prolonged) {
        residency::prolong(residency_, id, cells, is_prolonged);
    }

    // ---- Gates, for their one keeper.
    [[nodiscard]] residency::ChangeFeed &feed() noexcept { return residency_.feed(); }
    void follow(BrickId id) { residency::follow(residency_, id); }
    void examine(BrickId id, const Mask &cells, const Mask &opened) {
        residency::examine(residency_, id, cells, opened);
    }
    void set_indirect_pools(ChunkId id, PoolSet pools) { residency::set_indirect_pools(residency_, id, pools); }
    // The chunk at a gate can never pass.
    void fail(ChunkId id, std::string message);

    // Opens the second gate, behind which a delivered chunk waits in a layer that is not usable at its load.
    void set_usable(ChunkId id) { residency_.set_usable(id, true); }

    // ---- Demands.
    // The brick stays for as long as the world does.
    [[nodiscard]] BrickId keep_brick(const Key &brick_key);
    // least_urgent withdraws it. It takes effect at the next `settle`.
    void demand(ChunkId id, Urgency urgency, bool is_firm) { bricks_.set_demand(id, urgency, is_firm); }
    // Brings the states into line with what is asked for.
    void settle() {
        if (bricks_.has_changes()) residency_.settle_interest();
        loader_.discard();
    }
    // The chunk that has left, and whose evict waits behind the events that it gave rise to; or no_id.
    [[nodiscard]] ChunkId parting() const noexcept { return parting_; }
    void set_parting(ChunkId id);
    void carry_out_discards() { loader_.discard(); }

    // ---- Changes of content.
    void invalidate(ChunkId id);
    void invalidate(BrickId id, const Mask &cells);
    void invalidate(const Key &min, const Key &max);
    // Invalidates cells that are resident or absent, but for the host they stay as they are until `reveal`.
    void refresh(BrickId id, const Mask &cells);
    // Those of the refreshed cells whose newest content is still on its way, or has failed to load.
    [[nodiscard]] Mask unready_to_reveal(BrickId id, const Mask &cells) const;
    void reveal(BrickId id, const Mask &cells) { residency::reveal(residency_, id, cells); }
    // Their content is the same, but it lies elsewhere now.
    void relocate(BrickId id, const Mask &cells) { residency::relocate(residency_, id, cells); }
    // Takes over a version that is what a load would now give, and is prepared. The host hears of it unless it has the
    // same bytes already, and has not marked them.
    void offer(ChunkId id, const content::Version &version);
    // The host has given these bytes, or with null has deleted the chunk.
    void write(ChunkId id, io::Payload *payload);

    // ---- Memory.
    void set_cost(ChunkId id, std::uint32_t bytes, bool drops_bytes);
    // False if it does not fit.
    bool set_pool_cost(ChunkId id, std::size_t pool, std::uint32_t bytes);
    void set_resident_size(ChunkId id, std::uint32_t size) { residency::set_resident_size(residency_, id, size); }
    // Drops cached chunks until a write of this weight fits. False if it still does not.
    bool make_room_for_write(const residency::Weight &weight);

    [[nodiscard]] std::size_t bytes() const noexcept { return holds_.bytes(); }

private:
    // Drops cached chunks until lack() is no longer positive.
    template <class Lack>
    bool drop_cache(Lack &&lack);

    interest::Bricks &bricks_;
    residency::Residency &residency_;
    residency::Room &room_;
    const residency::Scheduler &scheduler_;
    residency::Arrivals &arrivals_;
    content::Slots &slots_;
    content::Trash &trash_;
    content::Loader &loader_;
    residency::Holds holds_;
    ChunkId parting_ = no_id;
    std::function<void(const Key &)> on_invalidate_;
};

} // namespace ows::world
