// A game server for an endless world of blocks. It runs alone on a file, or several times on one database.
//
//     server SAVE PORT [HOME]
//     server world.save 7000
//     server postgresql://game@localhost/world 7001 1
//
// With HOME it keeps the zone (HOME, 0) even while no player is near. Ctrl-C stops it.

#include "herd.hpp"
#include "land.hpp"
#include "players.hpp"

#include <owstream/leases.h>

#include <cstdio>

namespace {

using Clock = std::chrono::steady_clock;

struct Host {
    Herd herd;
    bool has_lost_leases = false;
};

void on_event(void *user, ows_world *, const ows_event *event) {
    Host &host = *static_cast<Host *>(user);
    host.herd.on_event(*event);
    host.has_lost_leases = host.has_lost_leases || event->kind == OWS_EVENT_LEASES_LOST;
}

ows_world *open_world(const char *save, std::uint16_t port, Host &host) {
    const std::string name = std::to_string(port);
    auto desc = sized<ows_world_desc>();
    desc.save = save;
    desc.zone_size[0] = desc.zone_size[1] = zone_side;
    desc.server_name = name.c_str();
    // What crosses a border arrives with the next commit.
    desc.commit_interval_s = 0.2;
    desc.frame_budget_s = tick_s / 2;
    desc.user = &host;
    desc.on_event = on_event;
    desc.on_log = [](void *, std::uint32_t, const char *text) { std::printf("%s\n", text); };
    ows_world *world = nullptr;
    check(ows_world_open(&desc, &world, &last_error));
    return world;
}

// False if it has lost its leases. Its players then reconnect, and find the world as it was last saved.
bool serve(const char *save, std::uint16_t port, std::optional<int> home, Network &network) {
    Host host;
    ows_world *world = open_world(save, port, host);
    add_land(world);
    const ows_key home_zone{home.value_or(0), 0, 0, 0, 0, 0};
    if (home) check(ows_lease_set(world, &home_zone, nullptr, OWS_WISH_PIN, &last_error));
    Players players(world);
    std::printf("Listening on port %u\n", port);

    const auto tick = std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(tick_s));
    auto next_tick = Clock::now();
    for (std::uint64_t ticks = 1; !network.is_interrupted() && !host.has_lost_leases; ++ticks) {
        while (std::unique_ptr<Link> link = network.accept()) players.let_in(std::move(link));
        players.listen();
        host.herd.walk(world, static_cast<double>(ticks) * tick_s);
        check(ows_world_update(world, static_cast<double>(ticks) * tick_s, &last_error));
        players.tell();
        if (ticks % 200 == 0) std::printf("%zu players, %zu mobs\n", players.size(), host.herd.size());
        std::fflush(stdout);
        network.run_until(next_tick = std::max(next_tick + tick, Clock::now()));
    }
    if (host.has_lost_leases) {
        check(ows_world_abandon(world, nullptr, nullptr, &last_error));
        return false;
    }
    players.save_all();
    check(ows_world_close(world, 30, &last_error));
    return true;
}

} // namespace

int main(int argc, char **argv) {
    if (argc != 3 && argc != 4) {
        std::fputs("usage: server SAVE PORT [HOME]\n", stderr);
        return 2;
    }
    try {
        Network network;
        const std::uint16_t port = network.listen(static_cast<std::uint16_t>(std::stoi(argv[2])));
        while (!serve(argv[1], port, argc == 4 ? std::optional(std::stoi(argv[3])) : std::nullopt, network)) {
        }
        return 0;
    } catch (const std::exception &failure) {
        std::fprintf(stderr, "server: %s\n", failure.what());
        return 1;
    }
}
