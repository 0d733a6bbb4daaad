#include "features/entities/unsaved_entities.hpp"

#include "format/entity_body.hpp"

namespace ows::entities {

using save::Action;

namespace {

void note_takeover(const Change &change, save::Takeovers &takeovers) {
    if (change.detail == nullptr || !is_authored(change.id)) return;
    if (change.action == Action::remove || change.detail->is_data_only) {
        takeovers[change.id].reset();
    } else if (!(change.detail->from == nowhere)) {
        takeovers[change.id] = change.detail->from;
    }
}

} // namespace

class UnsavedEntities::Sealed final : public save::SealedEntities {
public:
    Sealed(save::ChangeLog<Change>::Sealed changes, save::ChangeLog<Departure>::Sealed departures) noexcept
        : changes_(std::move(changes)), departures_(std::move(departures)) {}

    void describe(save::Changes &changes, const save::Numbering::Table &numbering, std::int64_t now_s) const override {
        const auto to_save = [&](const Key &cell) {
            return cell == nowhere ? std::nullopt : std::optional(numbering.to_save(cell));
        };
        std::vector<std::string_view> names;
        format::Bytes body;
        changes.entities.reserve(changes_.size());
        changes_.for_each([&](const Change &change) {
            save::Changes::Entity &entity =
                changes.entities.emplace_back(save::Changes::Entity{.id = change.id,
                                                                    .action = change.action,
                                                                    .cell = to_save(change.cell),
                                                                    .position = change.position,
                                                                    .written_s = now_s});
            if (change.detail == nullptr) return;
            const Change::Detail &detail = *change.detail;
            entity.origin = to_save(detail.from);
            entity.renews_base = detail.renews_base;
            if (detail.look == nullptr) return;
            View view{change.id, {}, detail.bounds, {}, {}, detail.data, detail.distance, detail.is_data_only};
            if (!detail.is_data_only) {
                names.assign(detail.look->given.begin(), detail.look->given.end());
                view.type = detail.look->type;
                view.assets = names;
            }
            body.clear();
            append_body(view, body);
            entity.body = changes.keep(body);
        });
    }

    void drop_durable() noexcept override { changes_.drop_durable(); }

