#pragma once

#include "residency/room.hpp"

#include <span>

#include <limits>

namespace ows::residency {

// How much more one device takes now, in the units of Cell::transfer. A load may start while its amount is positive.
struct Allowance {
    std::int64_t underfoot = 0; // The cell that an observer stands in never waits for another observer's reads.
    std::int64_t required = 0;
    std::int64_t likely = 0;
    std::int64_t unlikely = 0;
    // A brick's cells start together, unranked, if they take no more than this.
    std::int64_t whole_batch = 0;
    // How many more batches it takes that are not required, however small.
    std::int64_t optional_batches = std::numeric_limits<std::int64_t>::max();

    [[nodiscard]] std::int64_t at(Urgency urgency) const noexcept {
        if (need_of(urgency) == Need::required) return is_underfoot(urgency) ? underfoot : required;
        if (optional_batches <= 0) return 0;
        return need_of(urgency) != Need::wanted && is_unlikely(urgency) ? unlikely : likely;
    }
    void spend(std::int64_t transfer) noexcept {
        for (std::int64_t *amount : {&underfoot, &required, &likely, &unlikely}) *amount -= transfer;
        --optional_batches;
    }
};

// Starts loads in order of urgency, as far as their devices and the budget allow.
//
// Nothing overtakes a chunk that waits for room. That keeps near cells ahead of far ones, and a displaced chunk from
// coming straight back. A chunk that waits for its device holds up only that device, and one that waits for a pool only
// those that bear on that pool.
class Scheduler {
public:
    Scheduler(Residency &residency, Order &order, Room &room) noexcept
        : residency_(residency), budget_(residency.budget()), order_(order), room_(room) {}

    struct Conditions {
        std::span<Allowance> devices;
        bool may_read_ahead = true;
        bool may_give_up = true; // False while memory is being freed that the budget does not know to be coming.
        Urgency index_stalled_at = least_urgent; // The first brick that there is no room to locate.
    };
    // A pass is `begin`, `step` until that gives false or time is short, and `end`. After each step the discards and
    // the starts are to be carried out.
    void begin(const Conditions &conditions);
    bool step();
    void end();
    // Whoever carries them out clears the list.
    [[nodiscard]] std::vector<Batch> &starts() noexcept { return starts_; }

    // Those of a brick's cells that cannot go on until the host changes something.
    [[nodiscard]] Mask cannot_fit(BrickId id) const noexcept;
    [[nodiscard]] bool waits_for_room() const noexcept { return waits_for_room_; }
    // The pools that have no room for something required.
    [[nodiscard]] PoolSet short_pools() const noexcept {
        return static_cast<PoolSet>((need_of(closed_at_) == Need::required ? closed_pools_ : 0) | exceeded_pools_);
    }
    // False if the last pass was cut short.
    [[nodiscard]] bool has_finished() const noexcept { return is_over_; }
    [[nodiscard]] std::uint64_t shortfall() const noexcept { return shortfall_; }
    // The size of a shortfall or an excess that has begun since the last call, or 0.
    [[nodiscard]] std::uint64_t take_alarm() noexcept { return std::exchange(alarm_bytes_, 0); }

private:
    using Outlook = Room::Outlook;

    [[nodiscard]] Outlook shed();
    [[nodiscard]] std::optional<Device> choose_device();
    [[nodiscard]] std::int64_t transfer_of(const Batch &batch, Device device) const noexcept;
    [[nodiscard]] bool serve_whole(Device device);
    [[nodiscard]] bool pass_over_shut_out(Device device);
    void serve_ranked(Device device);
    [[nodiscard]] bool trim(Batch &batch, Device device);
    [[nodiscard]] Outlook find_room(const Batch &batch, const Weight &lack);
    void admit(const Batch &batch, Device device, const Weight &weight);
    void stall(const Batch &batch);
    void close_pools(const Batch &batch, const Weight &weight, PoolSet pools);
    [[nodiscard]] Mask bearing_on(BrickId id, PoolSet pools) const noexcept;
    [[nodiscard]] Mask shut_out(BrickId id) const noexcept;
    [[nodiscard]] bool has_oversized(bool demanded) const noexcept;

    Residency &residency_;
    Budget &budget_;
    Order &order_;
    Room &room_;
    std::vector<Batch> starts_;
    Weight largest_load_;
    PoolSet exceeded_pools_ = 0; // A single chunk is larger than each of these.
    bool is_tight_ = false;      // A pass has needed more than the cache gave, and that room has not been taken yet.
    PoolSet were_closed_ = 0;    // Since the last pass that came to every chunk.

    // Of the pass.
    Conditions conditions_;
    Weight promised_; // For the batches whose room is coming.
    bool has_promised_ = false;
    bool has_shed_ = false;
    bool goes_singly_ = false;
    bool needed_room_ = false;
    bool is_over_ = true;
    Urgency held_up_ = least_urgent; // The most urgent that waits for its device.
    Urgency stalled_at_ = least_urgent;
    PoolSet closed_pools_ = 0;
    Urgency closed_at_ = least_urgent;
    std::uint64_t excess_ = 0;

    bool waits_for_room_ = false;
    std::uint64_t shortfall_ = 0, alarm_bytes_ = 0;
    // As the pass left them. Its verdict holds while they stay so.
    std::uint64_t visits_then_ = 0;
    Budget budget_then_{0, 0};
};

} // namespace ows::residency
