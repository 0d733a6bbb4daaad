// A server's cost of finding out what to tell each client: packets, against a query and a diff of each one's window.

#include "sandbox_server.hpp"

#include <owstream/clients.h>
#include <owstream/visibility.h>

#include <algorithm>
#include <map>

namespace ows::bench {
namespace {

// What all clients were told in one tick.
struct News {
    std::uint64_t entered = 0, left = 0, stayed = 0, bytes = 0;
    bool has_more = false;
};

News poll_all(SandboxServer &server) {
    News news;
    for (const SandboxServer::Player &player : server.players()) {
        auto packet = sized<ows_packet>();
        ok(ows_observer_poll(server.world().get(), player.observer, 1U << 20U, &packet, last_error()));
        for (const ows_change &change : std::span(packet.changes, packet.change_count)) {
            news.entered += change.kind == OWS_CHANGE_ENTITY_ENTER || change.kind == OWS_CHANGE_CELL_ENTER ? 1 : 0;
            news.left += change.kind == OWS_CHANGE_ENTITY_LEAVE || change.kind == OWS_CHANGE_CELL_LEAVE ? 1 : 0;
        }
        news.stayed += packet.move_count;
        news.bytes += packet.size;
        news.has_more = news.has_more || packet.flags != 0;
    }
    return news;
}

// The baseline, for one layer. It only finds what has entered and left. It looks for no edit, move or absent cell, and
// makes no packet.
class Rescan {
public:
    Rescan(SandboxServer &server, std::uint32_t layer)
        : server_(server), layer_(layer), seen_(server.players().size()) {}

    News run() {
        News news;
        for (std::size_t number = 0; number < seen_.size(); ++number) {
            const std::span<std::uint64_t> now = query(server_.players()[number]);
            std::ranges::sort(now);
            auto before = seen_[number].begin();
            const auto end = seen_[number].end();
            for (const std::uint64_t id : now) {
                for (; before != end && *before < id; ++before) ++news.left;
                const bool has_stayed = before != end && *before == id;
                ++(has_stayed ? news.stayed : news.entered);
                before += has_stayed ? 1 : 0;
            }
            news.left += static_cast<std::uint64_t>(end - before);
            seen_[number].assign(now.begin(), now.end());
        }
        return news;
    }

private:
    static constexpr std::uint32_t most = SandboxServer::mob_count;

    std::span<std::uint64_t> query(const SandboxServer::Player &player) {
        auto desc = sized<ows_query_desc>();
        desc.volume = OWS_VOLUME_SPHERE;
        std::ranges::copy(player.position, desc.center);
        desc.radius = SandboxServer::sight;
        desc.layers = &layer_;
        desc.layer_count = 1;
        std::uint32_t count = 0;
        if (layer_ == SandboxServer::mobs_layer) {
            ok(ows_query_entities(server_.world().get(), &desc, found_.data(), most, &count, last_error()));
        } else {
            ok(ows_query_chunks(server_.world().get(), &desc, keys_.data(), most, &count, last_error()));
            const auto field = [](std::int32_t value) {
                return static_cast<std::uint64_t>(std::int64_t{value} + (1 << 20));
            };
            std::ranges::transform(std::span(keys_).first(count), found_.begin(), [&](const ows_key &key) {
                return (field(key.z) << 42U) | (field(key.y) << 21U) | field(key.x);
            });
        }
        return std::span(found_).first(count);
    }

    SandboxServer &server_;
    const std::uint32_t layer_;
    std::vector<std::vector<std::uint64_t>> seen_; // By player, in order.
    std::vector<std::uint64_t> found_ = std::vector<std::uint64_t>(most);
    std::vector<ows_key> keys_ = std::vector<ows_key>(most);
};

struct TickTimes {
    std::vector<double> play, poll, entities, chunks, whole;
};

} // namespace

void bench_interest(Results &results) {
    constexpr int rounds = 5, ticks = 60;
    const ScratchSave save(results, "bench.save");
    SandboxServer server(save);
    while (poll_all(server).has_more) server.world().update(0);
    Rescan entities(server, SandboxServer::mobs_layer), chunks(server, SandboxServer::blocks_layer);
    entities.run();
    expect(chunks.run().entered > 1000 * SandboxServer::player_count, "the windows are full");

    std::map<std::string, std::vector<double>> figures;
    const double mib_before = written_mib();
    for (int round = 0; round < rounds; ++round) {
        TickTimes ms;
        for (int tick = 0; tick < ticks; ++tick) {
            News ours, theirs;
            const auto poll = [&] { ms.poll.push_back(1e3 * seconds_of([&] { ours = poll_all(server); })); };
            ms.play.push_back(1e3 * seconds_of([&] { server.tick(); }));
            // By turns, so that neither always finds the entities in the cache.
            if (tick % 2 == 0) poll();
            ms.entities.push_back(1e3 * seconds_of([&] { theirs = entities.run(); }));
            ms.chunks.push_back(1e3 * seconds_of([&] { chunks.run(); }));
            if (tick % 2 != 0) poll();
            ms.whole.push_back(ms.play.back() + ms.poll.back());
            // Windows are whole cells, so they hold more than the sphere.
            expect(ours.stayed >= theirs.stayed && theirs.stayed > SandboxServer::mob_count,
                   "every client hears of all that it sees");
            figures["interest_packet_kib"].push_back(static_cast<double>(ours.bytes) / 1024 /
                                                     SandboxServer::player_count);
        }
        figures["interest_vs_rescan"].push_back((mean(ms.entities) + mean(ms.chunks)) / mean(ms.poll));
        figures["interest_vs_entity_rescan"].push_back(mean(ms.entities) / mean(ms.poll));
        figures["interest_poll_ms"].push_back(mean(ms.poll));
        figures["interest_rescan_entities_ms"].push_back(mean(ms.entities));
        figures["interest_rescan_chunks_ms"].push_back(mean(ms.chunks));
        figures["interest_whole_tick_ms"].push_back(mean(ms.whole));
        figures["interest_worst_whole_tick_ms"].push_back(std::ranges::max(ms.whole));
    }
    figures["interest_written_mib_per_s"] = {(written_mib() - mib_before) / (rounds * ticks * SandboxServer::tick_s)};
    for (const auto &[name, samples] : figures) results.add(name, samples);
}

} // namespace ows::bench
