#include "faults/game.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>

namespace ows::faults {
namespace {

ows_status grow(void *, ows_scope *scope, const ows_key *key, std::uint64_t) {
    const Running running(Running::test);
    const ows_key under{key->x, key->y, 0, 0, ground, 0};
    const void *data = nullptr;
    std::uint64_t size = 0;
    if (key->x < 0 || key->x > 5 || key->y != 0 || key->space != 0) return OWS_OK;
    if (const ows_status status = OWS_CALL(ows_scope_read, scope, &under, &data, &size); status != OWS_OK)
        return OWS_CALL(ows_scope_fail, scope, status, "The ground under it could not be read.");
    const std::string bytes = packed_bytes(*key);
    const ows_write write{OWS_WRITE_CHUNK, 0, *key, nullptr, bytes.data(), bytes.size(), nullptr, {}};
    return OWS_CALL(ows_scope_write, scope, &write, 1U);
}

// The polled game continues a save, and the others make theirs.
std::uint64_t run_game(const Plan &plan, Game::Style style) {
    static const State first = read_state("first.save");
    remove_save("game.save");
    remove_save("snapshot.save");
    std::filesystem::copy("first.save", "snapshot.save");
    if (style.polls) std::filesystem::copy("first.save", "game.save");
    State saved = first;
    if (!style.polls) saved.erase("record first");
    Game game(style, std::move(saved));
    arm(plan);
    game.play();
    const std::uint64_t calls = disarm();
    game.check_files(first);
    return calls;
}

} // namespace

bool Game::open() {
    const char *patch = "patch.ows";
    ows_world_desc desc = host_.describe(style_.polls, style_.reads_files);
    desc.path = "world";
    desc.patches = &patch;
    desc.patch_count = 1;
    desc.save = "game.save";
    desc.seed = 7;
    desc.workers = style_.threads ? 2 : OWS_NONE;
    desc.frame_budget_s = INFINITY;
    desc.hysteresis_cells = desc.hysteresis_s = OWS_NONE;
    desc.lookahead_s = 1;
    desc.clock = [](void *) { return 0.0; };
    host_.on_marked = [this] { write_marked(); };
    host_.on_event = [this](const ows_event &event) {
        if (event.kind != OWS_EVENT_LOAD || event.key.layer != sourced || event.key.x != 0) return;
        OWS_CALL(ows_chunk_set_cost, world_, &event.key, 100U, std::uint32_t{OWS_COST_DROP_BYTES});
    };
    // Dropping the bytes would pull them from under the polled events that follow.
    if (style_.polls) host_.on_event = nullptr;
    return OWS_DOES(ows_world_open, &desc, &world_);
}

bool Game::add_layers() {
    auto layer = sized<ows_layer_desc>();
    layer.name = "grown";
    layer.cell_size[0] = layer.cell_size[1] = cell_side;
    auto with_source = layer;
    with_source.name = "sourced";
    with_source.source = Host::answer_source;
    with_source.max_chunk_bytes = 1000;
    const ows_generator_input input{ground, 0, {}};
    auto generator = sized<ows_generator_desc>();
    generator.layer = grown;
    generator.generate = grow;
    generator.inputs = &input;
    generator.input_count = 1;
    generator.flags = OWS_GENERATOR_KEEP;
    const std::array<std::uint32_t, 3> locked{ground, walls, things};
    auto regions = sized<ows_region_setup_desc>();
    regions.layers = locked.data();
    regions.layer_count = 3;
    regions.threads = style_.threads ? 2 : 1;
    std::uint32_t space = 0;
    return OWS_DOES(ows_layer_add, world_, &layer, nullptr) && OWS_DOES(ows_layer_add, world_, &with_source, nullptr) &&
           OWS_DOES(ows_generator_add, world_, &generator) && OWS_DOES(ows_space_add, world_, "attic", &space) &&
           OWS_DOES(ows_region_setup, world_, &regions);
}

bool Game::is_stopped() const {
    auto stats = sized<ows_stats>();
    return ows_world_get_stats(world_, &stats, nullptr) != OWS_OK;
}

void Game::end_frame() {
    if (frames_.back() != state_ && !is_stopped()) frames_.push_back(state_);
}

void Game::update() {
    end_frame();
    OWS_CALL(ows_world_update, world_, time_s_ += has_failed() ? 4 : 0.4);
    if (style_.polls) host_.drain(world_);
    if (!style_.threads) OWS_CALL(ows_world_run_jobs, world_, 0U, nullptr);
}

// A world that has not stopped must come to be ready once nothing fails.
void Game::settle() {
    for (int updates = 0; updates < (style_.threads ? 20000 : 40); ++updates) {
        update();
        auto info = sized<ows_observer_info>();
        auto stats = sized<ows_stats>();
        if (!OWS_DOES(ows_world_get_stats, world_, &stats)) return;
        const bool ready = OWS_DOES(ows_observer_get_info, world_, observer_, &info) && info.missing_cells == 0;
        if (ready && stats.pending_jobs == 0 && stats.loading_chunks == 0) return;
        if (has_failed() && !is_calm() && updates >= 6) return;
        if (style_.threads) usleep(200);
    }
    complain("the world did not come to be ready");
}

bool Game::look_around() {
    auto observer = sized<ows_observer_desc>();
    observer.position[0] = observer.position[1] = cell_side;
    observer.radius = cell_side / 2;
    observer.lod_count = 2;
    observer.name = "an observer with a long name";
    if (!OWS_DOES(ows_observer_add, world_, &observer, &observer_)) return false;
    std::uint64_t handle = 0;
    OWS_CALL(ows_asset_acquire, world_, "bark", &handle);
    OWS_CALL(ows_world_set_recording, world_, "path.txt");
    OWS_CALL(ows_origin_follow, world_, observer_, std::uint32_t{ground}, 0.0);
    settle();
    const ows_key corner{1, 1, 0, 0, ground, 0};
    OWS_CALL(ows_chunk_retain, world_, &corner, &handle);
    auto info = sized<ows_chunk_info>();
    OWS_CALL(ows_chunk_get_info, world_, &corner, &info);
    look_inside(world_, observer_);
    return true;
}

void Game::travel() {
    auto query = sized<ows_query_desc>();
    query.volume = OWS_VOLUME_SPHERE;
    query.radius = 100;
    query.order = OWS_ORDER_NEAR_FIRST;
    std::array<ows_key, 4> keys{};
    std::array<std::uint64_t, 4> ids{};
    std::uint32_t count = 0;
    OWS_CALL(ows_query_chunks, world_, &query, keys.data(), 4U, &count);
    OWS_CALL(ows_query_entities, world_, &query, ids.data(), 4U, &count);
    OWS_CALL(ows_chunk_list_outdated, world_, keys.data(), 4U, &count);
    const std::array<ows_waypoint, 2> route{
        {{{cell_side, cell_side, 0}, 0, 0, 0, {}}, {{40, cell_side, 0}, 0, 0, 0, {}}}};
    OWS_CALL(ows_observer_set_route, world_, observer_, route.data(), 2U);
    // The first of these loads are cancelled.
    OWS_CALL(ows_observer_move, world_, observer_, 3 * cell_side, cell_side, 0.0);
    update();
    OWS_CALL(ows_observer_move, world_, observer_, 5 * cell_side, cell_side, 0.0);
    settle();
    const ows_key last{9, 9, 0, 0, sourced, 0};
    const ows_key first{};
    OWS_CALL(ows_world_invalidate, world_, &first, &last);
    OWS_CALL(ows_observer_teleport, world_, observer_, 0U, cell_side, cell_side, 0.0);
    end_frame();
    OWS_CALL(ows_observer_wait, world_, observer_, 0.0);
    settle();
}

void Game::flush() {
    end_frame();
    if (OWS_DOES(ows_world_flush, world_, 30.0, nullptr)) frames_ = {state_};
}

void Game::snapshot() {
    end_frame();
    snapshots_ = {state_};
    has_snapshot_ = OWS_DOES(ows_world_snapshot, world_, "snapshot.save", 30.0, nullptr);
}

void Game::close() {
    end_frame();
    for (int tries = 0, polls = 0; tries < 2 && polls < 100;) {
        const bool was_calm = is_calm();
        const ows_status status = OWS_CALL(ows_world_close, world_, 30.0);
        if (status == OWS_OK) {
            frames_ = {state_};
            owes_no_events_ = false;
            return;
        }
        if (status == OWS_POLL_FIRST) {
            host_.drain(world_);
            ++polls;
            continue;
        }
        ++tries;
        // Only a stopped world may refuse now, and it has then delivered its evicts.
        if (was_calm && !is_stopped()) complain("the world does not close");
        owes_no_events_ = !was_calm;
        let_up();
    }
    abandon(world_);
}

void Game::play() {
    if (!open()) return;
    if (add_layers() && look_around()) {
        edit(0);
        flush();
        travel();
        edit(1);
        snapshot();
        let_up();
        settle();
        edit(2);
    }
    if (is_stopped() && plan().kind != Kind::heap) complain("the world has stopped, though the heap never failed");
    close();
}

void Game::check_files(const State &old_snapshot) const {
    host_.check_balance(owes_no_events_);
    if (std::ranges::count(frames_, read_state("game.save")) == 0)
        complain("the save is not as of a whole frame since the last flush");
    if (!has_snapshot_ && files_at("snapshot.save") == files_at("first.save")) return;
    const State snapshot = read_state("snapshot.save");
    if (std::ranges::count(snapshots_, snapshot) == 0 && (has_snapshot_ || snapshot != old_snapshot))
        complain("the snapshot is neither the old one nor the new one");
}

void write_first_save() {
    auto desc = sized<ows_world_desc>();
    desc.path = "world";
    desc.save = "first.save";
    ows_world *world = nullptr;
    // A chunk as the packs have it, saved without the patch, so that opening with the patch must check its base.
    const std::string bytes = packed_bytes({});
    const std::array<ows_write, 2> writes{{{OWS_WRITE_RECORD, 0, {}, "first", "1", 1, nullptr, {}},
                                           {OWS_WRITE_CHUNK, 0, {}, nullptr, bytes.data(), bytes.size(), nullptr, {}}}};
    OWS_CALL(ows_world_open, &desc, &world);
    OWS_CALL(ows_world_write, world, writes.data(), 2U);
    OWS_CALL(ows_world_close, world, 30.0);
    play_polled({});
    std::filesystem::copy("game.save", "played.save");
}

std::uint64_t play_called_back(const Plan &plan) { return run_game(plan, {}); }
std::uint64_t play_polled(const Plan &plan) { return run_game(plan, {.polls = true, .reads_files = true}); }
std::uint64_t play_on_threads(const Plan &plan) { return run_game(plan, {.threads = true}); }

} // namespace ows::faults
