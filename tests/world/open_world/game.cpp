#include "world/open_world/game.hpp"

#include <owstream/streaming.h>

#include <numbers>
#include <span>

namespace ows::test::open_world {
namespace {

constexpr double frame_s = 1.0 / 60;
constexpr std::uint64_t upload_bytes = 1 << 20;

constexpr int other_count = 30;
// All within these distances must be on screen. The windows reach further.
constexpr double terrain_sight = 2400, proxy_sight = 1600, object_sight = 200;

// The first is too small for the windows and all the optional assets together.
std::array<std::uint64_t, 2> pool_budgets(const Land &land) {
    return {static_cast<std::uint64_t>(64 + (land.side_m / 56)) << 20, 10 << 20};
}

Id proxy_over(const Object &object) {
    return {static_cast<int>(object.x / proxy_side), 0, static_cast<int>(object.z / proxy_side), proxies};
}

// Each strolls or drives round a place of its own.
Point place_of_other(int other, double side, double time_s) {
    const double angle = other + (time_s * (other % 3 == 0 ? 20 : 2) / 200);
    const auto centre = [&](double share) { return 300 + ((side - 600) * (share - std::floor(share))); };
    return {centre(other * std::numbers::phi) + (200 * std::cos(angle)), 0,
            centre(other * 1.0 / other_count) + (200 * std::sin(angle))};
}

} // namespace

Game::Game(const Land &land, const std::string &save, const Point &start, std::uint64_t budget_bytes,
           const std::string &recording)
    : land_(land), device_(tools::make_device(tools::parse_device("hdd"))), at_(start), is_active_(land.all.size()) {
    for (std::size_t i = 0; i < land.all.size(); ++i) {
        if (land.all[i].is_large()) large_.push_back(i);
        if (!land.all[i].is_large()) ++small_[proxy_over(land.all[i])][0];
    }
    auto desc = sized<ows_world_desc>();
    desc.path = land.path.c_str();
    desc.save = save.c_str();
    desc.budget_bytes = budget_bytes;
    desc.user = this;
    desc.on_event = [](void *user, ows_world *, const ows_event *event) {
        static_cast<Game *>(user)->on_event(*event);
    };
    device_->attach(desc, [](void *user) { return static_cast<Game *>(user)->device_->now_s(); });
    REQUIRE(ows_world_open(&desc, &world_, nullptr) == OWS_OK);
    if (!recording.empty()) REQUIRE(ows_world_set_recording(world_, recording.c_str(), nullptr) == OWS_OK);
    REQUIRE(ows_pool_set(world_, "video", pool_budgets(land)[0], pools_.data(), nullptr) == OWS_OK);
    REQUIRE(ows_pool_set(world_, "physics", pool_budgets(land)[1], &pools_[1], nullptr) == OWS_OK);

    auto rules = sized<ows_layer_rules>();
    rules.flags = OWS_RULES_UPLOADS;
    REQUIRE(ows_layer_set_rules(world_, terrain, &rules, nullptr) == OWS_OK);
    REQUIRE(ows_layer_set_rules(world_, OWS_ASSET_LAYER, &rules, nullptr) == OWS_OK);
    const std::uint32_t fine = objects;
    rules.stands_for = &fine;
    rules.stands_for_count = 1;
    REQUIRE(ows_layer_set_rules(world_, proxies, &rules, nullptr) == OWS_OK);
    add_observers();
    for (std::uint32_t i = 0; i < 200; ++i) {
        std::uint64_t handle = 0;
        const std::string name = Land::asset_name(i * land.asset_count / 200);
        REQUIRE(ows_asset_request(world_, name.c_str(), static_cast<int>(i) - 100, &handle, nullptr) == OWS_OK);
    }
}

Game::~Game() {
    device_->drain();
    CHECK(ows_world_close(world_, 30, nullptr) == OWS_OK);
}

void Game::add_observers() {
    const std::array<ows_layer_radius, 4> layers{{{terrain, 0, 400, 200, terrain_levels, 0, {}},
                                                  {collision, 0, 128, 64, 0, 10, {}},
                                                  {objects, 0, 350, object_sight, 0, 0, {}},
                                                  {proxies, 0, 2000, 400, 0, 0, {}}}};
    auto desc = sized<ows_observer_desc>();
    std::ranges::copy(at_, desc.position);
    desc.layers = layers.data();
    desc.layer_count = layers.size();
    desc.flags = OWS_OBSERVER_LISTED_ONLY;
    REQUIRE(ows_observer_add(world_, &desc, &camera_, nullptr) == OWS_OK);
    const ows_layer_radius near{collision, 0, 48, 0, 0, 0, {}};
    desc.layers = &near;
    desc.layer_count = 1;
    for (int other = 0; other < other_count; ++other) {
        std::ranges::copy(place_of_other(other, land_.side_m, 0), desc.position);
        REQUIRE(ows_observer_add(world_, &desc, &others_.emplace_back(), nullptr) == OWS_OK);
    }
}

void Game::on_entities(const ows_event &event) {
    const bool appears = event.kind == OWS_EVENT_ENTITIES_APPEAR;
    for (const ows_entity &entity : std::span(static_cast<const ows_entity *>(event.data), event.count)) {
        const Object &object = land_.all.at(entity.id - 1);
        is_active_[entity.id - 1] = appears;
        if (!object.is_large()) small_[proxy_over(object)][1] += appears ? 1 : -1;
        if (uploads_.contains({static_cast<int>(object.asset), 0, 0, OWS_ASSET_LAYER}))
            FAIL("an object came before its mesh");
    }
}

void Game::on_event(const ows_event &event) {
    events.push_back(event);
    const Id id = Id::of(event.key);
    const std::uint64_t cost = event.size * (id.layer == OWS_ASSET_LAYER ? 1 : id.layer == objects ? 0 : 2);
    std::uint64_t &used_bytes = used_bytes_[id.layer == collision ? 1 : 0];
    switch (event.kind) {
    case OWS_EVENT_LOAD:
    case OWS_EVENT_ASSET_LOAD:
        used_bytes += cost;
        if (id.layer != collision && id.layer != objects) uploads_[id] = cost;
        break;
    case OWS_EVENT_EVICT:
    case OWS_EVENT_ASSET_EVICT:
        used_bytes -= std::min(used_bytes, cost);
        uploads_.erase(id);
        break;
    case OWS_EVENT_SHOW:
        if (uploads_.contains(id)) FAIL("a chunk was shown before its upload");
        shown_.insert(id);
        break;
    case OWS_EVENT_HIDE: shown_.erase(id); break;
    case OWS_EVENT_ENTITIES_APPEAR:
    case OWS_EVENT_ENTITIES_DISAPPEAR: on_entities(event); break;
    default: break;
    }
}

void Game::upload() {
    std::vector<std::pair<std::uint64_t, Id>> order;
    for (const auto &[id, left] : uploads_) {
        auto info = sized<ows_chunk_info>();
        const ows_key key = id.key();
        if (ows_chunk_get_info(world_, &key, &info, nullptr) == OWS_OK) order.emplace_back(info.urgency, id);
    }
    std::ranges::sort(order);
    std::uint64_t room = upload_bytes;
    for (const auto &[urgency, id] : order) {
        std::uint64_t &left = uploads_[id];
        const std::uint64_t sent = std::min(room, left);
        room -= sent;
        left -= sent;
        if (left > 0) break;
        uploads_.erase(id);
        const ows_key key = id.key();
        REQUIRE(ows_chunk_set_usable(world_, &key, nullptr) == OWS_OK);
    }
}

void Game::frame(const Point &camera) {
    at_ = camera;
    time_s_ += frame_s;
    device_->run_until(world_, time_s_);
    upload();
    bool has_moved = ows_observer_move(world_, camera_, at_[0], at_[1], at_[2], nullptr) == OWS_OK;
    for (int other = 0; other < other_count; ++other) {
        const auto [x, y, z] = place_of_other(other, land_.side_m, time_s_ - loading_s_);
        has_moved = has_moved && ows_observer_move(world_, others_[other], x, y, z, nullptr) == OWS_OK;
    }
    REQUIRE(has_moved);
    REQUIRE(ows_world_update(world_, time_s_, nullptr) == OWS_OK);
}

void Game::load() {
    for (int ready = 0; ready < 120 && time_s_ < 30; ready += is_late() ? 0 : 1) {
        loading_s_ = time_s_ + frame_s;
        frame(at_);
    }
}

void Game::settle() {
    const auto is_of_camera = [](const ows_event &event) {
        return event.key.layer != collision && event.kind != OWS_EVENT_LATE_WARNING;
    };
    for (int quiet = 0; quiet < 180; ++quiet) {
        const auto before = static_cast<std::ptrdiff_t>(events.size());
        frame(at_);
        if (!uploads_.empty() || is_late() || std::any_of(events.begin() + before, events.end(), is_of_camera))
            quiet = 0;
        REQUIRE(time_s_ < 600);
    }
}

bool Game::is_late() const {
    const auto is_ready = [this](ows_observer observer) {
        auto info = sized<ows_observer_info>();
        return ows_observer_get_info(world_, observer, &info, nullptr) == OWS_OK &&
               info.readiness == OWS_READINESS_READY;
    };
    return !is_ready(camera_) || !std::ranges::all_of(others_, is_ready);
}

int Game::count_terrain_holes() const {
    int holes = 0;
    const auto cells = static_cast<int>(land_.side_m / terrain_side);
    std::vector<int> covers(static_cast<std::size_t>(cells) * cells);
    for (const Id &id : shown_) {
        for (int z = id.z << id.lod; id.layer == terrain && z < std::min((id.z + 1) << id.lod, cells); ++z) {
            for (int x = id.x << id.lod; x < std::min((id.x + 1) << id.lod, cells); ++x) ++covers[(z * cells) + x];
        }
    }
    for (int z = 0; z < cells; ++z) {
        for (int x = 0; x < cells; ++x) {
            const double distance =
                std::hypot(((x + 0.5) * terrain_side) - at_[0], ((z + 0.5) * terrain_side) - at_[2]);
            holes += covers[(z * cells) + x] > 1 || (covers[(z * cells) + x] == 0 && distance <= terrain_sight) ? 1 : 0;
        }
    }
    return holes;
}

int Game::count_object_holes() const {
    int holes = 0;
    for (const auto &[proxy, counts] : small_) {
        const auto [all, active] = counts;
        const double distance =
            std::hypot(((proxy.x + 0.5) * proxy_side) - at_[0], ((proxy.z + 0.5) * proxy_side) - at_[2]);
        const bool has_one_side = shown_.contains(proxy) ? active == 0 && distance > object_sight : active == all;
        holes += distance <= proxy_sight && !has_one_side ? 1 : 0;
    }
    for (const std::size_t i : large_) {
        const Object &object = land_.all[i];
        const double gap =
            std::hypot(std::max(0.0, std::abs(object.x - at_[0]) - object.half_length), object.z - at_[2]);
        holes += gap <= object_sight + object.distance && !is_active_[i] ? 1 : 0;
    }
    return holes;
}

int Game::count_holes() const { return count_terrain_holes() + count_object_holes(); }

bool Game::keeps_pools() const {
    for (std::size_t pool = 0; pool < pools_.size(); ++pool) {
        auto info = sized<ows_pool_info>();
        if (ows_pool_get_info(world_, pools_[pool], &info, nullptr) != OWS_OK) return false;
        if (used_bytes_[pool] > info.used_bytes || info.used_bytes > pool_budgets(land_)[pool]) return false;
    }
    return true;
}

std::uint64_t Game::pool_peak_bytes(std::uint32_t pool) const {
    auto info = sized<ows_pool_info>();
    REQUIRE(ows_pool_get_info(world_, pools_[pool], &info, nullptr) == OWS_OK);
    return info.peak_bytes;
}

} // namespace ows::test::open_world
