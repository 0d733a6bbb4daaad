#include "players.hpp"

#include "land.hpp"

#include <owstream/clients.h>
#include <owstream/leases.h>
#include <owstream/tiles.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace {

// What one connection may have waiting. A slow client gets less in each tick, and the library merges the rest.
constexpr std::size_t most_backlog_bytes = 64U << 10U;
constexpr int ticks_between_saves = 20;

void say(Link &link, Say kind, std::string_view body) { link.send(static_cast<std::uint8_t>(kind), body); }

bool is_within(double distance, const Position &a, const Position &b) {
    return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]) <= distance;
}

bool is_plain_name(const std::string &name) {
    return !name.empty() && name.size() <= 32 &&
           std::ranges::all_of(name, [](char letter) { return letter > ' ' && letter <= '~'; });
}

} // namespace

void Players::listen() {
    for (Player &player : all_) {
        while (player.link != nullptr) {
            const std::optional<Link::Message> message = player.link->receive();
            if (!message) break;
            hear(player, *message);
        }
        if (player.link != nullptr && !player.link->is_open()) player.link.reset();
        if (player.link != nullptr && player.observer == 0 && !player.record.empty()) admit(player);
        if (player.observer != 0 && ++player.ticks_since_save >= ticks_between_saves) save(player);
        if (player.link == nullptr) remove(player);
    }
    all_.remove_if([](const Player &player) { return player.link == nullptr; });
}

// A client that says something out of turn is dropped.
void Players::hear(Player &player, const Link::Message &message) {
    const auto kind = static_cast<Say>(message.kind);
    const auto position = struct_in<Position>(message.body);
    const auto block = struct_in<Block>(message.body);
    const std::string record = "player/" + message.body;
    if (kind == Say::hello && player.record.empty() && is_plain_name(message.body) &&
        std::ranges::count(all_, record, &Player::record) == 0) {
        player.record = record;
        check(ows_lease_set(world_, nullptr, record.c_str(), OWS_WISH_PIN, &last_error));
    } else if (kind == Say::walk && player.observer != 0 && position &&
               is_within(sight, *position, player.state.position)) {
        const auto &[x, y, z] = player.state.position = *position;
        check(ows_observer_move(world_, player.observer, x, y, z, &last_error));
    } else if (kind == Say::dig && player.observer != 0 && block) {
        dig(player, *block);
    } else {
        player.link.reset();
    }
}

void Players::admit(Player &player) {
    auto lease = sized<ows_lease_info>();
    check(ows_lease_get_info(world_, nullptr, player.record.c_str(), &lease, &last_error));
    if (lease.state != OWS_LEASE_HELD) return;
    const void *saved = nullptr;
    std::uint64_t size = 0;
    const ows_status status = ows_record_read(world_, player.record.c_str(), &saved, &size, &last_error);
    if (status != OWS_ERROR_ABSENT) check(status);
    player.state = struct_in<PlayerState>({static_cast<const char *>(saved), static_cast<std::size_t>(size)})
                       .value_or(PlayerState{});

    auto view = sized<ows_observer_desc>();
    std::ranges::copy(player.state.position, view.position);
    view.radius = sight;
    view.required_radius = reach;
    check(ows_observer_add(world_, &view, &player.observer, &last_error));
    const auto subscription = sized<ows_subscription_desc>();
    check(ows_observer_subscribe(world_, player.observer, &subscription, &last_error));
    say(*player.link, Say::welcome, bytes_of(player.state));
}

// The block and the player's count are written in one frame, so no crash can part them.
void Players::dig(Player &player, const Block &block) {
    ows_tile tile{};
    std::uint32_t depth = 0;
    if (!is_within(reach, {block.x + 0.5, block.y + 0.5, block.z + 0.5}, player.state.position) ||
        ows_tile_get(world_, 0, blocks_layer, block.x, block.y, block.z, &tile, 1, &depth, nullptr) != OWS_OK ||
        depth == 0)
        return;
    const ows_tile_edit edit{block.x, block.y, block.z, OWS_TILE_CLEAR, {}, 0};
    const ows_status status = ows_tile_set(world_, 0, blocks_layer, &edit, 1, &last_error);
    // The block is over a border, in another server's zone.
    if (status == OWS_ERROR_LOCKED) return;
    check(status);
    ++player.state.blocks_dug;
    save(player);
}

void Players::save(Player &player) {
    const ows_write write{OWS_WRITE_RECORD,    0,       {}, player.record.c_str(), &player.state,
                          sizeof player.state, nullptr, {}};
    check(ows_world_write(world_, &write, 1, &last_error));
    player.ticks_since_save = 0;
}

void Players::save_all() {
    for (Player &player : all_) {
        if (player.observer != 0) save(player);
    }
}

void Players::remove(Player &player) {
    if (player.observer != 0) {
        save(player);
        check(ows_observer_remove(world_, player.observer, &last_error));
    }
    if (!player.record.empty())
        check(ows_lease_set(world_, nullptr, player.record.c_str(), OWS_WISH_AUTO, &last_error));
}

// Each server's name is its port.
void Players::send_on(Player &player) {
    const ows_key zone = zone_at(player.state.position);
    auto lease = sized<ows_lease_info>();
    check(ows_lease_get_info(world_, &zone, nullptr, &lease, &last_error));
    if (lease.state != OWS_LEASE_TAKEN) return;
    std::printf("%s goes to the server at port %s\n", player.record.c_str(), lease.holder);
    say(*player.link, Say::go_to, lease.holder);
    player.link.reset();
}

void Players::tell() {
    for (Player &player : all_) {
        if (player.observer == 0) continue;
        auto packet = sized<ows_packet>();
        const std::size_t room = most_backlog_bytes - std::min(most_backlog_bytes, player.link->backlog_bytes());
        check(ows_observer_poll(world_, player.observer, room, &packet, &last_error));
        if (packet.size > 0)
            say(*player.link, Say::packet,
                {static_cast<const char *>(packet.data), static_cast<std::size_t>(packet.size)});
        send_on(player);
    }
}
