#pragma once

#include "content/origins.hpp"
#include "content/trash.hpp"

#include <map>

namespace ows::content {

class LoadJob;

// What Residency knows of one brick only as states and sizes.
struct BrickSlots {
    using Versions = std::array<Version, brick_cells>;

    Key key{};
    BrickShape shape;
    // What the host has, kept apart from Residency so that it stays true in a world that has stopped.
    Mask told;
    Mask stale;              // Told, and the newest version is in `next`.
    LoadJob *jobs = nullptr; // Those that are not wholly cancelled.
    std::unique_ptr<Versions> next;
    Versions current;
    Locations locations;
    pack::DeltaBases bases;
};

// The bytes of every chunk in memory, where each lies in the packs, and why it has failed if it has.
class Slots {
public:
    Slots(const interest::Bricks &bricks, Trash &trash) noexcept : bricks_(bricks), trash_(trash) {}
    Slots(const Slots &) = delete;
    Slots &operator=(const Slots &) = delete;
    ~Slots();

    // Null for a brick in which nothing exists.
    [[nodiscard]] BrickSlots *find(BrickId id) const noexcept {
        return id < slots_.size() ? slots_[id].get() : nullptr;
    }
    // Its locations are void until the brick has been located.
    BrickSlots &open(BrickId id);
    // Gives an open brick these, and takes its old ones in return.
    void swap_bases(BrickId id, pack::DeltaBases &bases) noexcept;
    // Nothing of it may be in memory or in flight.
    void forget(BrickId id);

    // ---- For a cell of an open brick.
    // Null if they are not in memory.
    [[nodiscard]] io::Payload *newest(ChunkId id) const noexcept {
        const BrickSlots &brick = *slots_[brick_of(id)];
        if (!brick.stale.has(slot_of(id))) return brick.current[slot_of(id)].payload;
        return brick.next != nullptr ? (*brick.next)[slot_of(id)].payload : nullptr;
    }
    // Makes it the newest version, in place of none or of one with the same bytes.
    void put(ChunkId id, const Version &version);
    // Of a resident chunk: what the host was last given.
    [[nodiscard]] const Version &shown(ChunkId id) const noexcept { return slots_[brick_of(id)]->current[slot_of(id)]; }
    [[nodiscard]] const pack::Location &location(ChunkId id) const noexcept {
        return slots_[brick_of(id)]->locations[slot_of(id)];
    }

    // The host's versions of these cells are no longer the newest.
    void outdate(BrickId id, const Mask &cells);
    // Lets go of the newest versions. One that the host has keeps what prepare made of it.
    void discard(BrickId id, const Mask &cells);
    // Lets go of the bytes of the host's version.
    void drop_shown(ChunkId id);
    // The host gets the newest version, or gives up its own, which is returned with a reference.
    const Version &show(ChunkId id) noexcept {
        BrickSlots &brick = *slots_[brick_of(id)];
        const Version &version = brick.current[slot_of(id)];
        brick.told.add(slot_of(id));
        version.payload->read_bytes = 0;
        count_resident(brick, version.payload->size);
        return version;
    }

    [[nodiscard]] Version hide(ChunkId id) noexcept {
        BrickSlots &brick = *slots_[brick_of(id)];
        const std::uint32_t slot = slot_of(id);
        const Version version = brick.current[slot];
        if (version.payload != nullptr) count_resident(brick, -std::int64_t{version.payload->size});
        if (!brick.stale.has(slot)) {
            brick.current[slot] = {io::Payloads::share(version.payload), nullptr};
        } else {
            brick.current[slot] = brick.next != nullptr ? std::exchange((*brick.next)[slot], {}) : Version{};
        }
        brick.told.remove(slot);
        brick.stale.remove(slot);
        return version;
    }

    // Takes back a `show` that the host never heard of.
    void untell(ChunkId id) noexcept { slots_[brick_of(id)]->told.remove(slot_of(id)); }
    // A hint that these are about to be shown or hidden.
    void expect(BrickId id, const Mask &cells) const noexcept;

    // Calls visit(key, version) for each chunk that the host has.
    template <class Visit>
    void for_each_told(Visit &&visit) const {
        for (const std::unique_ptr<BrickSlots> &brick : slots_) {
            if (brick == nullptr) continue;
            brick->told.for_each(
                [&](std::uint32_t slot) { visit(brick->shape.cell_at(brick->key, slot), brick->current[slot]); });
        }
    }

    void set_failure(ChunkId id, std::string message) { failures_[id] = std::move(message); }
    void set_index_failure(BrickId id, std::string message) { index_failures_[id] = std::move(message); }
    // Forgets the messages of a brick's other cells, which would take up memory and hide a failure of the index.
    void keep_failures(BrickId id, const Mask &cells);
    [[nodiscard]] const std::string &failure(ChunkId id) const noexcept;

    [[nodiscard]] std::uint64_t resident_bytes() const noexcept { return resident_bytes_; }
    [[nodiscard]] std::uint64_t resident_bytes(std::uint8_t layer) const noexcept { return layer_bytes_[layer]; }
    [[nodiscard]] std::size_t open_count() const noexcept { return open_count_; }
    [[nodiscard]] std::size_t bytes() const noexcept;
    // Gets memory ready for the bricks to come, a little at each call.
    void stock() { recycler_.stock(); }

private:
    void count_resident(const BrickSlots &brick, std::int64_t bytes) noexcept {
        resident_bytes_ += static_cast<std::uint64_t>(bytes);
        layer_bytes_[brick.key.layer] += static_cast<std::uint64_t>(bytes);
    }

    const interest::Bricks &bricks_;
    Trash &trash_;
    std::vector<std::unique_ptr<BrickSlots>> slots_;
    Recycler<BrickSlots> recycler_;
    std::map<ChunkId, std::string> failures_;
    std::map<BrickId, std::string> index_failures_;
    std::uint64_t resident_bytes_ = 0;
    std::array<std::uint64_t, 256> layer_bytes_{}; // Of those, by layer.
    std::size_t open_count_ = 0, next_count_ = 0, bases_bytes_ = 0;
};

} // namespace ows::content
