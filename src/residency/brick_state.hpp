#pragma once

#include "interest/bricks.hpp"
#include "residency/pool_costs.hpp"

namespace ows::residency {

// Where a load gets its bytes. Each has a flow of its own, and so does each layer's source, from `sources` on.
enum class Device : std::uint16_t { packs, save, memory, generators, sources };

// What a request to a source, or a run of prepare, counts as on its device.
constexpr std::uint32_t request_transfer = 4096;

// What the engine knows of a layer.
struct Layer {
    Vec3 cell_size{};
    Device source_device = Device::generators;
    std::uint32_t source_bytes = 0;       // The largest chunk that its source or generator gives.
    std::uint32_t usual_source_bytes = 0; // Learnt.
    std::uint32_t expansion = 0;          // The bookkeeping that each delivered byte brings, in bytes.
    std::uint32_t sources_in_flight = 0;
    double upload_s = 0; // From a load until the host can use the chunk. Learnt.
    bool is_usable_at_load = true;
    bool has_hysteresis = true;
    bool is_prepared = false; // Each delivery needs a run of the host's prepare.
    // Which cells to report when they turn out to be absent.
    enum class Absences : std::uint8_t { none, asked_for, all };
    Absences reported_absences = Absences::none;
    bool has_changes = true; // Without, a resident chunk that is outdated is evicted, and loads again.
};

// What is known of one chunk, apart from its state.
struct Cell {
    std::uint32_t size = 0;     // In a source's flight, what is reserved for it.
    std::uint32_t transfer = 0; // What its load counts as on its device.
    std::uint32_t since_ms = 0; // When it began to load or to linger, wrapping.
};
using Cells = std::array<Cell, brick_cells>;
using Sizes = std::array<std::uint32_t, brick_cells>;

// The states that most bricks never see.
struct RareState {
    Mask sourced;  // A source or a generator has its bytes, so its size is unknown until it arrives.
    Mask saved;    // The save, or the journal, has some of its bytes.
    Mask written;  // Its newest bytes are what the host has given.
    Mask outdated; // Resident, and the host's bytes are not the newest.
    Mask failed, corrupt, failure_told;
    Mask awaited;   // Of the failed: a feed has not told of it yet. That is no event, and only news ends it.
    Mask given_up;  // Its hysteresis was cut short. Being wanted again saves it.
    Mask displaced; // It makes room for a more urgent chunk. Only a firm demand saves it.
    Mask oversized; // It is larger than the budget.
    Mask unpriced;  // Loaded before the index has told its costs in the pools.

    // A hold keeps a chunk from leaving. Of the held, some are locked, and some are frozen as the host has them.
    Mask held, locked, frozen;
    // A gate keeps a chunk from being delivered. Once its keeper has examined it, it may open it.
    Mask gated, examined, opened;
    Mask unusable;  // Resident, and behind a second gate: it does not count as there yet.
    Mask uploading; // Those of them that wait only for the host, and not for room in a pool.
    Mask withheld;  // What the host has, or knows to be absent, stays so for now, whatever the newest is.
    Mask prolonged; // Its hysteresis does not end, though a short budget may still take it.

    Mask costly;  // The host has declared a cost...
    Mask charged; // ...which is in the budget now.
    std::unique_ptr<Sizes> costs;
    std::unique_ptr<Sizes> beside_source; // What the save adds to a sourced chunk.
    PoolCosts pools;
};
inline const RareState no_rare_state{};

// The states of the cells of one brick.
struct alignas(64) BrickState {
    Mask located, exists;
    Mask loading;    // Being read, generated or prepared.
    Mask loaded;     // Its newest bytes are in memory.
    Mask resident;   // The host has had its load, and not its evict.
    Mask unprepared; // Loaded, but the host has used up what prepare made of it.
    Mask lingering;  // Resident, and waiting out the hysteresis in time...
    Mask expired;    // ...which is over.

    // These follow from the rest, and from who asks for the cells.
    Mask to_start, to_deliver;
    Mask leaving; // Its evict is due, or would be but for a hold.

    std::unique_ptr<Cells> cells;          // Null if no chunk exists here.
    std::unique_ptr<RareState> rare_state; // Null if all of it is empty.
    bool holds_brick = false;
    bool has_keeper = false; // A gate's keeper follows this brick.

    Mask jobless;  // Loading, with its bytes reserved, and not yet handed to a job.
    Mask promised; // The scheduling pass under way has seen to its room.

    [[nodiscard]] const RareState &rare() const noexcept { return rare_state != nullptr ? *rare_state : no_rare_state; }
    [[nodiscard]] Mask absent() const noexcept { return located - exists; }
    // As the host knows it: nothing is there.
    [[nodiscard]] Mask known_absent() const noexcept { return (absent() | rare().withheld) - resident; }
    [[nodiscard]] Mask missing() const noexcept { return exists - loaded - loading - rare().failed; }
    // Loaded, prepared, and with its costs in the budget and the pools.
    [[nodiscard]] Mask admitted() const noexcept {
        return loaded - loading - unprepared - (rare().costly - rare().charged) - rare().pools.unpaid() -
               rare().unpriced;
    }
    // Those that need no read: the library has their newest bytes, or the host has.
    [[nodiscard]] Mask in_hand() const noexcept { return loaded | (resident - rare().outdated); }
    [[nodiscard]] Mask usable() const noexcept { return resident - rare().unusable; }
    // Those that the host need not wait for: it can use their newest bytes, or knows that there are none.
    [[nodiscard]] Mask settled() const noexcept {
        return ((absent() - resident) | rare().frozen | (resident - rare().outdated) | rare().withheld) -
               (rare().displaced - rare().frozen) - rare().unusable;
    }
    [[nodiscard]] Mask to_evict() const noexcept { return leaving - rare().held; }
    // Those that take memory.
    [[nodiscard]] Mask holding() const noexcept { return loading | loaded | resident; }
    // In memory, and neither delivered nor wanted.
    [[nodiscard]] Mask cached(const interest::Brick &brick) const noexcept {
        return loaded - loading - resident - brick.wanted;
    }
    // The host should get these cells' newest bytes, and has not.
    [[nodiscard]] Mask owed(const interest::Brick &brick) const noexcept {
        return (brick.due() - resident) | (rare().outdated - rare().frozen - rare().displaced - to_evict());
    }
    // Those whose gates their keeper should see to.
    [[nodiscard]] Mask at_gate(const interest::Brick &brick) const noexcept {
        return rare().gated & loaded & (owed(brick) | (brick.foreseen - resident));
    }
};

} // namespace ows::residency
