// The game as a server: some observers have clients, whose copies must come to equal its view of their windows.

#include "sim/game.hpp"

namespace ows::test::sim {

const Observer &Game::player_of(const Client &client) const {
    return *std::ranges::find(observers_, client.player(), &Observer::handle);
}

void Game::subscribe() {
    const Observer *observer = any_observer();
    if (observer == nullptr) return;
    const auto known = std::ranges::find(clients_, observer->handle, &Client::player);
    if (known == clients_.end()) return clients_.emplace_back(plan_, random_, observer->handle).subscribe(world_);
    if (random_.chance(0.6)) return;
    if (random_.chance(0.6)) {
        trace.note("subscribe again");
        return known->subscribe(world_);
    }
    trace.note("unsubscribe");
    clients_.erase(known);
    ok(ows_observer_subscribe(world_, observer->handle, nullptr, &error_));
    auto packet = sized<ows_packet>();
    expect(ows_observer_poll(world_, observer->handle, 1000, &packet, nullptr) == OWS_ERROR_STATE,
           "an observer is polled with no subscription");
}

void Game::serve() {
    for (Client &client : clients_) {
        if (random_.chance(0.8)) client.poll(world_, random_.pick({0U, 1U, 100U, 400U, 2000U, 100000U}));
        if (random_.chance(0.7)) client.receive(random_.pick({1U, 1U, 5U}));
        if (random_.chance(0.7)) client.frame(world_, player_of(client));
    }
}

// The world is at rest.
void Game::check_clients() {
    for (Client &client : clients_) {
        const std::uint64_t max_bytes = random_.pick({60U, 500U, 100000U});
        for (int polls = 0; client.poll(world_, max_bytes); ++polls) {
            expect(polls < 20000, "a client never catches up");
            if (polls % 8 != 0 && max_bytes < 1000) continue;
            ok(ows_world_run_jobs(world_, 0, nullptr, nullptr));
            update(0);
            poll_all();
        }
        client.come_to_rest(world_, player_of(client));
        trace.note("client that has caught up", client.cells.size(), client.entities.size());
        check_sent_window(client);
        check_sent_chunks(client);
        check_sent_things(client);
    }
}

void Game::check_sent_window(const Client &client) {
    const Observer &player = player_of(client);
    for (const auto &[id, state] : list_cells(0, player.handle, layer_count - 1)) {
        std::array<ows_observer, 4> watching{};
        const ows_key key = id.key();
        std::uint32_t count = 0;
        ok(ows_cell_list_observers(world_, &key, watching.data(), watching.size(), &count, &error_));
        expect(std::ranges::count(std::span(watching).first(count), player.handle) == 1, id, "lacks an observer");

        const auto held = ledger_.resident.find(id);
        const bool is_dropped = id.layer != things && held != ledger_.resident.end() && held->second.data == nullptr;
        const bool is_known = state == OWS_CHUNK_ABSENT || (held != ledger_.resident.end() && !is_dropped);
        expect(!is_known || !client.gets(id.layer) || client.cells.contains(id), id, "has not been sent. Its state is",
               state);
    }
    Ids may_have;
    for (int layer = 0; layer < layer_count; ++layer) may_have.merge(player.most_kept(layer, hysteresis_cells_));
    for (const auto &[id, is_absent] : client.cells) {
        expect(may_have.contains(id), "a client keeps", id, "far from its window");
        expect(id.layer == things || is_absent != ledger_.resident.contains(id), "a client has", id,
               is_absent ? "as absent" : "and the server has not");
    }
}

void Game::check_sent_chunks(const Client &client) {
    Reading reading;
    for (const auto &[id, is_absent] : client.cells) {
        // What its host has changed in a marked chunk is still unknown to the library.
        if (id.layer == things || ledger_.marked.contains(id)) continue;
        ok(read_into(client.world(), reading, id));
        // A chunk that was made out of nothing is no news until there is room to give it to the server's own host.
        if (is_absent && !has_room_for_all() && info_of(id).state != OWS_CHUNK_ABSENT) continue;
        const MaybeContent &copy = reading.chunks.at(id), newest = model_.chunk(id);
        expect(id.layer == tiles ? copy.value_or(Content{}).tag == newest.value_or(Content{}).tag
                                 : same_bytes(copy, newest),
               "a client has", id, "as", or_nothing(copy), "and not", or_nothing(newest), info_of(id).reason);
        expect(is_absent || client.shown.contains(id) || !client.must_show(id), id, "is not shown on a client");
    }
    for (const auto &[id, bytes] : client.shown) {
        // One that the server has taken back stays for as long as the client's own windows keep it.
        if (id.layer == things || !client.cells.contains(id)) continue;
        expect(!client.cells.at(id), "a client still shows the absent", id);
        const ows_key key = id.key();
        const void *data = nullptr;
        std::uint64_t size = 0;
        ok(ows_chunk_read(client.world(), &key, &data, &size, &error_));
        expect(bytes == std::string_view(static_cast<const char *>(data), size), "a client shows an old", id);
    }
}

void Game::check_sent_things(const Client &client) {
    std::size_t seen = 0;
    Reading reading;
    for (const auto &[id, is_absent] : client.cells) {
        if (id.layer == things) ok(read_into(client.world(), reading, id));
    }
    for (const auto &[name, thing] : ledger_.active) {
        if (!client.cells.contains(thing.cell)) continue;
        ++seen;
        const std::uint64_t id = ledger_.id_of.at(name);
        expect(client.entities.contains(id), thing, "has not been sent");
        expect(std::ranges::count(reading.cells.at(thing.cell), thing) == 1, thing, "cannot be read on a client");
        expect(client.active.contains(id) || !client.must_show(thing.cell), thing, "is not active on a client");
        if (client.active.contains(id)) expect(client.active.at(id) == thing, client.active.at(id), "should be", thing);
    }
    expect(seen == client.entities.size(), "a client has an entity that the server does not see in its window");
    for (const auto &[id, thing] : client.active) expect(client.entities.contains(id), "a client still shows", thing);
}

} // namespace ows::test::sim
