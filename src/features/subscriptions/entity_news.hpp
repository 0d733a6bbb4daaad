#pragma once

#include "features/entities/entities.hpp"
#include "features/subscriptions/topics.hpp"

namespace ows::subscriptions {

// Passes the changes of active entities on to the topics of their cells. A move within a cell costs the same however
// many clients see it.
class EntityNews {
public:
    EntityNews(entities::Entities &entities, Topics &topics) noexcept
        : table_(entities.table()), records_(entities.records()), topics_(topics) {}

    void catch_up();
    // A share no longer sees these cells.
    void note_unseen(const Share &share, const Mask &cells) const;

    // ---- As of the last `catch_up`.
    // Null unless it is active.
    [[nodiscard]] const entities::Record *find(std::uint64_t id) const noexcept;
    // Calls visit(record, revision) for each active entity in a cell. The revision changes with all but a move.
    template <class Visit>
    void for_each_in(const Key &cell, Visit &&visit) const {
        table_.for_each_in(cell, [&](entities::Slot slot) {
            if (is_active(table_[slot])) visit(table_[slot], followed_[slot].revision);
        });
    }

    [[nodiscard]] std::size_t bytes() const noexcept { return followed_.bytes() + bytes_of(touched_); }

private:
    // What was last passed on of one record.
    struct Followed {
        std::uint64_t id = 0; // 0 unless it was active.
        Key cell{};
        Topic *logged_in = nullptr; // May be stale, and so may the place.
        std::uint32_t log_place = 0;
        std::uint32_t revision = 0;
    };

    [[nodiscard]] static bool is_active(const entities::Record &record) noexcept {
        return record.told && !record.destroyed;
    }
    void expect_moves(std::span<const entities::Slot> coming) const noexcept;
    void take_edit(entities::Slot slot);
    void take_move(entities::Slot slot);
    void depart(entities::Slot slot, bool is_destroyed);
    void arrive(entities::Slot slot);
    void cross(entities::Slot slot);
    void touch(Topic &topic);
    void pass_on(Topic &topic);

    const entities::Table &table_;
    entities::Records &records_;
    Topics &topics_;
    PagedVector<Followed, 1024> followed_; // By slot.
    std::vector<Topic *> touched_;
    Stamp stamp_ = 0;
    std::uint32_t revisions_ = 0;
};

} // namespace ows::subscriptions
