// The integration: everything that a game does with owstream from frame to frame is in this file.
#include "game.hpp"

#include "check.hpp"

#include <cmath>
#include <cstdio>
#include <cstring>

namespace sandbox {

Game::Game(const Settings &settings, Sprites &sprites) : sprites_(sprites) {
    open(settings);

    const void *saved = nullptr;
    uint64_t size = 0;
    if (ows_record_read(world(), "hero", &saved, &size, nullptr) == OWS_OK && size == sizeof hero_)
        std::memcpy(&hero_, saved, sizeof hero_);

    const ows_observer_desc observer = {.struct_size = sizeof observer,
                                        .space = hero_.space,
                                        .position = {hero_.position[0], hero_.position[1], 0},
                                        .radius = window_radius,
                                        .required_radius = required_radius};
    check(ows_observer_add, world_.get(), &observer, &observer_);
    check(ows_origin_follow, world_.get(), observer_, land_layer_, 2.0 * cell_metres);
    check(ows_observer_wait, world_.get(), observer_, 30.0); // The loading screen.
    add_bodies();
}

void Game::open(const Settings &settings) {
    const ows_world_desc desc = {
        .struct_size = sizeof desc,
        .path = settings.world.c_str(),
        .budget_bytes = 4 << 20,
        .on_event = [](void *game, ows_world *world,
                       const ows_event *event) { static_cast<Game *>(game)->handle(world, *event); },
        .user = this,
        .frame_budget_s = INFINITY, // These events are cheap, and a portal needs a whole window of them at once.
        .save = settings.save.c_str(),
        .lookahead_s = settings.read_ahead ? 0.0 : double{OWS_NONE},
    };
    ows_world *opened = nullptr;
    check(ows_world_open, &desc, &opened);
    world_.reset(opened);
    check(ows_layer_find, world(), "land", &land_layer_);

    ows_world_info info = {.struct_size = sizeof info};
    ows_world_get_info(world(), &info, nullptr);
    portals_ = {info.portals, static_cast<size_t>(info.portal_count)};
}

void Game::step(b2Vec2 velocity) {
    if (velocity.x != 0) hero_.looks_left = velocity.x < 0 ? 1 : 0;
    hero_body_->SetLinearVelocity(velocity);
    physics_.Step(static_cast<float>(step_s), 8, 3);

    hero_.position = to_world(hero_body_->GetPosition());
    save_crates();
    move_observer();
    save_hero();
    ++frames_;
    check(ows_world_update, world_.get(), time_s());
    add_bodies();

    ows_observer_info info = {.struct_size = sizeof info};
    ows_observer_get_info(world(), observer_, &info, nullptr);
    if (info.readiness != OWS_READINESS_READY) ++late_frames_;
}

// Runs inside update, wait and close.
void Game::handle(ows_world *world, const ows_event &event) {
    const std::tuple cell = {event.key.space, event.key.x, event.key.y};
    const bool is_land = event.key.layer == land_layer_;
    const auto entities = [&] { return std::span(static_cast<const ows_entity *>(event.data), event.count); };
    switch (event.kind) {
    case OWS_EVENT_ASSET_LOAD: sprites_.load(world, event); break;
    case OWS_EVENT_ASSET_EVICT: sprites_.evict(event); break;
    case OWS_EVENT_LOAD:
        if (is_land) cells_[cell] = {event.key, static_cast<const Land *>(event.data)};
        break;
    case OWS_EVENT_EVICT:
        if (is_land) remove_body(cells_.extract(cell).mapped().body);
        break;
    case OWS_EVENT_ENTITIES_APPEAR:
        for (const ows_entity &entity : entities()) crates_[entity.id] = {entity.cell.space};
        break;
    case OWS_EVENT_ENTITIES_DISAPPEAR:
        for (const ows_entity &entity : entities()) remove_body(crates_.extract(entity.id).mapped().body);
        break;
    case OWS_EVENT_ORIGIN_SHIFT: {
        const auto *shift = static_cast<const double *>(event.data);
        physics_.ShiftOrigin({static_cast<float>(shift[0]), static_cast<float>(shift[1])});
        ++origin_shifts_;
        break;
    }
    case OWS_EVENT_FAIL:
    case OWS_EVENT_SAVED:
        if (event.status != OWS_OK) std::fprintf(stderr, "sandbox: %s\n", event.text);
        break;
    default: break;
    }
}

// The library has read the far side of a portal by the time that the hero reaches it. Stepping through is up to us.
void Game::move_observer() {
    auto &[x, y, z] = hero_.position;
    for (const ows_portal &portal : portals_) {
        if (portal.from_space != hero_.space || std::hypot(portal.from[0] - x, portal.from[1] - y) > 0.5) continue;
        hero_.space = portal.to_space;
        hero_.position = std::to_array(portal.to);
        check(ows_observer_teleport, world_.get(), observer_, hero_.space, x, y, z);

        // The bodies are of the space that we leave, and floats would not survive the origin's jump.
        remove_body(hero_body_);
        for (auto &[key, cell] : cells_) remove_body(cell.body);
        for (auto &[id, crate] : crates_) remove_body(crate.body);
        return;
    }
    check(ows_observer_move, world_.get(), observer_, x, y, z);
}

// The library hands a crate from cell to cell, and commits each frame's changes together, in the background.
void Game::save_crates() {
    for (auto &[id, crate] : crates_) {
        if (crate.body == nullptr) continue;
        // A body still moves in the step that puts it to sleep.
        if (crate.was_awake || crate.body->IsAwake())
            check(ows_entity_move, world_.get(), &id, to_world(crate.body->GetPosition()).data(), 1U);
        crate.was_awake = crate.body->IsAwake();
    }
}

void Game::save_hero() {
    const ows_write write = {.kind = OWS_WRITE_RECORD, .name = "hero", .data = &hero_, .size = sizeof hero_};
    if (hero_body_ == nullptr || hero_body_->IsAwake()) check(ows_world_write, world_.get(), &write, 1U);
}

// Gives a body to all in the hero's space that has none: what has just loaded, or everything after a portal.
void Game::add_bodies() {
    if (hero_body_ == nullptr) hero_body_ = add_hero_body(physics_, to_local(hero_.position));
    for (auto &[key, cell] : cells_) {
        if (cell.body == nullptr && cell.key.space == hero_.space)
            cell.body = add_land_body(physics_, to_local(corner_of(cell.key)), *cell.land);
    }
    for (auto &[id, crate] : crates_) {
        ows_entity entity;
        if (crate.body == nullptr && crate.space == hero_.space &&
            ows_entity_find(world(), id, &entity, nullptr) == OWS_OK)
            crate.body = add_crate_body(physics_, to_local(std::to_array(entity.position)));
    }
}

void Game::remove_body(b2Body *&body) {
    if (body != nullptr) physics_.DestroyBody(body);
    body = nullptr;
}

b2Vec2 Game::to_local(const Position &position) const {
    float local[3];
    ows_origin_to_local(world(), position.data(), local, 1, nullptr);
    return {local[0], local[1]};
}

Position Game::to_world(b2Vec2 local) const {
    Position position;
    ows_origin_to_world(world(), std::array{local.x, local.y, 0.0F}.data(), position.data(), 1, nullptr);
    return position;
}

void Game::close() {
    check(ows_world_close, world_.get(), 30.0);
    std::ignore = world_.release();
}

void Game::Close::operator()(ows_world *world) const {
    if (ows_world_close(world, 30, nullptr) != OWS_OK) ows_world_abandon(world, nullptr, nullptr, nullptr);
}

} // namespace sandbox
