#include "cluster/server.hpp"

#include <span>

namespace ows::test {

Server::Server(const std::string &pack, const std::string &save, int number, std::uint64_t seed, Ledger &ledger,
               const double &clock_s)
    : number_(number), ledger_(ledger), clock_s_(clock_s), random_(seed), polls_(roll(2) == 0) {
    const std::string name = "server " + std::to_string(number);
    auto desc = sized<ows_world_desc>();
    desc.path = pack.c_str();
    desc.save = save.c_str();
    desc.zone_size[0] = desc.zone_size[1] = 10 * zone_cells;
    desc.server_name = name.c_str();
    desc.lease_s = 3600;
    desc.workers = OWS_NONE;
    desc.frame_budget_s = INFINITY;
    desc.commit_interval_s = roll(2) == 0 ? double{OWS_NONE} : 0.2;
    desc.hysteresis_s = roll(2) == 0 ? double{OWS_NONE} : 0.3;
    desc.user = this;
    desc.clock = [](void *user) { return static_cast<Server *>(user)->clock_s_; };
    if (!polls_)
        desc.on_event = [](void *user, ows_world *, const ows_event *event) {
            static_cast<Server *>(user)->on_event(*event);
        };
    ok(ows_world_open(&desc, &world_, &error_));
    const ows_entity_layer_desc seldom{sizeof seldom, 0, "things", {10, 10, 0}, 0.5, 0, 0};
    if (roll(2) == 0) ok(ows_entity_layer_add(world_, &seldom, nullptr, &error_));

    auto view = sized<ows_observer_desc>();
    std::ranges::copy(position_ = near({30, 30, 0}, 30), view.position);
    view.radius = radius;
    view.required_radius = required_radius;
    ok(ows_observer_add(world_, &view, &observer_, &error_));
}

Server::~Server() {
    if (world_ != nullptr) CHECK(ows_world_abandon(world_, nullptr, nullptr, nullptr) == OWS_OK);
}

// ---- Frames and events.

void Server::update() {
    ok(ows_world_update(world_, clock_s_, &error_));
    std::uint32_t count = polls_ ? 1 : 0;
    for (ows_event event{}; count > 0;) {
        ok(ows_world_poll(world_, &event, 1, &count, &error_));
        if (count > 0) on_event(event);
    }
    given_away_.clear();
}

bool Server::flush() {
    const bool has_saved = ows_world_flush(world_, 30, nullptr, &error_) == OWS_OK;
    if (has_saved && !is_fenced_) ledger_.note_flush(number_);
    return has_saved;
}

bool Server::close() {
    ows_status status = OWS_POLL_FIRST;
    while ((status = ows_world_close(world_, 30, &error_)) == OWS_POLL_FIRST) update();
    if (status != OWS_OK) return false;
    world_ = nullptr;
    CHECK(things_.empty());
    if (!is_fenced_) ledger_.note_flush(number_);
    return true;
}

void Server::note_fenced() {
    if (!std::exchange(is_fenced_, true)) ledger_.note_death(number_);
}

void Server::on_entity(std::uint32_t kind, const Thing &thing) {
    CAPTURE(thing);
    const bool is_foreign = (thing.flags & OWS_ENTITY_FOREIGN) != 0;
    REQUIRE(things_.contains(thing.id) == (kind != OWS_EVENT_ENTITIES_APPEAR));
    if (kind == OWS_EVENT_ENTITIES_DISAPPEAR) {
        things_.erase(thing.id);
        return;
    }
    if (kind != OWS_EVENT_ENTITIES_APPEAR) REQUIRE((is_foreign && things_[thing.id].flags == thing.flags));
    things_[thing.id] = thing;
    if (!is_foreign && !is_fenced_ && thing.type != "weed")
        ledger_.note_read(entity_name(thing.id), Holding::of(thing.bytes).version, number_);
}

void Server::on_event(const ows_event &event) {
    CAPTURE(event.kind);
    const Id key = Id::of(event.key);
    const std::string lease = *event.text != '\0' ? event.text : key.text();
    if (event.kind == OWS_EVENT_LEASE_BEGIN) REQUIRE(leases_.insert(lease).second);
    if (event.kind == OWS_EVENT_LEASE_END) REQUIRE(leases_.erase(lease) == 1);
    if (event.kind == OWS_EVENT_LEASES_LOST) {
        REQUIRE_MESSAGE(is_fenced_, std::string(event.text));
        knows_it_is_lost_ = true;
        leases_.clear();
    }
    REQUIRE_MESSAGE(event.status != OWS_ERROR_CORRUPT, std::string(event.text));
    if ((event.kind == OWS_EVENT_LOAD || event.kind == OWS_EVENT_CHANGE) && key.layer == 0)
        chests_[key].assign(static_cast<const char *>(event.data), event.size);
    if (event.kind == OWS_EVENT_EVICT) chests_.erase(key);
    if (event.kind < OWS_EVENT_ENTITIES_APPEAR || event.kind > OWS_EVENT_ENTITIES_EDIT) return;
    for (const ows_entity &entity : std::span(static_cast<const ows_entity *>(event.data), event.count))
        on_entity(event.kind, Thing::of(entity));
}

// ---- Where it is, and what it wants.

Point Server::near(const Point &position, double reach) {
    Point point{};
    for (std::size_t axis = 0; axis < 2; ++axis)
        point[axis] =
            std::clamp(position[axis] + (reach * ((roll(2001) / 1000.0) - 1)), 0.5, (10.0 * land_cells) - 0.5);
    return point;
}

void Server::wander() {
    position_ = near(position_, roll(4) == 0 ? 60 : 8);
    ok(ows_observer_move(world_, observer_, position_[0], position_[1], 0, &error_));
}

void Server::change_wish() {
    const ows_key zone = zone_of(cell_at(near(position_, 25))).key();
    const auto purse = static_cast<int>(roll(purse_count));
    const bool is_zone = roll(2) == 0;
    const std::uint32_t wish = roll(3);
    const ows_status status =
        ows_lease_set(world_, is_zone ? &zone : nullptr, is_zone ? nullptr : purse_name(purse).c_str(), wish, &error_);
    if (!is_fenced_) ok(status);
    if (!is_zone)
        wish == OWS_WISH_AUTO ? static_cast<void>(followed_purses_.erase(purse))
                              : static_cast<void>(followed_purses_.insert(purse));
}

std::optional<Holding> Server::followed_purse(int number) const {
    const void *data = nullptr;
    std::uint64_t size = 0;
    if (!followed_purses_.contains(number)) return std::nullopt;
    if (ows_record_read(world_, purse_name(number).c_str(), &data, &size, nullptr) != OWS_OK) return Holding{};
    return Holding::of({static_cast<const char *>(data), static_cast<std::size_t>(size)});
}

// ---- Play.

std::vector<std::uint64_t> Server::own_things() const {
    std::vector<std::uint64_t> ids;
    for (const auto &[id, thing] : things_) {
        if ((thing.flags & OWS_ENTITY_FOREIGN) == 0 && !given_away_.contains(id)) ids.push_back(id);
    }
    return ids;
}

Thing *Server::any_thing(bool is_foreign) {
    std::vector<Thing *> fitting;
    for (auto &[id, thing] : things_) {
        if (((thing.flags & OWS_ENTITY_FOREIGN) != 0) == is_foreign && !given_away_.contains(id))
            fitting.push_back(&thing);
    }
    return fitting.empty() ? nullptr : fitting[roll(fitting.size())];
}

Server::Pocket Server::pocket_of(Thing &thing) {
    const auto write = [this, &thing](const Holding &holding) {
        thing.bytes = holding.bytes();
        std::vector<const char *> names;
        const ows_entity_write data{OWS_ENTITY_PUT_DATA, 0, entity_for(thing, names)};
        ok(roll(2) == 0 ? ows_entity_edit(world_, &data.entity, 1, &error_)
                        : ows_entity_apply(world_, &data, 1, &error_));
    };
    return {entity_name(thing.id), Holding::of(thing.bytes), write};
}

std::optional<Server::Pocket> Server::any_pocket() {
    const Id cell{static_cast<int>(roll(land_cells)), static_cast<int>(roll(land_cells))};
    const auto purse = static_cast<int>(roll(purse_count));
    const auto write = [this](ows_write what, const std::string &bytes) {
        what.data = bytes.data();
        what.size = bytes.size();
        ok(ows_world_write(world_, &what, 1, &error_));
    };
    if (roll(3) == 0 && leases_.contains(purse_name(purse)) && followed_purses_.contains(purse)) {
        return Pocket{purse_name(purse), followed_purse(purse).value_or(Holding{}), [=](const Holding &holding) {
                          write({OWS_WRITE_RECORD, 0, {}, purse_name(purse).c_str(), nullptr, 0, nullptr, {}},
                                holding.bytes());
                      }};
    }
    // It starts from what its events have given it, as a host with its own copies does.
    if (leases_.contains(zone_of(cell).text()) && chests_.contains(cell)) {
        return Pocket{chest_name(cell), in_chest(chests_[cell]), [=, this](const Holding &holding) {
                          write({OWS_WRITE_CHUNK, 0, cell.key(), nullptr, nullptr, 0, nullptr, {}},
                                chests_[cell] = chest_bytes(holding));
                      }};
    }
    Thing *thing = any_thing(false);
    return thing != nullptr && thing->type != "weed" ? std::optional(pocket_of(*thing)) : std::nullopt;
}

void Server::store(const Pocket &pocket, std::uint64_t coins) {
    if (!is_fenced_) ledger_.note_read(pocket.name, pocket.holding.version, number_);
    pocket.write({coins, pocket.holding.version + 1});
    if (!is_fenced_) ledger_.note_write(pocket.name, pocket.holding.version + 1, number_);
}

void Server::move_thing() {
    Thing *thing = any_thing(false);
    if (thing == nullptr) return;
    thing->position = near(thing->position, roll(8) == 0 ? 60 : 9);
    ok(ows_entity_move(world_, &thing->id, thing->position.data(), 1, &error_));
    const Id left = std::exchange(thing->cell, cell_at(thing->position));
    if (zone_of(left) != zone_of(thing->cell)) given_away_.insert(thing->id);
}

void Server::split_or_merge() {
    Thing *thing = any_thing(false);
    const std::optional<Pocket> pocket = any_pocket();
    if (thing != nullptr && thing->type == "weed") {
        ows_entity_write end{};
        end.kind = roll(4) == 0 ? OWS_ENTITY_DESTROY : OWS_ENTITY_REVERT;
        end.entity.id = thing->id;
        ok(ows_entity_apply(world_, &end, 1, &error_));
        given_away_.insert(thing->id);
    } else if (thing != nullptr && pocket && pocket->name != entity_name(thing->id) && roll(2) == 0) {
        store(*pocket, pocket->holding.coins + Holding::of(thing->bytes).coins);
        ok(ows_entity_destroy(world_, &thing->id, 1, &error_));
        given_away_.insert(thing->id);
    } else if (pocket) {
        const Thing made{.position = near(position_, 25), .bytes = Holding{pocket->holding.coins / 2}.bytes()};
        std::vector<const char *> names;
        const ows_entity entity = entity_for(made, names);
        std::uint64_t id = 0;
        store(*pocket, pocket->holding.coins - (pocket->holding.coins / 2));
        ok(ows_entity_spawn(world_, &entity, 1, &id, &error_));
    }
}

void Server::trespass() {
    if (const Thing *thing = any_thing(true))
        CHECK(ows_entity_destroy(world_, &thing->id, 1, nullptr) == OWS_ERROR_LOCKED);
    const Id cell{static_cast<int>(roll(land_cells)), static_cast<int>(roll(land_cells))};
    const ows_key zone = zone_of(cell).key();
    auto info = sized<ows_lease_info>();
    ok(ows_lease_get_info(world_, &zone, nullptr, &info, &error_));
    const ows_write erasure{OWS_WRITE_DELETE_CHUNK, 0, cell.key(), nullptr, nullptr, 0, nullptr, {}};
    if (info.state != OWS_LEASE_HELD) CHECK(ows_world_write(world_, &erasure, 1, nullptr) == OWS_ERROR_LOCKED);
}

void Server::play() {
    // One that has been fenced out may find so in any call.
    const ows_status state = ows_lease_set(world_, nullptr, "nothing", OWS_WISH_AUTO, &error_);
    if (state != OWS_OK) {
        REQUIRE_MESSAGE(is_fenced_, std::string(error_.message));
        return;
    }
    const unsigned choice = roll(10);
    if (choice < 4) return move_thing();
    if (choice < 6) return split_or_merge();
    if (choice < 7) return trespass();
    const std::optional<Pocket> from = any_pocket(), to = any_pocket();
    if (!from || !to || from->name == to->name) return;
    const std::uint64_t coins = roll(from->holding.coins + 1);
    store(*from, from->holding.coins - coins);
    store(*to, to->holding.coins + coins);
}

} // namespace ows::test
