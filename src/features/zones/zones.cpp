#include "features/zones/zones.hpp"

#include "base/messages.hpp"
#include "format/manifest.hpp"

namespace ows::zones {
namespace {

using Wish = save::Survey::Wish;

constexpr double survey_interval_s = 0.1;

[[noreturn]] void refuse_unheld(const std::string &what, const Lease *lease) {
    const std::string cause = lease != nullptr && lease->holder ? "The server " + in_quotes(*lease->holder) + " holds "
                                                                : std::string("This server does not hold ");
    throw Error(OWS_ERROR_LOCKED,
                cause + what +
                    ", so nothing was changed. Pin it with ows_lease_set, and wait for OWS_EVENT_LEASE_BEGIN.");
}

} // namespace

Zones::Zones(const world::Settings &settings, const save::Sharing &sharing, save::Leases *leases,
             const content::Origins &origins, world::Chunks &chunks, save::Journal &journal, exec::Executor &executor,
             entities::Entities *const &entities)
    : settings_(settings), name_(sharing.server_name), origins_(origins), chunks_(chunks), journal_(journal),
      entities_(entities), table_(sharing.zone_size, chunks, leases != nullptr ? leases->first_cursor() : nullptr),
      refresher_(chunks, journal), courier_(leases, sharing.lease_s, executor), oldest_cursor_(table_.cursor()) {}

// ---- The host's calls.

void Zones::set_wish(const save::Leasable &what, std::uint32_t wish) {
    check_not_lost();
    table_.follow(what).wish = wish;
    has_questions_ = true;
}

ows_lease_info Zones::info_of(const save::Leasable &what) const noexcept {
    const Lease *lease = table_.find(what);
    if (lease == nullptr || !lease->is_answered || is_lost_) return {0, OWS_LEASE_UNKNOWN, ""};
    if (lease->stage >= Stage::loading)
        return {0, lease->is_writable() ? OWS_LEASE_HELD : OWS_LEASE_PASSING, name_.c_str()};
    return lease->holder ? ows_lease_info{0, OWS_LEASE_TAKEN, lease->holder->c_str()}
                         : ows_lease_info{0, OWS_LEASE_FREE, ""};
}

bool Zones::owns(const Key &cell) const noexcept {
    const Lease *lease = table_.find_zone(table_.zone_of(cell));
    return lease != nullptr && lease->is_owned();
}

void Zones::check_held(const Key &cell) const {
    check_not_lost();
    const Lease *lease = table_.find_zone(table_.zone_of(cell));
    if (lease == nullptr || !lease->is_writable()) refuse_unheld("the zone " + cell_text(table_.zone_of(cell)), lease);
}

// The library's own records go with other writes, or say the same on every server.
void Zones::check_held(const std::string &record) const {
    check_not_lost();
    if (record.starts_with(format::own_record_prefix)) return;
    const Lease *lease = table_.find({.record = record});
    if (lease == nullptr || !lease->is_writable()) refuse_unheld("the record " + in_quotes(record), lease);
}

void Zones::check_not_lost() const {
    if (const std::optional<Error> &loss = courier_.loss()) throw Error(*loss);
}

void Zones::read_again(const Key &cell) {
    const BrickShape shape(chunks_.layer(cell.layer).cell_size);
    refresher_.note_after_commit(shape.brick_of(cell), Mask::of(shape.slot_of(cell)));
}

// ---- The stages.

bool Zones::is_wanted(const Lease &lease) const noexcept {
    if (lease.wish != OWS_WISH_AUTO) return lease.wish == OWS_WISH_PIN;
    return lease.required_parts > 0 || (lease.is_owned() && played_s_ < lease.required_until_s);
}

void Zones::begin_update(double played_s) {
    played_s_ = played_s;
    has_questions_ = table_.catch_up() || has_questions_;
    keep_alive();
    if (courier_.loss() && !is_lost_) lose();
    const std::optional<Courier::Errand> answer = is_lost_ ? std::nullopt : courier_.take_answer();
    if (answer) take(*answer);
    // One that has only crossed into another cell has turned up there by now.
    if (entities_ != nullptr && (answer || refresher_.is_idle())) entities_->foreign().drop_missing();
    refresher_.advance();
    if (is_closing_ || is_lost_) return;

    const bool is_due = settings_.clock.now_s() >= survey_due_s_ || (has_questions_ && !courier_.has_failed());
    if (!is_due && !answer && !is_changing_) return;
    let_go();
    is_changing_ = false;
    for (auto &[what, lease] : table_.all()) advance(lease);
    if (is_due && !courier_.is_busy()) ask();
}

void Zones::advance(Lease &lease) {
    if (lease.required_parts > 0) lease.required_until_s = played_s_ + settings_.hysteresis_s;
    const auto is_hurrying = [this](const auto &part) {
        return refresher_.is_hurrying(chunks_.bricks()[part.first].key, part.second);
    };
    if (lease.stage == Stage::draining && is_wanted(lease)) begin_loading(lease);
    if (lease.stage == Stage::loading && std::ranges::none_of(lease.parts, is_hurrying)) {
        lease.stage = Stage::held;
        news_.push_back({OWS_EVENT_LEASE_BEGIN, lease.what});
    }
    if (lease.stage == Stage::held && !is_wanted(lease)) {
        lease.stage = Stage::ending;
        news_.push_back({OWS_EVENT_LEASE_END, lease.what});
    }
    if (lease.stage == Stage::draining && journal_.durable_revision() >= lease.last_revision) {
        lease.stage = Stage::leaving;
        has_questions_ = true;
    }
    is_changing_ = is_changing_ || lease.stage == Stage::loading || lease.stage == Stage::ending;
}

// Entities become this server's as their cells are read, and a generated chunk is kept as it is made.
void Zones::begin_loading(Lease &lease) {
    lease.stage = Stage::loading;
    for (const auto &[id, cells] : lease.parts) {
        const Key brick = chunks_.bricks()[id].key;
        const residency::BrickState &state = chunks_.state(id);
        Mask also = origins_.has_rows(brick) ? state.resident : Mask{};
        if (origins_.layer(brick.layer).keeps) also |= state.rare().sourced & (state.resident | state.loaded);
        refresher_.hurry(brick, cells, also & cells);
    }
}

// Ends the writing to all that the host has been told of.
void Zones::let_go() {
    std::vector<Lease *> ended;
    for (auto &[what, lease] : table_.all()) {
        if (lease.stage == Stage::ended) ended.push_back(&lease);
    }
    if (ended.empty()) return;
    if (entities_ != nullptr) {
        entities_->foreign().disown([this](const Key &cell) {
            const Lease *lease = cell.layer != asset_layer ? table_.find_zone(table_.zone_of(cell)) : nullptr;
            return lease != nullptr && lease->stage == Stage::ended;
        });
    }
    for (Lease *lease : ended) {
        lease->stage = Stage::draining;
        lease->last_revision = journal_.revision();
        // Its entities follow the save from now on, and a cell that is on its way may be older than they are.
        for (const auto &[id, cells] : lease->parts) {
            const Key &brick = chunks_.bricks()[id].key;
            if (origins_.has_rows(brick)) refresher_.note_after_commit(brick, cells);
        }
    }
}

void Zones::lose() {
    is_lost_ = true;
    if (entities_ != nullptr) entities_->foreign().disown([](const Key &) { return true; });
    for (auto &[what, lease] : table_.all()) lease.stage = Stage::unheld;
    news_.assign(1, {OWS_EVENT_LEASES_LOST, {.record = courier_.loss().value_or(Error(OWS_OK, "")).what()}});
}

// ---- Surveys.

void Zones::ask() {
    asked_.clear();
    table_.sweep();
    Courier::Errand errand{.survey = {}, .wants_ids = journal_.ids().wants_block()};
    errand.survey.items.reserve(table_.all().size());
    for (auto &[what, lease] : table_.all()) {
        if (lease.stage == Stage::unheld && is_wanted(lease)) lease.stage = Stage::asked;
        Wish wish = Wish::follow;
        if (lease.stage == Stage::asked) wish = is_wanted(lease) ? Wish::take : Wish::give_up;
        if (lease.stage == Stage::leaving) wish = Wish::give_up;
        save::Leasable saved = what;
        if (!lease.is_record()) saved.zone.space = journal_.numbering().table()->spaces[what.zone.space];
        errand.survey.items.push_back({std::move(saved), wish, lease.since});
        if (lease.is_record() && !lease.is_answered) errand.new_records.push_back(what.record);
        asked_.push_back(&lease);
    }
    has_questions_ = false;
    survey_due_s_ = settings_.clock.now_s() + survey_interval_s;
    courier_.send(std::move(errand));
}

void Zones::take(const Courier::Errand &answer) {
    for (const auto &[saved, cells] : answer.survey.changed_cells) {
        if (const std::optional<Key> brick = journal_.numbering().to_world(saved))
            refresher_.note_changed(*brick, cells);
    }
    take_records(answer);
    if (answer.ids) journal_.ids().use_block(*answer.ids);
    // Leases that were first followed while the survey was away still need the news since this.
    oldest_cursor_ = table_.cursor();
    table_.set_cursor(answer.survey.cursor);
    for (std::size_t place = 0; place < asked_.size(); ++place) {
        const save::Survey::Item &item = answer.survey.items[place];
        Lease &lease = *asked_[place];
        lease.since = answer.survey.cursor;
        lease.holder = item.holder;
        lease.is_answered = true;
        if (item.wish == Wish::follow) continue;
        lease.stage = Stage::unheld;
        if (item.is_own) begin_loading(lease);
    }
}

void Zones::take_records(const Courier::Errand &answer) {
    const auto learn = [&records = journal_.records()](const Courier::Errand::Record &record) {
        const save::SavedRecords::Bytes old = records.find(record.name);
        const bool is_same = old != nullptr && record.bytes != nullptr ? *old == *record.bytes : old == record.bytes;
        if (is_same && record.is_damaged == records.is_damaged(record.name)) return false;
        records.learn(record.name, record.bytes, record.is_damaged);
        return true;
    };
    for (const auto &[record, tombstone] : answer.records) {
        const bool is_newly_hidden = learn(tombstone);
        if (learn(record) || is_newly_hidden) news_.push_back({OWS_EVENT_RECORD_CHANGE, {.record = record.name}});
    }
}

// ---- Events.

bool Zones::next_event(ows_event &event) {
    if (news_.empty()) return false;
    const News &news = told_.emplace_back(std::move(news_.front()));
    news_.pop_front();
    event.kind = news.kind;
    event.status = news.kind == OWS_EVENT_LEASES_LOST ? OWS_ERROR_LOCKED : OWS_OK;
    event.key = news.what.zone;
    event.text = news.what.record.c_str();
    if (news.kind == OWS_EVENT_LEASE_END) table_.follow(news.what).stage = Stage::ended;
    return true;
}

// A loading screen lasts until each lease that is wanted is held, or is known to be another's.
bool Zones::holds_up_waits() const noexcept {
    const auto is_open = [this](const auto &entry) {
        const Lease &lease = entry.second;
        return is_wanted(lease) && !lease.is_writable() && !lease.holder;
    };
    return !is_lost_ && (chunks_.feed().has(residency::ChangeFeed::zones) || !news_.empty() ||
                         std::ranges::any_of(table_.all(), is_open));
}

} // namespace ows::zones
