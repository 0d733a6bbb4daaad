// The steps of a run, its frames, and coming to rest.

#include "sim/game.hpp"

#include <filesystem>

namespace ows::test::sim {
namespace {

// Longer than any back-off, and two are longer than any interval between commits.
constexpr double restful_step_s = 11;

} // namespace

const std::vector<Game::Move> &Game::all_moves() {
    static const std::vector<Move> moves{
        {&Game::run_jobs, 4, false, true},
        {&Game::poll, 2, false, true},
        {&Game::steer, 4, true, true},
        {&Game::teleport, 2, true, true},
        {&Game::add_observer, 1.5, true, true},
        {&Game::remove_observer, 1, true, true},
        {&Game::change_observer, 1, true, true},
        {&Game::advise, 2, true, true},
        {&Game::add_portal, 0.5, true, true},
        {&Game::wait, 0.5, false, true},
        {&Game::retain, 1.5, true, true},
        {&Game::acquire, 1, true, true},
        {&Game::release, 2, true, true},
        {&Game::change_budget, 1, true, false},
        {&Game::invalidate, 2, true, true},
        {&Game::write, 6, true, true},
        {&Game::write_record, 1, true, true},
        {&Game::mark, 3, true, true},
        {&Game::edit_tiles, 3, true, true},
        {&Game::spawn, 3, true, true},
        {&Game::change_things, 8, true, true},
        {&Game::lock, 2, true, true},
        {&Game::unlock, 3, true, true},
        {&Game::run_kernel, 1.5, true, true},
        {&Game::audit, 2, true, true},
        {&Game::check_queries, 1, false, true},
        {&Game::flush, 1, false, true},
        {&Game::snapshot, 0.3, false, true},
        {&Game::break_disk, 1, false, false},
        {&Game::mend_disk, 1, false, false},
        {&Game::lose_power, 0.7, false, false},
        {&Game::close, 0.4, false, false},
        {&Game::abandon, 0.1, false, false},
        {&Game::settle, 0.6, false, false},
        {&Game::write_by_id, 4, true, true},
        {&Game::revert_cell, 1.5, true, true},
        {&Game::locate, 2, true, true},
        {&Game::peek, 2, true, true},
        {&Game::list_saved, 1, true, true},
        {&Game::fill, 2, false, false},
        {&Game::look_at_save, 1.5, false, false},
        {&Game::look_at_snapshot, 0.5, false, false},
        {&Game::wander, 3, false, false},
        {&Game::snapshot_beside_commits, 0.3, false, false},
        {&Game::record, 0.4, false, false},
        {&Game::request, 2, true, true},
        {&Game::change_pool, 2, true, false},
        {&Game::put_data, 3, true, true},
        {&Game::mount, 1.5, true, false},
        {&Game::restore, 3, true, false},
        {&Game::snapshot, 0.7, false, false},
        {&Game::subscribe, 2, false, false},
        {&Game::serve, 2, true, false},
    };
    return moves;
}

Game::Game(const Plan &plan, Random &random, std::string folder)
    : plan_(plan), random_(random), folder_(std::move(folder)) {
    if (plan.is_on_slow_machine) slow_machine_.emplace(time_s_);
    std::filesystem::create_directories(folder_);
    for (const auto &entry : std::filesystem::directory_iterator(folder_)) std::filesystem::remove(entry);
    if (!plan.is_soak) moves_.push_back({&Game::any_frame, 35 * plan.breadth, false, false});
    for (Move move : all_moves()) {
        if (plan.is_soak ? !move.in_soak : !random.chance(plan.breadth)) continue;
        if (!plan.is_soak && random.chance(0.15)) move.weight *= 4;
        moves_.push_back(move);
    }
    if (plan.switches) moves_.push_back({&Game::switch_layers, 3 * plan.breadth, true, false});
    model_.patched = random.chance(0.5);
    save_.add(model_.frozen());
    set_calm(false);
}

void Game::ok(ows_status status) const {
    expect(status == OWS_OK, "a call failed:", ows_status_text(status), error_.message);
}

ows_stats Game::stats() const {
    auto stats = sized<ows_stats>();
    ok(ows_world_get_stats(world_, &stats, nullptr));
    return stats;
}

std::size_t Game::open_handles() const {
    return observers_.size() + retained_.size() + ledger_.acquired.size() + ledger_.requested.size() + portals_.size() +
           locks_.size();
}

void Game::make_move(bool in_callback) {
    double total = 0;
    for (const Move &move : moves_) total += move.weight;
    double left = random_.real(0, total);
    for (const Move &move : moves_) {
        left -= move.weight;
        if (left >= 0) continue;
        if ((in_callback && !move.in_callbacks) || !suits_a_mount(move.make)) return;
        if (in_callback) trace.note("step in a callback");
        (this->*move.make)();
        return switches_.keep_to(observers_);
    }
}

void Game::step() {
    ++trace.step;
    if (world_ == nullptr) {
        open();
    } else if (observers_.empty() && random_.chance(0.3)) {
        add_observer();
    } else {
        make_move(false);
    }
    if (world_ != nullptr) check_step();
    if (wreck_) crash();
}

void Game::any_frame() { frame(random_.pick({0.0, 1.0 / 60, 1.0 / 60, 1.0 / 60, 0.1, 0.1, 0.7})); }

void Game::frame(double step_s) {
    walk(step_s);
    uploads_.finish_some(plan_.uploads_in_frame);
    update(step_s);
    if (random_.chance(0.8))
        poll_all();
    else
        poll();
    serve();
    if (random_.chance(plan_.runs_jobs)) {
        ok(ows_world_run_jobs(world_, 0, nullptr, nullptr));
        devices_.answer(plan_.answers);
        ok(ows_world_run_jobs(world_, 0, nullptr, nullptr));
    } else {
        run_jobs();
    }
}

void Game::update(double step_s) {
    time_s_ += step_s;
    trace.note("update", time_s_);
    end_frame();
    const double start_s = time_s_;
    ok(ows_world_update(world_, time_s_, &error_));
    watchers_.check_phases(world_, time_s_ - start_s, slow_machine_.has_value());
    follow_changes();
    if (plan_.is_soak) return;
    if (!polls_) swaps_.check(false);
    check_budget();
}

void Game::follow_changes() {
    if (live_ && (!has_room_for_all() || devices_.failures > 0 || disk_has_failed_)) live_->has_had_room = false;
    follow_live_change();
    if (devices_.corruptions > 0) switches_.excuse_all();
    switches_.follow();
}

void Game::run_jobs() {
    devices_.answer(plan_.answers / 2);
    std::uint32_t count = 0;
    ok(ows_world_run_jobs(world_, random_.pick({1U, 2U, 5U}), &count, nullptr));
    trace.note("run some jobs", count);
}

// All the events of one poll were made before the host could act on any, so they are checked before it does.
void Game::poll() {
    if (!polls_) return;
    std::array<ows_event, 32> events{};
    std::uint32_t count = 0;
    ok(ows_world_poll(world_, events.data(), random_.pick({1U, 3U, 32U, 32U}), &count, nullptr));
    trace.note("poll", count);
    for (std::uint32_t at = 0; at < count; ++at) hear(events[at]);
    for (std::uint32_t at = 0; at < count; ++at) react(events[at]);
}

void Game::poll_all() {
    for (std::uint64_t before = events_ - 1; polls_ && std::exchange(before, events_) != events_;) poll();
    if (polls_) swaps_.check(false);
}

void Game::hear(const ows_event &event) {
    ++events_;
    ledger_.count(event);
    watchers_.hear(event);
    follow_changes();
    const Id id = Id::of(event.key);
    switch (event.kind) {
    case OWS_EVENT_FAIL:
        trace.note(event.status == OWS_ERROR_CORRUPT ? "event: corrupt" : "event: unavailable", id);
        devices_.check_reason(id, event.text);
        return expect(event.status == OWS_ERROR_CORRUPT ? devices_.corruptions > 0
                                                        : devices_.failures > 0 || disk_has_failed_,
                      "a load failed with no fault:", event.text);
    case OWS_EVENT_OVER_BUDGET:
        // The total counts real heaps, which are not quite the same in each run.
        trace.note("event: over budget", plan_.total_limit_bytes == 0 ? event.size : 0);
        return expect(event.size > 0, "the world is over its budget by nothing");
    case OWS_EVENT_SWITCHED: return switches_.hear(event);
    case OWS_EVENT_MOUNTED:
    case OWS_EVENT_RESTORED: return hear_live_change(event);
    case OWS_EVENT_SAVED: return hear_saved(event);
    case OWS_EVENT_SAVED_OVER_CHANGED:
        trace.note("event: saved over changed", id);
        return expect(plan_.land->origin(id, true) != plan_.land->origin(id, false), "no patch has changed", id);
    case OWS_EVENT_ENTITY_SAVED_OVER_CHANGED: return hear_patched(event.handle);
    case OWS_EVENT_ORIGIN_SHIFT: return trace.note("event: origin shift", *static_cast<const double *>(event.data));
    case OWS_EVENT_LATE_WARNING: return trace.note("event: late warning", *static_cast<const double *>(event.data));
    case OWS_EVENT_ENTITIES_DISAPPEAR:
        for (const ows_entity &entity : std::span(static_cast<const ows_entity *>(event.data), event.count))
            model_.fix_position(Thing::of(entity).name);
        [[fallthrough]];
    default: ledger_.take(event);
    }
}

void Game::react(const ows_event &event) {
    const Id id = Id::of(event.key);
    if (!plan_.is_soak) time_s_ += callback_s_;
    const bool arrives = event.kind == OWS_EVENT_LOAD || event.kind == OWS_EVENT_CHANGE;
    if (arrives && id.layer == tiles)
        expect(check_tiles(id) || polls_, "the tiles of", id, "cannot be read in their load");
    if (arrives || event.kind == OWS_EVENT_ASSET_LOAD) declare_cost(id);
    if (event.kind == OWS_EVENT_LOAD || event.kind == OWS_EVENT_ASSET_LOAD) uploads_.start(id);
    if (calm_ || !random_.chance(plan_.reacts)) return;
    if (event.kind == OWS_EVENT_ENTITIES_DISAPPEAR && !ledger_.unpatched && random_.chance(0.7)) {
        const ows_entity &entity = static_cast<const ows_entity *>(event.data)[random_.below(event.count)];
        const Name name = Thing::of(entity).name;
        trace.note("edit in a disappearance", name);
        return change_things({name}, (entity.flags & OWS_ENTITY_REPLACED) == 0);
    }
    make_move(true);
}

void Game::set_calm(bool calm) {
    calm_ = devices_.answers_at_once = calm;
    devices_.faults = calm ? Faults{} : plan_.faults;
    if (calm) devices_.answer(1);
}

void Game::come_to_rest() {
    const auto activity = [this] {
        const ows_stats now = stats();
        return std::array{events_,     uploads_.finished_count(), now.reads, now.generated_chunks,
                          now.commits, now.pending_jobs};
    };
    // Positions that are saved seldom take two steps more: to come due, and to join a frame.
    const int quiet_frames = slow_machine_ ? 40 : (position_interval_s_ > 0 ? 5 : 3);
    for (const double step_s : {0.01, restful_step_s}) {
        for (int frames = 0, quiet = 0; quiet < quiet_frames; ++frames) {
            expect(frames < 5000, "the world never comes to rest");
            const auto before = activity();
            uploads_.finish_some(1);
            update(step_s);
            poll_all();
            ok(ows_world_run_jobs(world_, 0, nullptr, nullptr));
            // A slow machine may spend many updates on cells that have no events.
            const bool is_busy =
                before.back() > 0 || live_ ||
                (slow_machine_ && quiet + 1 == quiet_frames && step_s == restful_step_s && is_pending());
            quiet = activity() == before && !is_busy ? quiet + 1 : 0;
        }
    }
}

void Game::settle() {
    trace.note("settle");
    set_calm(true);
    mend_disk();
    discard_locks();
    come_to_rest();
    ledger_.unpatched.reset();
    check_rest();
    if (std::exchange(devices_.corruptions, 0) > 0) {
        const ows_key min{INT32_MIN, INT32_MIN, INT32_MIN, 0, 0, 0};
        const ows_key max{INT32_MAX, INT32_MAX, INT32_MAX, 1, layer_count - 1, OWS_MAX_LODS - 1};
        trace.note("invalidate all");
        ok(ows_world_invalidate(world_, &min, &max, &error_));
        come_to_rest();
        check_rest();
    }
    check_clients();
    devices_.failures = 0;
    disk_has_failed_ = false;
    if (plan_.is_soak)
        ledger_.forget_ids(
            [this](Name name) { return !ledger_.active.contains(name) && !model_.state().things.contains(name); });
    if (!plan_.is_soak && random_.chance(0.3)) check_room_is_made();
    set_calm(false);
}

void Game::finish() {
    ++trace.step;
    power_fails_at_.reset();
    set_calm(true);
    if (world_ == nullptr) open();
    settle();
    if (budget_bytes_ != ample_bytes && (!ledger_.marked.empty() || random_.chance(0.5))) {
        set_budget(ample_bytes);
        if (random_.chance(0.5)) pools_.set_ample();
        settle();
    }
    if (!pools_.are_ample() && random_.chance(0.5)) {
        pools_.set_ample();
        settle();
    }
    set_calm(true);
    ok(try_close(patience_s));
    dismiss_onlooker();
    if (model_.touched().empty() || !(plan_.is_soak || random_.chance(0.3))) return;
    open();
    ok(try_close(patience_s));
}

} // namespace ows::test::sim
