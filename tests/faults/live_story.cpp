// A game with uploads and a pool, which switches a layer, mounts a patch and quick-loads.

#include "faults/host.hpp"

#include <owstream/streaming.h>

#include <cmath>
#include <utility>
#include <vector>

namespace ows::faults {
namespace {

constexpr ows_key patched_cell{1, 0, 0, 0, ground, 0}, written_cell{0, 1, 0, 0, ground, 0};

class LiveGame {
public:
    // False if the world was abandoned.
    bool play() {
        host_.written = {"mounted", "written"};
        host_.on_event = [this](const ows_event &event) { hear(event); };
        ows_world_desc desc = host_.describe(false, false);
        desc.path = "world";
        desc.save = "game.save";
        desc.workers = OWS_NONE;
        desc.frame_budget_s = INFINITY;
        desc.clock = [](void *) { return 0.0; };
        if (!OWS_DOES(ows_world_open, &desc, &world_)) return true;
        if (set_up()) change();
        let_up();
        for (int tries = 0; tries < 2; ++tries) {
            if (OWS_DOES(ows_world_close, world_, 30.0)) return true;
        }
        abandon(world_);
        return false;
    }

    Host &host() { return host_; }
    bool has_edited = false, has_restored = false;

private:
    bool set_up() {
        auto rules = sized<ows_layer_rules>();
        rules.flags = OWS_RULES_UPLOADS;
        auto observer = sized<ows_observer_desc>();
        observer.position[0] = observer.position[1] = cell_side;
        observer.radius = cell_side / 2;
        std::uint64_t handle = 0;
        return OWS_DOES(ows_pool_set, world_, "video", 1000U, nullptr) &&
               OWS_DOES(ows_layer_set_rules, world_, std::uint32_t{ground}, &rules) &&
               OWS_DOES(ows_observer_add, world_, &observer, &observer_) &&
               OWS_DOES(ows_asset_request, world_, "bark", 1, &handle);
    }

    void hear(const ows_event &event) {
        if (event.kind == OWS_EVENT_LOAD && event.key.layer == ground) uploads_.push_back(event.key);
        if (event.kind == OWS_EVENT_CHANGE && event.key.x == patched_cell.x) has_patched_chunk_ = true;
        if (event.kind < OWS_EVENT_MOUNTED || event.kind > OWS_EVENT_SWITCHED) return;
        if (std::exchange(ticket_, 0) != event.handle) complain("a change ended that was not under way");
        outcome_ = event.status;
    }

    bool update() {
        for (const ows_key &key : std::exchange(uploads_, {})) {
            OWS_CALL(ows_chunk_set_pool_cost, world_, &key, 0U, 10U);
            OWS_CALL(ows_chunk_set_usable, world_, &key);
        }
        return OWS_DOES(ows_world_update, world_, time_s_ += has_failed() ? 4 : 0.1) &&
               OWS_DOES(ows_world_run_jobs, world_, 0U, nullptr);
    }

    // True if the change has taken effect. It must end, unless things go on failing or the world stops.
    bool await(ows_status status) {
        for (int updates = 0; status == OWS_STARTED && ticket_ != 0 && update(); ++updates) {
            if (updates == 20) let_up();
            if (updates < 60) continue;
            if (is_calm()) complain("a change never ends");
            break;
        }
        return status == OWS_STARTED && ticket_ == 0 && outcome_ == OWS_OK;
    }

    void change() {
        for (int updates = 0; updates < 10; ++updates) update();
        look_inside(world_, observer_);
        auto pool = sized<ows_pool_info>();
        OWS_CALL(ows_pool_get_info, world_, 0U, &pool);
        const ows_write write{OWS_WRITE_CHUNK, 0, written_cell, nullptr, "written", 7, nullptr, {}};
        has_edited = OWS_DOES(ows_world_write, world_, &write, 1U);
        ows_entity_write data{OWS_ENTITY_PUT_DATA, 0, {}};
        data.entity.id = 2;
        data.entity.data = "open";
        data.entity.size = 4;
        if (host_.has("entity 2")) OWS_CALL(ows_entity_apply, world_, &data, 1U);

        const ows_layer_state off{walls, OWS_LAYER_OFF};
        await(OWS_CALL(ows_layer_switch, world_, &off, 1U, &ticket_));
        if (ticket_ != 0) return;
        const bool has_mounted = await(OWS_CALL(ows_world_mount, world_, "live.ows", &ticket_));
        if (ticket_ != 0) return;
        if (has_mounted ? !has_patched_chunk_ && !has_failed() : has_patched_chunk_ && outcome_ != OWS_OK)
            complain("a mount's event does not tell whether it took effect");
        has_restored = await(OWS_CALL(ows_world_restore, world_, "first.save", &ticket_));
        if (!has_failed() && !(has_mounted && has_restored)) complain("a change failed with no fault");
    }

    Host host_;
    ows_world *world_ = nullptr;
    ows_observer observer_ = 0;
    double time_s_ = 0;
    std::vector<ows_key> uploads_;
    std::uint64_t ticket_ = 0;
    ows_status outcome_ = OWS_OK;
    bool has_patched_chunk_ = false;
};

} // namespace

void write_live_patch() {
    auto desc = sized<ows_pack_desc>();
    desc.path = "live.ows";
    auto layer = sized<ows_pack_layer_desc>();
    layer.name = "ground";
    layer.cell_size[0] = layer.cell_size[1] = cell_side;
    const ows_pool_cost cost{"video", 10};
    auto chunk = sized<ows_pack_chunk_desc>();
    chunk.key = patched_cell;
    chunk.data = "mounted";
    chunk.size = 7;
    chunk.costs = &cost;
    chunk.cost_count = 1;
    ows_pack *pack = nullptr;
    OWS_CALL(ows_pack_create, &desc, &pack);
    OWS_CALL(ows_pack_add_layer, pack, &layer, nullptr);
    OWS_CALL(ows_pack_add_chunk, pack, &chunk);
    OWS_CALL(ows_pack_finish, pack);
}

std::uint64_t change_live(const Plan &plan) {
    static const State first = read_state("first.save");
    static const State source = files_at("first.save");
    remove_save("game.save");
    LiveGame game;
    arm(plan);
    const bool has_closed = game.play();
    const std::uint64_t calls = disarm();
    game.host().check_balance(!has_closed);
    if (files_at("first.save") != source) complain("the snapshot was changed");
    const State saved = read_state("game.save");
    // Only the snapshot has this record.
    if (saved.contains("record first") ? saved != first : has_closed && game.has_restored)
        complain("the save has a part of the restore, or has lost it");
    if (has_closed && game.has_edited && saved != first && saved.at(text_of(written_cell)) != "written")
        complain("a restore that failed has lost an edit");
    return calls;
}

} // namespace ows::faults
