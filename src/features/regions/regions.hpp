#pragma once

#include "features/regions/parallel_for.hpp"
#include "features/regions/region_grid.hpp"
#include "world/chunk_access.hpp"
#include "world/feature.hpp"

namespace ows::regions {

// The regions of one world. Everything here is used inside the world lock, unless it says otherwise.
class Regions final : public world::Feature, public world::EditGuard {
public:
    Regions(world::Chunks &chunks, const content::Origins &origins, io::Payloads &payloads, world::WorldLock &lock,
            world::OutOfMemoryLatch &latch, RegionGrid grid, unsigned threads)
        : chunks_(chunks), origins_(origins), payloads_(payloads), lock_(lock), latch_(latch), grid_(std::move(grid)),
          parallel_for_(threads) {}

    // For any thread.
    [[nodiscard]] const RegionGrid &grid() const noexcept { return grid_; }
    [[nodiscard]] world::WorldLock &world_lock() const noexcept { return lock_; }
    [[nodiscard]] world::OutOfMemoryLatch &latch() const noexcept { return latch_; }
    [[nodiscard]] ParallelFor &parallel_for() noexcept { return parallel_for_; }

    [[nodiscard]] bool holds_anything() const noexcept override { return requests_ > 0; }
    [[nodiscard]] bool may_hold(const Key &cell) const noexcept override { return grid_.bit_of(cell) != 0; }
    [[nodiscard]] bool holds(const Key &cell) const noexcept override {
        return holds_anything() && may_hold(cell) && table_.is_held(grid_.region_of(cell), grid_.bit_of(cell));
    }

    // Those that some window meets, and whose cells in the layers of `bits` are all resident or absent. In key order.
    [[nodiscard]] std::vector<Region> list_resident(std::uint64_t bits) const;
    [[nodiscard]] bool is_resident(const Region &region, std::uint64_t bits) const;

private:
    friend class Lock;

    // What a new lock would see of a cell. One whose evict is due counts as gone, so that locks cannot keep it for
    // ever.
    struct Sight {
        world::ChunkView::State state = world::ChunkView::State::not_loaded;
        io::Payload *payload = nullptr;
        ChunkId held = no_id;
    };
    [[nodiscard]] Sight look_at(const Key &cell) const noexcept;

    world::Chunks &chunks_;
    const content::Origins &origins_;
    io::Payloads &payloads_;
    world::WorldLock &lock_;
    world::OutOfMemoryLatch &latch_;
    const RegionGrid grid_;
    LockTable table_;
    std::size_t requests_ = 0;             // Granted or waiting.
    std::vector<std::thread::id> holders_; // Others may be waiting for these, so they must not wait themselves.
    ParallelFor parallel_for_;
};

// While one exists, its thread counts as holding a lock.
class InKernel {
public:
    InKernel() noexcept;
    InKernel(const InKernel &) = delete;
    InKernel &operator=(const InKernel &) = delete;
    ~InKernel();
};

// Holds some regions, and keeps the chunks that were resident in them. Made and destroyed inside the world lock; in
// between it is immutable, and for any thread.
class Lock {
public:
    // Waits for its turn, or throws. With a time-out of 0 it only tries.
    Lock(Regions &regions, std::vector<Region> list, Masks masks, double timeout_s);
    Lock(const Lock &) = delete;
    Lock &operator=(const Lock &) = delete;
    ~Lock() { release(); }

    [[nodiscard]] std::span<const Region> list() const noexcept { return list_; }
    [[nodiscard]] const Masks &masks() const noexcept { return masks_; }
    [[nodiscard]] bool covers(const Region &region) const noexcept {
        return std::binary_search(list_.begin(), list_.end(), region);
    }
    // A cell of rows is present if it is resident, and has no bytes.
    [[nodiscard]] world::ChunkView find(const Key &cell) const noexcept;

private:
    void wait_for_turn(double timeout_s);
    void take_in(const Key &cell);
    void release() noexcept;

    Regions &regions_;
    std::vector<Region> list_; // In key order.
    Masks masks_;
    LockTable::Ticket ticket_ = 0;
    std::optional<std::thread::id> holder_;
    FlatMap<Key, Regions::Sight, KeyHash> seen_; // With a reference to each payload.
};

} // namespace ows::regions