    void note_durable() const override {
        changes_.note_durable();
        departures_.note_durable();
    }

private:
    save::ChangeLog<Change>::Sealed changes_;
    save::ChangeLog<Departure>::Sealed departures_;
};

Change::Detail *UnsavedEntities::make_detail() {
    const Slot place = details_.take();
    return &(details_[place] = {place});
}

void UnsavedEntities::take_body(Change::Detail &detail, const Record &record) noexcept {
    io::Payload *payload = io::Payloads::share(record.payload);
    drop_body(detail);
    detail.bounds = record.bounds;
    detail.distance = record.distance;
    detail.look = record.look;
    ++detail.look->users;
    detail.payload = payload;
    detail.data = {record.data, record.size};
}

void UnsavedEntities::drop_body(Change::Detail &detail) noexcept {
    payloads_.release(std::exchange(detail.payload, nullptr));
    if (detail.look != nullptr) --std::exchange(detail.look, nullptr)->users;
}

void UnsavedEntities::note_whole(Change &change, const Record &record, What what) noexcept {
    Change::Detail &detail = *change.detail;
    change.action == Action::put ? take_body(detail, record) : drop_body(detail);
    if (record.is_from_chunk) detail.from = record.stored_cell;
    detail.is_unseen = detail.is_unseen || what == What::unseen;
    detail.is_data_only = record.is_data_only;
    if (what >= What::all && journal_.stale_entities().settle(record.id)) detail.renews_base = true;
}

// The change is whole before anything else can throw, since a world that has stopped may still commit it.
void UnsavedEntities::note(Slot slot, What what) {
    Record &record = table_[slot];
    const bool is_open = log_.is_open(record.change);
    const bool is_whole = what != What::position || !record.has_row;
    const bool needs_detail = is_whole && !(is_open && record.change->detail != nullptr);
    Change::Detail *detail = needs_detail ? make_detail() : nullptr;
    const bool was_unsaved = record.is_unsaved();
    if (!is_open) record.change = &log_.add({.id = record.id, .slot = slot});
    count_ += was_unsaved ? 0 : 1;
    journal_.note_own_change();

    Change &change = *record.change;
    if (detail != nullptr) change.detail = detail;
    change.cell = record.cell;
    change.position = record.position;
    change.action = record.is_reverted ? Action::remove : Action::tombstone;
    record.is_data_only = record.is_data_only && (what == What::data || (what == What::unseen && record.destroyed));
    if (!record.destroyed || record.is_data_only) change.action = Action::put;
    if (is_whole) note_whole(change, record, what);
    record.has_row = !record.destroyed && !record.is_data_only;
    record.is_from_chunk = record.is_from_chunk && record.is_data_only;
    record.has_changed = true;
    record.is_adrift = false;
    const Key left = std::exchange(record.stored_cell, record.cell);
    if (!(left == nowhere) && (!record.has_row || !(left == record.cell))) depart(left);
}

void UnsavedEntities::follow_bytes(const Record &record) noexcept {
    if (log_.is_open(record.change) && record.change->detail != nullptr && record.change->detail->look != nullptr)
        take_body(*record.change->detail, record);
}

void UnsavedEntities::depart(const Key &cell) {
    table_.touch(cell);
    Departure *&last = last_departures_[cell];
    if (!departures_.is_open(last)) last = &departures_.add({cell});
}

// ---- Positions that are saved seldom.

void UnsavedEntities::set_position_interval(std::uint8_t layer, double interval_s) {
    if (interval_s > 0) drifts_[layer].interval_s = interval_s;
    is_seldom_[layer] = interval_s > 0;
}

void UnsavedEntities::let_drift(Slot slot) {
    Record &record = table_[slot];
    if (!record.is_listed_adrift) drifts_[record.cell.layer].slots.push(slot);
    count_ += record.is_unsaved() ? 0 : 1;
    record.is_adrift = record.is_listed_adrift = true;
}

// A layer's are all due together, so that one commit writes each row of positions.
void UnsavedEntities::catch_up_positions(double now_s) {
    for (auto &[layer, drift] : drifts_) {
        const bool is_due = std::isinf(now_s) || (drift.due_s > 0 && now_s >= drift.due_s);
        if (is_due) drift.due_count = drift.slots.size();
        if (!std::isinf(now_s) && (is_due || drift.slots.empty() || drift.due_s == 0))
            drift.due_s = now_s + drift.interval_s;
    }
    while (std::isinf(now_s) && note_due_positions()) {
    }
}

bool UnsavedEntities::note_due_positions() {
    constexpr std::size_t most_records = 64;
    for (auto &[layer, drift] : drifts_) {
        if (drift.due_count == 0) continue;
        for (std::size_t count = 0; count < most_records && drift.due_count > 0; ++count, --drift.due_count) {
            const Slot slot = drift.slots.pop();
            if (table_[slot].id == 0) continue;
            table_[slot].is_listed_adrift = false;
            if (table_[slot].is_adrift) note(slot, What::position);
        }
        return true;
    }
    return false;
}

// ---- Commits.

std::unique_ptr<save::SealedEntities> UnsavedEntities::seal() {
    return log_.size() == 0 ? nullptr : std::make_unique<Sealed>(log_.seal(), departures_.seal());
}

void UnsavedEntities::retry(Change &change) {
    Record &record = table_[change.slot];
    if (record.change == &change) {
        record.change = &log_.add(change);
        change.detail = nullptr;
        return;
    }
    // The newer change may be only a move, which counts on this one's detail.
    if (change.detail == nullptr) return;
    Change &newest = *record.change;
    if (newest.detail == nullptr) {
        newest.detail = make_detail();
        take_body(*newest.detail, record);
    }
    if (newest.detail->from == nowhere) newest.detail->from = change.detail->from;
    newest.detail->renews_base = newest.detail->renews_base || change.detail->renews_base;
    newest.detail->is_unseen = newest.detail->is_unseen || change.detail->is_unseen;
}

// The cells that entities have left come first, since a record that is saved may then go.
bool UnsavedEntities::tidy(const std::function<void(Slot)> &on_saved) {
    const auto is_last = [this](const Departure &departure) {
        Departure *const *last = last_departures_.find(departure.cell);
        return last != nullptr && *last == &departure;
    };
    const auto conclude_departure = [&](const Departure &departure) {
        if (is_last(departure)) last_departures_.erase(departure.cell);
        stale_.drop(departure.cell);
    };
    const auto retry_departure = [&](const Departure &departure) {
        if (is_last(departure)) last_departures_[departure.cell] = &departures_.add(departure);
    };
    const auto conclude = [&](const Change &change) {
        Record &record = table_[change.slot];
        if (journal_.watch() != nullptr) journal_.watch()->entities.insert(change.id);
        if (save::Takeovers *watch = journal_.stale_entities().watch()) note_takeover(change, *watch);
        const Change::Detail *detail = change.detail;
        if (detail != nullptr && (detail->is_unseen || (table_.predates_mount(record) && !(detail->from == nowhere))))
            stale_.wait_for_all(change.slot);
        if (record.change != &change) return;
        record.change = nullptr;
        count_ -= record.is_adrift ? 0 : 1;
        on_saved(change.slot);
    };
    const auto release = [this](Change &change) {
        if (change.detail == nullptr) return;
        drop_body(*change.detail);
        details_.give(change.detail->place);
    };
    return departures_.tidy(conclude_departure, retry_departure, [](const Departure &) {}) ||
           log_.tidy(conclude, [this](Change &change) { retry(change); }, release) || note_due_positions();
}

void UnsavedEntities::list_takeovers(save::Takeovers &takeovers) const {
    log_.for_each_unconcluded([&](const Change &change) { note_takeover(change, takeovers); });
    for (Slot slot = 0; slot < table_.slot_limit() && !drifts_.empty(); ++slot) {
        const Record &record = table_[slot];
        if (record.is_adrift && record.is_from_chunk && is_authored(record.id))
            takeovers[record.id] = record.stored_cell;
    }
}

std::size_t UnsavedEntities::bytes() const noexcept {
    std::size_t of_drifts = 0;
    for (const auto &[layer, drift] : drifts_) of_drifts += drift.slots.bytes();
    return (log_.size() * (sizeof(Change) + sizeof(save::Changes::Entity))) + details_.bytes() +
           (departures_.size() * sizeof(Departure)) + last_departures_.bytes() + of_drifts;
}

} // namespace ows::entities
