#include "replay/stage.hpp"

namespace ows::tools {

Stage::Stage(const World &catalogue, Presence &presence, const Script &script, const ReplayOptions &options,
             ReplayResult &result)
    : presence_(presence), script_(script), options_(options), result_(result), device_(make_device(options.device)),
      reactions_(script, options, *device_), stand_ins_(script, options, *device_),
      world_(options.files, world_desc()) {
    stand_ins_.add_layers(world_.get(), catalogue);
    for (const ows_space_info &space : catalogue.spaces()) world_.add_space(space.name);
    world_.describe();
    at_place(script.set_up_by, [&] { reactions_.attach(world_.get(), add_pools()); });
    for (const auto &[name, bytes] : options.pool_bytes) set_pool(name, bytes);
    at_place(script.set_up_by, [&] { set_rules(); });
    set_states(catalogue);
}

std::vector<uint32_t> Stage::add_pools() {
    std::vector<uint32_t> pools;
    const std::vector<std::string> packed = world_.pool_names();
    for (const std::string &name : script_.pools) {
        const auto known = std::ranges::find(packed, name);
        pools.push_back(known != packed.end() ? static_cast<uint32_t>(known - packed.begin())
                                              : set_pool(name, endless_bytes));
    }
    return pools;
}

Stage::~Stage() {
    closing_ = true;
    device_->drain();
}

ows_world_desc Stage::world_desc() {
    ows_world_desc desc = script_.world.desc;
    desc.budget_bytes = options_.budget_bytes.value_or(0);
    for (auto step = script_.steps.begin(); desc.budget_bytes == 0 && step != script_.steps.end(); ++step)
        if (const auto *first = std::get_if<step::Budget>(&step->action)) desc.budget_bytes = first->bytes;
    if (desc.budget_bytes != 0 && desc.write_headroom_bytes >= desc.budget_bytes) desc.write_headroom_bytes = 0;
    if (options_.lifts_total_limit) desc.total_limit_bytes = 0;
    if (options_.prefetch) desc.lookahead_s = *options_.prefetch ? std::max(desc.lookahead_s, 0.0) : double{OWS_NONE};
    if (!options_.save.empty()) desc.save = options_.save.c_str();
    desc.user = this;
    if (!script_.world.polls) {
        desc.on_event = [](void *user, ows_world *, const ows_event *event) {
            static_cast<Stage *>(user)->on_event(*event);
        };
    }
    if (script_.world.prepares) {
        desc.prepare = [](void *user, const ows_key *key, const void *, uint64_t) -> void * {
            static_cast<Stage *>(user)->stand_ins_.prepare(key->layer);
            return nullptr;
        };
    }
    device_->attach(desc, [](void *user) { return static_cast<Stage *>(user)->device_->now_s(); });
    return desc;
}

void Stage::set_rules() {
    const auto give = [&](uint32_t layer, bool uploads, std::span<const uint32_t> stands_for) {
        auto rules = sized<ows_layer_rules>();
        rules.flags = uploads ? uint32_t{OWS_RULES_UPLOADS} : 0;
        rules.stands_for = stands_for.data();
        rules.stands_for_count = stands_for.size();
        if (uploads || !stands_for.empty()) check(ows_layer_set_rules(world_.get(), layer, &rules, &error_), error_);
    };
    for (uint32_t layer = 0; layer < script_.layers.size(); ++layer) {
        std::vector<uint32_t> finer;
        for (uint32_t fine = 0; fine < script_.layers.size(); ++fine)
            if (script_.layers[fine].proxy == layer) finer.push_back(fine);
        give(layer, script_.layers[layer].uploads, finer);
    }
    give(OWS_ASSET_LAYER, script_.world.asset_uploads, {});
}

void Stage::set_states(const World &catalogue) {
    step::Switch first;
    for (uint32_t layer = 0; layer < script_.layers.size(); ++layer) {
        const std::optional<uint32_t> &state = script_.layers[layer].state;
        if (state && *state != catalogue.layers()[layer].state) first.states.push_back({layer, *state});
    }
    if (!first.states.empty()) play(first);
}

uint32_t Stage::set_pool(const std::string &name, uint64_t bytes) {
    uint32_t pool = 0;
    check(ows_pool_set(world_.get(), name.c_str(), bytes, &pool, &error_), error_);
    return pool;
}

void Stage::play(const step::Budget &step) {
    if (!options_.budget_bytes) check(ows_world_set_budget(world_.get(), step.bytes, &error_), error_);
}

void Stage::play(const step::Pool &step) {
    if (step.bytes > 0 && !options_.pool_bytes.contains(step.name)) set_pool(step.name, step.bytes);
}

void Stage::play(const step::Portal &step) {
    check(ows_portal_add(world_.get(), &step.portal, &handles_[step.handle], &error_), error_);
}

// A later build of the packs may lack the asset.
void Stage::play(const step::Request &step) {
    uint64_t &handle = handles_[step.handle];
    const char *name = step.asset.c_str();
    const ows_status status = step.priority ? ows_asset_request(world_.get(), name, *step.priority, &handle, &error_)
                                            : ows_asset_acquire(world_.get(), name, &handle, &error_);
    if (status != OWS_ERROR_ABSENT) check(status, error_);
}

void Stage::play(const step::Release &step) {
    if (const auto held = handles_.extract(step.handle); held && held.mapped() != 0)
        check(ows_handle_release(world_.get(), held.mapped(), &error_), error_);
}

void Stage::play(const step::Switch &step) {
    std::vector<ows_layer_state> states = step.states;
    for (const auto &[layer, state] : step.states)
        if (const std::optional<uint8_t> &shadow = script_.layers[layer].shadow) states.push_back({*shadow, state});
    const ows_status status =
        ows_layer_switch(world_.get(), states.data(), static_cast<uint32_t>(states.size()), nullptr, &error_);
    if (status != OWS_STARTED) check(status, error_);
}

// A chunk that this replay has been given is one that the game would have kept as well.
void Stage::play(const step::Outdated &step) {
    auto info = sized<ows_chunk_info>();
    if (ows_chunk_get_info(world_.get(), &step.key, &info, nullptr) != OWS_OK) return;
    if (info.size == 0 && script_.habits.has_stays(step.key)) populate(step.key);
    constexpr std::array undelivered{OWS_CHUNK_LOADING, OWS_CHUNK_CACHED, OWS_CHUNK_UNDELIVERED,
                                     OWS_CHUNK_NEEDS_ASSETS};
    if (std::ranges::count(undelivered, info.state) > 0) play(step::Invalidate{step.key, step.key});
}

// The game's entities have wandered into an empty cell, which is loaded from then on. One stands in for them.
void Stage::populate(const ows_key &cell) {
    const bool is_of_entities = cell.layer != OWS_ASSET_LAYER && cell.lod == 0 && world_.holds_entities(cell.layer);
    if (!is_of_entities || !options_.save.empty() || presence_.has(cell) || !populated_.insert(cell).second) return;
    const std::array along{cell.x, cell.y, cell.z};
    ows_entity entity{};
    entity.cell = cell;
    for (size_t axis = 0; axis < 3; ++axis)
        entity.position[axis] = (along[axis] + 0.5) * world_.layers()[cell.layer].cell_size[axis];
    uint64_t id = 0;
    ows_entity_spawn(world_.get(), &entity, 1, &id, nullptr);
}

void Stage::play(const step::Invalidate &step) {
    check(ows_world_invalidate(world_.get(), &step.min, &step.max, &error_), error_);
}

// The first write is what sets the room aside.
void Stage::play(const step::Writes &) {
    const ows_write write{OWS_WRITE_DELETE_RECORD, 0, {}, "owstream replay", nullptr, 0, nullptr, {}};
    if (options_.save.empty()) ows_world_write(world_.get(), &write, 1, nullptr);
}

void Stage::on_event(const ows_event &event) {
    if (closing_) return;
    events_.push_back(event);
    reactions_.on_event(event);
    if (event.kind == OWS_EVENT_FAIL && result_.first_failure.empty()) result_.first_failure = event.text;
    if (event.kind == OWS_EVENT_SAVED && event.status != OWS_OK) note_save_failure(event.text);
}

void Stage::note_save_failure(const char *text) {
    if (result_.save_failures++ == 0) result_.first_save_failure = text;
}

void Stage::poll() {
    std::array<ows_event, 256> batch{};
    for (uint32_t count = 1; count > 0;) {
        check(ows_world_poll(world_.get(), batch.data(), batch.size(), &count, &error_), error_);
        for (const ows_event &event : std::span(batch).first(count)) on_event(event);
    }
}

std::chrono::nanoseconds Stage::update(double time_s) {
    reactions_.catch_up();
    const auto start = std::chrono::steady_clock::now();
    check(ows_world_update(world_.get(), time_s, &error_), error_);
    if (script_.world.polls) poll();
    return std::chrono::steady_clock::now() - start;
}

void Stage::flush() {
    device_->drain();
    if (ows_world_flush(world_.get(), 30, nullptr, &error_) != OWS_OK) note_save_failure(error_.message);
}

} // namespace ows::tools
