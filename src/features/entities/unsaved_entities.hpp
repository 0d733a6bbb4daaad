#pragma once

#include "features/entities/stale_cells.hpp"

namespace ows::entities {

// What a commit needs of one changed entity.
struct Change {
    // All but a move has one.
    struct Detail {
        Slot place = no_slot;
        Key from = nowhere;     // The cell whose chunk had it, if it was as that has it until this change.
        bool is_unseen = false; // Any cell may have an older version of it.
        bool is_data_only = false, renews_base = false;
        std::array<float, 6> bounds{};
        float distance = 0;
        Look *look = nullptr;           // Null unless it has a body. It is a user.
        io::Payload *payload = nullptr; // A reference to what holds `data`.
        std::span<const std::byte> data{};
    };

    std::uint64_t id = 0;
    Key cell{};
    Vec3 position{};
    Detail *detail = nullptr;
    Slot slot = no_slot;
    std::uint32_t batch = 0;
    save::Action action = save::Action::put;
};

// Takes the changes to records into the journal's frames, and tells when each is saved.
class UnsavedEntities {
public:
    enum class What : std::uint8_t {
        position,
        data,
        all,
        unseen // All, and where it was before is not known.
    };

    UnsavedEntities(Table &table, StaleCells &stale, save::Journal &journal, io::Payloads &payloads)
        : table_(table), stale_(stale), journal_(journal), payloads_(payloads) {}

    // The record has been changed. One that is data-only stays so for `data`, and for `unseen` if it is reverted.
    void note(Slot slot, What what);
    // The same for a move. If the layer saves positions seldom and the entity stays active, it may wait.
    void note_move(Slot slot) {
        const Record &record = table_[slot];
        const bool is_open = log_.is_open(record.change) && record.has_row;
        if (is_open && record.cell == record.stored_cell) {
            record.change->position = record.position;
        } else if (!is_open && is_seldom(record) && record.told && !record.queued) {
            let_drift(slot);
        } else {
            note(slot, What::position);
        }
    }
    // The record's bytes are in another payload now.
    void follow_bytes(const Record &record) noexcept;

    void set_position_interval(std::uint8_t layer, double interval_s);
    [[nodiscard]] bool is_seldom(const Record &record) const noexcept { return is_seldom_[record.cell.layer]; }

    // ---- As in RowKeeper. `on_saved` is called for each record whose last change has become durable.
    void catch_up_positions(double now_s);
    [[nodiscard]] std::unique_ptr<save::SealedEntities> seal();
    bool tidy(const std::function<void(Slot)> &on_saved);
    void list_takeovers(save::Takeovers &takeovers) const;
    [[nodiscard]] bool is_concluding() const noexcept { return log_.is_concluding(); }

    [[nodiscard]] std::size_t count() const noexcept { return count_; }
    // What the changes take, and a commit of them.
    [[nodiscard]] std::size_t bytes() const noexcept;

private:
    class Sealed;
    // A cell that an entity has left.
    struct Departure {
        Key cell{};
        std::uint32_t batch = 0;
    };
    struct Drift {
        double interval_s = 0, due_s = 0;
        Ring<Slot> slots;
        std::size_t due_count = 0; // At the front.
    };

    void let_drift(Slot slot);
    bool note_due_positions();
    void depart(const Key &cell);
    [[nodiscard]] Change::Detail *make_detail();
    void note_whole(Change &change, const Record &record, What what) noexcept;
    void take_body(Change::Detail &detail, const Record &record) noexcept;
    void drop_body(Change::Detail &detail) noexcept;
    void retry(Change &change);

    Table &table_;
    StaleCells &stale_;
    save::Journal &journal_;
    io::Payloads &payloads_;
    RecordPages<Change::Detail> details_;
    save::ChangeLog<Change> log_;
    save::ChangeLog<Departure> departures_;
    FlatMap<Key, Departure *, KeyHash> last_departures_;
    std::map<std::uint8_t, Drift> drifts_; // By layer.
    std::bitset<256> is_seldom_;
    std::size_t count_ = 0;
};

} // namespace ows::entities
