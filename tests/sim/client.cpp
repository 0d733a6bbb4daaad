#include "sim/client.hpp"

namespace ows::test::sim {

Client::Client(const Plan &plan, Random &random, ows_observer player)
    : random_(random), player_(player), scale_(random.pick({0.5, 1.0, 2.0})),
      budget_bytes_(random.pick<std::uint64_t>({6000, ample_bytes, ample_bytes})) {
    const bool has_pack = random.chance(0.5);
    for (std::uint32_t layer = 0; layer < layer_count; ++layer) {
        if (!has_pack || layer >= trees || random.chance(0.8)) layers_.push_back(layer);
    }
    auto desc = sized<ows_world_desc>();
    desc.path = has_pack ? plan.land->base_path.c_str() : nullptr;
    desc.workers = OWS_NONE;
    desc.budget_bytes = budget_bytes_;
    desc.frame_budget_s = INFINITY;
    desc.user = this;
    desc.clock = [](void *user) { return static_cast<Client *>(user)->time_s_; };
    desc.on_event = [](void *user, ows_world *, const ows_event *event) { static_cast<Client *>(user)->hear(*event); };
    trace.note(has_pack ? "client with a pack" : "client", scale_, budget_bytes_);
    ok(ows_world_open(&desc, &world_, &error_));
}

Client::~Client() {
    ok(ows_world_close(world_, 20, &error_));
    expect(shown.empty() && active.empty(), "a client has closed, and has not taken all back");
}

void Client::ok(ows_status status) const {
    expect(status == OWS_OK, "a call for a client failed:", ows_status_text(status), error_.message);
}

// ---- On the server.

void Client::subscribe(ows_world *server) {
    const ows_subscription_desc desc{sizeof desc, static_cast<std::uint32_t>(layers_.size()), layers_.data()};
    ok(ows_observer_subscribe(server, player_, &desc, &error_));
    cells.clear();
    entities.clear();
}

void Client::note(const ows_change &change) {
    const Id cell = Id::of(change.key);
    const bool is_absent = (change.flags & OWS_CHANGED_TO_ABSENT) != 0;
    expect(change.kind == OWS_CHANGE_ENTITY_LEAVE || gets(cell.layer), cell,
           "is sent, and its layer was not asked for");
    switch (change.kind) {
    case OWS_CHANGE_CELL_ENTER:
        trace.note(is_absent ? "sent: absent cell" : "sent: chunk", cell);
        return expect(cells.emplace(cell, is_absent).second, cell, "has entered twice");
    case OWS_CHANGE_CELL_EDIT:
        trace.note((change.flags & OWS_CHANGED_TILES) != 0 ? "sent: tiles" : "sent: changed chunk", cell);
        return expect(!cells.insert_or_assign(cell, is_absent).second, cell, "has changed before it entered");
    case OWS_CHANGE_CELL_LEAVE:
        trace.note("sent: cell that leaves", cell);
        return expect(cells.erase(cell) == 1, cell, "has left before it entered");
    case OWS_CHANGE_ENTITY_ENTER:
        trace.note("sent: entity", cell);
        return expect(entities.insert(change.entity).second, "an entity has entered twice");
    case OWS_CHANGE_ENTITY_EDIT:
        trace.note("sent: changed entity", cell);
        return expect(entities.contains(change.entity), "an entity has changed before it entered");
    default:
        trace.note(change.flags == OWS_CHANGED_TO_DESTROYED ? "sent: destroyed entity" : "sent: entity that leaves");
        return expect(entities.erase(change.entity) == 1, "an entity has left before it entered");
    }
}

bool Client::poll(ows_world *server, std::uint64_t max_bytes) {
    auto packet = sized<ows_packet>();
    ok(ows_observer_poll(server, player_, max_bytes, &packet, &error_));
    trace.note("poll a client", max_bytes, packet.size, packet.flags);
    expect(packet.size <= max_bytes || (max_bytes > 0 && packet.change_count <= (packet.move_count == 0 ? 1U : 0U)),
           "a packet has", packet.size, "bytes of", max_bytes);
    for (const ows_change &change : std::span(packet.changes, packet.change_count)) note(change);
    for (const ows_move &move : std::span(packet.moves, packet.move_count)) {
        trace.note("sent: move", move.position[0], move.position[1]);
        expect(entities.contains(move.entity), "an entity has moved before it entered");
    }
    if (packet.size > 0) wire_.emplace_back(static_cast<const char *>(packet.data), packet.size);
    return (packet.flags & OWS_PACKET_MORE) != 0;
}

// ---- On the client.

void Client::receive(std::size_t most_packets) {
    for (; most_packets > 0 && !wire_.empty(); --most_packets, wire_.pop_front()) {
        if (random_.chance(0.05)) {
            trace.note("fault: damaged packet");
            std::string damaged = wire_.front();
            damaged[random_.below(damaged.size())] ^= 4;
            expect(ows_world_receive(world_, damaged.data(), damaged.size(), nullptr) == OWS_ERROR_CORRUPT,
                   "a damaged packet was not refused");
        }
        ok(ows_world_receive(world_, wire_.front().data(), wire_.front().size(), &error_));
        has_layers_ = true;
    }
}

void Client::frame(ows_world *server, const Observer &player) {
    if (!has_layers_) return;
    auto space = sized<ows_space_info>();
    auto desc = sized<ows_observer_desc>();
    ok(ows_space_get_info(server, static_cast<std::uint32_t>(player.space), &space, &error_));
    if (player.space != 0) ok(ows_space_add(world_, space.name, &desc.space, &error_));
    std::vector<ows_layer_radius> radii;
    for (const std::uint32_t layer : layers_) {
        const Reach &reach = player.reach[layer];
        if (reach.radius >= 0)
            radii.push_back({layer, 0, scale_ * reach.radius, 0, static_cast<std::uint32_t>(reach.levels), 0, {}});
    }
    std::ranges::copy(player.position, desc.position);
    desc.radius = 1;
    desc.flags = OWS_OBSERVER_LISTED_ONLY;
    desc.layers = radii.data();
    desc.layer_count = static_cast<std::uint32_t>(radii.size());
    ok(camera_ == 0 ? ows_observer_add(world_, &desc, &camera_, &error_)
                    : ows_observer_set(world_, camera_, &desc, &error_));
    ok(ows_world_update(world_, time_s_ += 0.3, &error_));
    ok(ows_world_run_jobs(world_, random_.pick({0U, 0U, 1U}), nullptr, &error_));
}

void Client::come_to_rest(ows_world *server, const Observer &player) {
    receive(wire_.size());
    for (int frames = 0, quiet = 0; quiet < 3; ++frames) {
        expect(frames < 5000, "a client never comes to rest");
        const std::uint64_t before = events_;
        frame(server, player);
        std::uint32_t jobs = 0;
        ok(ows_world_run_jobs(world_, 0, &jobs, &error_));
        quiet = events_ == before && jobs == 0 ? quiet + 1 : 0;
    }
    std::array<ows_entity, 16> page{};
    std::uint64_t cursor = 0, listed = 0;
    for (std::uint32_t count = 1; count > 0; listed += count) {
        ok(ows_entity_list(world_, &cursor, page.data(), page.size(), &count, &error_));
        for (const ows_entity &entity : std::span(page).first(count)) {
            expect(active.contains(entity.id) && active.at(entity.id) == Thing::of(entity), Thing::of(entity),
                   "is on a client, whose host has not been told so");
        }
    }
    expect(listed == active.size(), "a client's host has an entity that its world has not");
}

bool Client::must_show(const Id &cell) const {
    const ows_key key = cell.key();
    std::uint32_t count = 0;
    expect(ows_cell_list_observers(world_, &key, nullptr, 0, &count, nullptr) == OWS_OK, cell,
           "is no cell on a client");
    return count > 0 && budget_bytes_ == ample_bytes;
}

void Client::hear(std::uint32_t kind, const ows_entity &entity) {
    const Thing thing = Thing::of(entity);
    trace.note(kind == OWS_EVENT_ENTITIES_MOVE   ? "on a client: move"
               : kind == OWS_EVENT_ENTITIES_EDIT ? "on a client: edit"
                                                 : "on a client: entity",
               kind, thing);
    expect(active.contains(entity.id) == (kind != OWS_EVENT_ENTITIES_APPEAR), thing, "has an event out of turn:", kind);
    if (kind == OWS_EVENT_ENTITIES_DISAPPEAR) {
        active.erase(entity.id);
    } else {
        active[entity.id] = thing;
    }
}

void Client::hear(const ows_event &event) {
    ++events_;
    const Id id = Id::of(event.key);
    switch (event.kind) {
    case OWS_EVENT_FAIL: return expect(false, "a load has failed on a client:", event.text);
    case OWS_EVENT_LOAD:
    case OWS_EVENT_CHANGE:
        trace.note(event.kind == OWS_EVENT_LOAD ? "on a client: load" : "on a client: change", id);
        expect(shown.contains(id) == (event.kind == OWS_EVENT_CHANGE), id, "has an event out of turn on a client");
        shown[id] = id.layer == things ? "" : std::string(static_cast<const char *>(event.data), event.size);
        return;
    case OWS_EVENT_EVICT: return expect(shown.erase(id) == 1, id, "was evicted with no load on a client");
    case OWS_EVENT_ENTITIES_APPEAR:
    case OWS_EVENT_ENTITIES_DISAPPEAR:
    case OWS_EVENT_ENTITIES_MOVE:
    case OWS_EVENT_ENTITIES_EDIT:
        for (const ows_entity &entity : std::span(static_cast<const ows_entity *>(event.data), event.count))
            hear(event.kind, entity);
        return;
    default: return;
    }
}

} // namespace ows::test::sim
