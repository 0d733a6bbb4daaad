// A server's cost of finding out what to tell each client: packets, against a query and a diff for each.
//
// 500 players walk over 4,000 x 4,000 units among 100,000 mobs, which all move in each of 20 ticks a second.

#include "bench.hpp"

#include <owstream/clients.h>
#include <owstream/visibility.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

namespace ows::bench {
namespace {

constexpr std::size_t player_count = 500, mob_count = 100000;
constexpr double land_side = 4000, sight = 128, tick_s = 0.05;
constexpr std::uint64_t packet_bytes = 1U << 20U;

struct Player {
    std::array<double, 3> position;
    double heading;
    ows_observer observer = 0;
    std::vector<std::uint64_t> seen{}; // By the baseline, in order.
};

// What all clients were told in one tick.
struct News {
    std::uint64_t entered = 0, left = 0, moved = 0, bytes = 0;
};

class Server {
public:
    Server() : world_("", describe()), players_(player_count), ids_(mob_count), found_(mob_count) {
        const ows_entity_layer_desc layer{sizeof layer, 0, "mobs", {16, 16, 0}, 0, 0, 0};
        ok(ows_entity_layer_add(world_.get(), &layer, nullptr, last_error()));
        const auto subscription = sized<ows_subscription_desc>();
        for (Player &player : players_) {
            player = {{between(0, land_side), between(0, land_side), 0}, between(0, 6.2832)};
            player.observer = world_.add(player.position[0], player.position[1], 0, sight, OWS_SHAPE_SPHERE);
            ok(ows_observer_subscribe(world_.get(), player.observer, &subscription, last_error()));
        }
        spawn();
        for (const Player &player : players_) world_.wait(player.observer);
    }

    void tick() {
        for (Player &player : players_) {
            player.position[0] += 4.3 * tick_s * std::cos(player.heading);
            player.position[1] += 4.3 * tick_s * std::sin(player.heading);
            world_.move(player.observer, player.position[0], player.position[1]);
        }
        for (std::size_t at = 0; at < positions_.size(); ++at) positions_[at] += steps_[at];
        ok(ows_entity_move(world_.get(), ids_.data(), positions_.data(), mob_count, last_error()));
        world_.update(time_s_ += tick_s);
    }

    News poll() {
        News news;
        for (const Player &player : players_) {
            auto packet = sized<ows_packet>();
            ok(ows_observer_poll(world_.get(), player.observer, packet_bytes, &packet, last_error()));
            for (const ows_change &change : std::span(packet.changes, packet.change_count)) {
                news.entered += change.kind == OWS_CHANGE_ENTITY_ENTER ? 1 : 0;
                news.left += change.kind == OWS_CHANGE_ENTITY_LEAVE ? 1 : 0;
            }
            news.moved += packet.move_count;
            news.bytes += packet.size;
        }
        return news;
    }

    // It only counts those that stay: it neither looks up their positions nor makes a packet.
    News rescan() {
        News news;
        for (Player &player : players_) {
            const std::span<const std::uint64_t> now = query(player);
            auto before = player.seen.begin();
            for (const std::uint64_t id : now) {
                for (; before != player.seen.end() && *before < id; ++before) ++news.left;
                if (before != player.seen.end() && *before == id) {
                    ++before;
                    ++news.moved;
                    continue;
                }
                ows_entity entity{};
                ok(ows_entity_find(world_.get(), id, &entity, last_error()));
                ++news.entered;
            }
            news.left += static_cast<std::uint64_t>(player.seen.end() - before);
            player.seen.assign(now.begin(), now.end());
        }
        return news;
    }

private:
    static ows_world_desc describe() {
        auto desc = sized<ows_world_desc>();
        desc.budget_bytes = 1U << 30U;
        desc.frame_budget_s = 0.01;
        return desc;
    }

    double between(double low, double high) {
        return low + ((high - low) * static_cast<double>(random_()) / 4294967296.0);
    }

    void spawn() {
        const std::array<std::byte, 32> data{};
        std::vector<ows_entity> mobs(mob_count);
        for (std::size_t index = 0; index < mob_count; ++index) {
            ows_entity &mob = mobs[index];
            for (std::size_t axis = 0; axis < 3; ++axis) {
                mob.position[axis] = axis < 2 ? players_[index % player_count].position[axis] + between(-70, 70) : 20;
                positions_.push_back(mob.position[axis]);
                steps_.push_back(axis < 2 ? between(-0.1, 0.1) : 0);
            }
            mob.type = "cow";
            mob.data = data.data();
            mob.size = data.size();
        }
        ok(ows_entity_spawn(world_.get(), mobs.data(), mob_count, ids_.data(), last_error()));
    }

    std::span<const std::uint64_t> query(const Player &player) {
        auto desc = sized<ows_query_desc>();
        desc.volume = OWS_VOLUME_SPHERE;
        std::ranges::copy(player.position, desc.center);
        desc.radius = sight;
        std::uint32_t count = 0;
        ok(ows_query_entities(world_.get(), &desc, found_.data(), mob_count, &count, last_error()));
        std::sort(found_.begin(), found_.begin() + count);
        return std::span(found_).first(count);
    }

    World world_;
    std::mt19937 random_{1};
    std::vector<Player> players_;
    std::vector<std::uint64_t> ids_, found_;
    std::vector<double> positions_, steps_;
    double time_s_ = 0;
};

} // namespace

void bench_interest(Results &results) {
    constexpr int joining_ticks = 5, rounds = 5, ticks = 20;
    Server server;
    for (int tick = 0; tick < joining_ticks; ++tick) {
        server.tick();
        server.poll();
        server.rescan();
    }
    std::vector<double> ratios, poll_ms, rescan_ms, worst_ms, kib;
    for (int round = 0; round < rounds; ++round) {
        std::vector<double> polls, rescans;
        for (int tick = 0; tick < ticks; ++tick) {
            News ours, theirs;
            server.tick();
            // By turns, so that neither always finds the entities in the cache.
            if (tick % 2 == 0) polls.push_back(seconds_of([&] { ours = server.poll(); }));
            rescans.push_back(seconds_of([&] { theirs = server.rescan(); }));
            if (tick % 2 != 0) polls.push_back(seconds_of([&] { ours = server.poll(); }));
            // Windows are whole cells, so they hold more than the sphere.
            expect(ours.moved >= theirs.moved && theirs.moved > mob_count, "every client hears of all that it sees");
            kib.push_back(static_cast<double>(ours.bytes) / 1024 / player_count);
        }
        ratios.push_back(mean(rescans) / mean(polls));
        poll_ms.push_back(1e3 * mean(polls));
        worst_ms.push_back(1e3 * std::ranges::max(polls));
        rescan_ms.push_back(1e3 * mean(rescans));
    }
    results.add("interest_tick_ms", poll_ms);
    results.add("interest_worst_tick_ms", worst_ms);
    results.add("interest_rescan_tick_ms", rescan_ms);
    results.add("interest_packet_kib", kib);
    results.add("interest_vs_rescan", ratios);
}

} // namespace ows::bench
