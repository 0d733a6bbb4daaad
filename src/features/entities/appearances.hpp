#pragma once

#include "features/entities/cell_needs.hpp"
#include "features/entities/records.hpp"
#include "features/entities/withdrawals.hpp"
#include "features/shows/shows.hpp"

namespace ows::entities {

// Tells the host which entities are active: those whose cell is shown and whose assets are usable.
class Appearances {
public:
    Appearances(Table &table, Records &records, CellNeeds &needs, assets::Assets *const &assets) noexcept
        : table_(table), records_(records), needs_(needs), assets_(assets) {}

    // From now on, in the layers that it has enabled, only the cells that it shows have active entities.
    void follow(const shows::Shows &shows) noexcept { shows_ = &shows; }

    // Queues the record if the host's idea of it is out of date.
    void reconsider(Slot slot);
    void reconsider_cell(const Key &cell, bool is_swap);
    [[nodiscard]] bool awaits(std::uint32_t asset) const noexcept { return awaited_assets_.contains(asset); }
    void asset_shown();
    // The host hears that it has disappeared as it is now, so the record may be changed at once.
    void withdraw(Slot slot, std::uint32_t flags = OWS_ENTITY_REPLACED);
    // All the news that there is goes in this update.
    void swap_now() noexcept { is_swapping_ = has_news(); }

    [[nodiscard]] bool has_news() const noexcept { return has_queued() || !withdrawals_.empty(); }
    [[nodiscard]] bool is_mid_swap() const noexcept { return is_swapping_ && has_news(); }
    bool next_event(ows_event &event);
    // Makes another kind of event of what fill(batch, most) adds. False if that is nothing.
    using FillBatch = std::function<void(std::vector<ows_entity> &, std::size_t)>;
    bool make_event(ows_event &event, std::uint32_t kind, const FillBatch &fill);
    // The host is done with the events so far.
    void expire();
    void add_shutdown_event(std::deque<ows_event> &events);

    [[nodiscard]] std::size_t bytes() const noexcept;

private:
    [[nodiscard]] bool has_queued() const noexcept { return next_queued_ < queued_.size(); }
    [[nodiscard]] bool has_assets(const Record &record) const noexcept;
    [[nodiscard]] bool is_open(const Key &cell) const noexcept;
    [[nodiscard]] bool should_show(const Record &record) const noexcept;
    [[nodiscard]] bool fill_batch(std::vector<ows_entity> &batch);
    [[nodiscard]] std::vector<ows_entity> &next_batch();
    bool hand_out(ows_event &event, std::uint32_t kind, std::span<const ows_entity> batch) noexcept;

    Table &table_;
    Records &records_;
    CellNeeds &needs_;
    assets::Assets *const &assets_;
    const shows::Shows *shows_ = nullptr;

    Withdrawals withdrawals_;
    std::vector<Slot> queued_;
    std::size_t next_queued_ = 0;
    bool is_swapping_ = false;                 // Those that are queued go in this update.
    std::vector<Slot> without_assets_, slots_; // May be stale.
    std::set<std::uint32_t> awaited_assets_;   // By those without.
    std::vector<Slot> leaving_;

    // What the host may still be pointing at.
    std::vector<std::vector<ows_entity>> batches_;
    std::size_t batches_out_ = 0;
    std::vector<ows_entity> last_;
};

} // namespace ows::entities
