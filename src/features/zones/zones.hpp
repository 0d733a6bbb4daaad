#pragma once

#include "features/entities/entities.hpp"
#include "features/zones/courier.hpp"
#include "features/zones/lease_table.hpp"
#include "features/zones/refresher.hpp"
#include "world/settings.hpp"

namespace ows::zones {

// Takes each lease through its stages, by what the observers require, what the host wishes and what the store answers.
//
// A zone is taken before it is held, so that what its last holder wrote can be loaded in between. It stops being held
// before it is given up, so that this server's last changes can be saved in between.
class Zones final : public world::Feature, public save::Ownership {
public:
    // `entities` is null for as long as the world has none.
    Zones(const world::Settings &settings, const save::Sharing &sharing, save::Leases *leases,
          const content::Origins &origins, world::Chunks &chunks, save::Journal &journal, exec::Executor &executor,
          entities::Entities *const &entities);

    void set_wish(const save::Leasable &what, std::uint32_t wish);
    [[nodiscard]] ows_lease_info info_of(const save::Leasable &what) const noexcept;

    // ---- Feature.
    void begin_update(double played_s) override;
    void keep_alive() override { courier_.renew(oldest_cursor_); }
    [[nodiscard]] bool has_event() override { return !news_.empty(); }
    bool next_event(ows_event &event) override;
    void expire() override { told_.clear(); }
    [[nodiscard]] bool holds_up_waits() const noexcept override;
    void wind_down() override { is_closing_ = true; }
    void resume() override { is_closing_ = false; }
    [[nodiscard]] world::MemoryUse memory() const noexcept override { return {table_.bytes() + refresher_.bytes()}; }

    // ---- Ownership.
    [[nodiscard]] bool owns(const Key &cell) const noexcept override;
    [[nodiscard]] bool is_same_zone(const Key &a, const Key &b) const noexcept override {
        return table_.zone_of(a) == table_.zone_of(b);
    }
    void check_held(const Key &cell) const override;
    void check_held(const std::string &record) const override;
    void check_not_lost() const override;
    void read_again(const Key &cell) override;

private:
    using Stage = Lease::Stage;
    struct News {
        std::uint32_t kind;
        save::Leasable what; // For a loss, its `record` is the message.
    };

    [[nodiscard]] bool is_wanted(const Lease &lease) const noexcept;
    void advance(Lease &lease);
    void begin_loading(Lease &lease);
    void let_go();
    void ask();
    void take(const Courier::Errand &answer);
    void take_records(const Courier::Errand &answer);
    void lose();

    const world::Settings &settings_;
    const std::string &name_;
    const content::Origins &origins_;
    world::Chunks &chunks_;
    save::Journal &journal_;
    entities::Entities *const &entities_;
    LeaseTable table_;
    Refresher refresher_;
    Courier courier_;
    std::vector<Lease *> asked_; // The items of the last survey. None is swept before the next.
    save::Cursor oldest_cursor_;
    std::deque<News> news_, told_;
    double played_s_ = 0, survey_due_s_ = 0;
    bool has_questions_ = false; // The next survey is not to wait for its time.
    bool is_changing_ = false;   // A lease is between two stages that last.
    bool is_closing_ = false, is_lost_ = false;
};

} // namespace ows::zones
