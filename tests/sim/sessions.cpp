// Opening, closing and crashing.

#include "sim/game.hpp"

#include <filesystem>
#include <fstream>

namespace ows::test::sim {
namespace {

Game &game_of(void *user) { return *static_cast<Game *>(user); }

} // namespace

std::string Game::save_path() const { return folder_ + "/game.save"; }

std::string Game::path_of(std::size_t slot) const { return folder_ + "/slot" + std::to_string(slot); }

void Game::plug_in_watchers(ows_world_desc &desc) {
    const bool is_watching = trace.step % 3 != 0;
    watchers_ = Watchers(is_watching);
    if (!is_watching) return;
    desc.on_log = [](void *user, std::uint32_t level, const char *text) { game_of(user).watchers_.log(level, text); };
    desc.on_zone_begin = [](void *user, const char *name) { return game_of(user).watchers_.begin_zone(name); };
    desc.on_zone_end = [](void *user, const char *name, std::uint64_t token) {
        game_of(user).watchers_.end_zone(name, token);
    };
}

ows_world_desc Game::describe_world() {
    auto desc = sized<ows_world_desc>();
    desc.user = this;
    desc.workers = OWS_NONE;
    desc.seed = world_seed;
    if (!slow_machine_) desc.clock = [](void *user) { return game_of(user).time_s_; };
    devices_.plug_into(desc);
    plug_in_watchers(desc);
    desc.on_marked = [](void *user, ows_world *, const ows_key *keys, std::uint32_t count) {
        game_of(user).write_marked(keys, count);
    };
    polls_ = !plan_.is_soak && random_.chance(0.4);
    if (!polls_) {
        desc.on_event = [](void *user, ows_world *, const ows_event *event) {
            game_of(user).hear(*event);
            game_of(user).react(*event);
        };
    }
    ledger_.prepares = plan_.is_soak || random_.chance(0.3);
    if (ledger_.prepares) {
        desc.prepare = [](void *user, const ows_key *key, const void *data, std::uint64_t size) {
            return game_of(user).ledger_.prepare(Id::of(*key), data, size);
        };
        desc.dispose = [](void *user, const ows_key *key, void *prepared) {
            game_of(user).ledger_.dispose(Id::of(*key), prepared);
        };
    }
    desc.budget_bytes = most_used_bytes_ = most_peak_bytes_ = budget_bytes_ = plan_.usual_budget_bytes;
    desc.total_limit_bytes = plan_.total_limit_bytes;
    hysteresis_cells_ = 1;
    if (plan_.is_soak) return desc;

    constexpr double none = OWS_NONE;
    callback_s_ = random_.pick({0.0, 0.0, 0.0003, 0.003});
    desc.frame_budget_s = random_.pick<double>({0, 0, INFINITY});
    hysteresis_cells_ = random_.pick({0.0, 1.0});
    desc.hysteresis_cells = hysteresis_cells_ > 0 ? hysteresis_cells_ : none;
    desc.hysteresis_s = random_.pick({none, 0.2, 2.0});
    desc.lookahead_s = random_.pick({none, 0.0, 0.5});
    desc.commit_interval_s = random_.pick({none, 0.3, 1.0, 20.0});
    desc.write_headroom_bytes = headroom_bytes_ = random_.pick({0U, 0U, 1U, 600U});
    desc.index_cache_bytes = random_.pick({0U, 1U, 100000U});
    return desc;
}

void Game::use_faulty_disk() {
    disk_.emplace();
    disk_->on_operation = [this] {
        if (closing_) end_frame();
        if (power_fails_at_ == disk_->operations) note_wreck();
    };
    power_fails_at_.reset();
    if (!calm_ && random_.chance(0.05)) power_fails_at_ = random_.below(20);
    if (!calm_ && random_.chance(0.05)) break_disk();
    if (random_.chance(0.2)) compact();
}

void Game::open() {
    dismiss_onlooker();
    const Land &land = *plan_.land;
    // A kept chunk would hide the patch's, and the model does not know which have been kept.
    if (!plan_.keeps && !plan_.is_soak && random_.chance(0.3)) model_.patched = !model_.patched;
    const std::size_t slot = random_.below(slots_.size());
    const bool from_slot = !plan_.is_soak && slots_[slot].any_confirmed() && random_.chance(0.6);
    const std::string save = save_path();
    const std::string snapshot = path_of(slot);
    const char *patch = land.patch_path.c_str();
    ows_world_desc desc = describe_world();
    desc.path = land.base_path.c_str();
    desc.patches = &patch;
    desc.patch_count = model_.patched ? 1 : 0;
    desc.save = plan_.has_save ? save.c_str() : nullptr;
    desc.snapshot = from_slot ? snapshot.c_str() : nullptr;
    trace.note(from_slot ? "open a snapshot" : "open", model_.patched, polls_, budget_bytes_);

    States possible = plan_.has_save ? save_.possible() : States{std::make_shared<const State>()};
    if (from_slot) possible = slots_[slot].possible();
    for (std::size_t at = 0; from_slot && at < possible.size(); ++at) save_.add(possible[at]);
    devices_.failures = devices_.corruptions = 0;
    disk_has_failed_ = marks_were_refused_ = has_begun_to_close_ = close_timed_out_ = false;
    commits_ = OWS_OK;
    if (!plan_.is_soak) use_faulty_disk();
    const bool was_calm = calm_;
    const ows_status status = ows_world_open(&desc, &world_, &error_);
    set_calm(true);
    mend_disk();
    if (status != OWS_OK) {
        trace.note("failed open", status);
        expect(devices_.failures > 0 || disk_has_failed_, "the world did not open:", error_.message);
        devices_.check_released();
        ok(ows_world_open(&desc, &world_, &error_));
    }
    position_interval_s_ = plan_.saves_positions_seldom ? random_.pick({0.0, 0.2, 2.0, 10.0, 10.0}) : 0;
    devices_.add_layers(world_, position_interval_s_);
    recover(possible);
    pools_.begin_session(world_);
    uploads_.begin_session(world_);
    switches_.begin_session(world_);
    for (int left = 3; left > 0; --left) locate();
    if (plan_.region_cells > 0) {
        const std::array<std::uint32_t, 3> layers{ground, things, tiles};
        const double size = plan_.region_cells * cell_units;
        const ows_region_setup_desc regions{sizeof(regions), layers.size(), layers.data(), {size, size, 0}, 1, 0};
        ok(ows_region_setup(world_, &regions, &error_));
    }
    add_observer();
    if (plan_.is_soak) add_observer();
    if (random_.chance(0.5)) wait();
    set_calm(was_calm);
}

void Game::recover(const States &possible) {
    Reading reading;
    reading.layer_states = Switches::read(world_);
    read_records(world_, reading);
    for (const Id &id : model_.touched()) ok(read_into(world_, reading, id));
    const auto [state, frames_back] = identify(possible, reading, "the save");
    trace.note(frames_back == 0 ? "recovered the last frame" : "recovered an earlier frame", frames_back);
    model_.restore(state);
    save_.confirm(save_.add(state));
    forget_lost_ids();
}

// Without a save there is no history, so the ids of entities that were lost may come again.
void Game::forget_lost_ids() {
    if (plan_.has_save) return;
    ledger_.forget_ids([this](Name name) { return Land::is_spawned(name) && !model_.thing(name); });
}

ows_status Game::try_close(double timeout_s) {
    discard_locks();
    has_begun_to_close_ = true;
    clients_.clear();
    observers_.clear();
    switches_.excuse_all();
    ledger_.acquired.clear();
    ledger_.requested.clear();
    ows_status status = OWS_POLL_FIRST;
    while (status == OWS_POLL_FIRST) {
        end_frame();
        closing_ = true;
        status = ows_world_close(world_, timeout_s, &error_);
        end_frame();
        if (status != OWS_OK) follow_changes();
        if (status == OWS_POLL_FIRST) poll();
        closing_ = false;
    }
    trace.note(status == OWS_OK ? "close" : "failed close", status);
    if (status != OWS_OK) return status;
    expect(tickets_.empty(), "a flush or a snapshot never ended");
    expect(!switches_.is_under_way() && !live_, "a switch, a mount or a restore never ended");
    model_.fix_positions();
    save_.confirm(save_.add(model_.frozen()));
    end_session(true);
    return status;
}

void Game::close() {
    if (!locks_.empty())
        expect(ows_world_close(world_, 0, &error_) == OWS_ERROR_LOCKED, "a locked world began to close");

    const bool waits = random_.chance(0.7);
    devices_.answers_at_once = waits;
    if (waits) devices_.answer(1);
    close_timed_out_ = close_timed_out_ || !waits;
    const ows_status status = try_close(waits ? patience_s : 0);
    devices_.answers_at_once = false;
    if (status == OWS_OK && random_.chance(0.3)) note_wreck();
    if (status != OWS_OK && (waits || status != OWS_ERROR_TIMEOUT)) check_save_failure(status, error_.message);
}

void Game::abandon() {
    trace.note("abandon");
    discard_locks();
    ledger_.abandoned = true;
    int released = 0;
    ok(ows_world_abandon(world_, [](void *user) { ++*static_cast<int *>(user); }, &released, nullptr));
    devices_.answer(1);
    expect(released == 1, "an abandoned world was released", released, "times");
    end_session(false);
}

void Game::end_session(bool closed) {
    world_ = nullptr;
    check_recordings(closed);
    ledger_.end_session(closed);
    watchers_.check();
    devices_.check_released();
    clients_.clear();
    observers_.clear();
    retained_.clear();
    portals_.clear();
    tickets_.clear();
    just_spawned_.clear();
    live_.reset();
}

void Game::lose_power() {
    if (random_.chance(0.3)) return note_wreck();
    power_fails_at_ = disk_->operations + random_.below(40);
}

// The step goes on to its end, and all that it does from here is then undone.
void Game::note_wreck() {
    if (wreck_) return;
    std::mt19937 random(static_cast<std::uint32_t>(random_.next()));
    wreck_ = {disk_->after_power_loss(random), save_.possible()};
    trace.note(power_fails_at_ == disk_->operations ? "crash in a write" : "crash between writes");
}

void Game::crash() {
    if (world_ != nullptr) abandon();
    dismiss_onlooker();
    for (const char *suffix : {"", "-wal", "-shm", "-journal"}) {
        const std::string path = save_path() + suffix;
        std::filesystem::remove(path);
        if (wreck_->files.contains(path)) std::ofstream(path, std::ios::binary) << wreck_->files[path];
    }
    save_ = {};
    for (const auto &state : wreck_->possible) save_.add(state);
    wreck_.reset();
}

} // namespace ows::test::sim
