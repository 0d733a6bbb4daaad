// Servers and a client with real workers, for ThreadSanitizer.

#include "support/rig.hpp"
#include "support/saves.hpp"

#include <owstream/clients.h>
#include <owstream/leases.h>

#include <span>

using namespace ows::test;

namespace {

// It holds one of two zones, which lie either side of x = 20, and pushes each entity that it gets into the other.
struct Neighbour : Rig {
    Neighbour(const std::string &save, int zone_x) : target_x(zone_x == 0 ? 25 : 15) {
        desc.save = save.c_str();
        desc.zone_size[0] = 20;
        desc.commit_interval_s = OWS_NONE;
        desc.workers = 2;
        open();
        add_generator(add_layer("ground"), generate_number, {}, 8);
        add_entity_layer("things");
        for (const int x : {0, 1}) {
            const ows_key zone{x, 0, 0, 0, 0, 0};
            ok(ows_lease_set(world, &zone, nullptr, x == zone_x ? OWS_WISH_PIN : OWS_WISH_REFUSE, &error));
        }
        on_event = [this](const ows_event &event) {
            for (const ows_entity &entity : std::span(static_cast<const ows_entity *>(event.data), event.count)) {
                if (event.kind == OWS_EVENT_ENTITIES_APPEAR && entity.flags == 0) own.push_back(entity.id);
            }
        };
        wait(player = observe({20, 5, 0}, 15));
    }
    Neighbour(const Neighbour &) = delete;
    Neighbour &operator=(const Neighbour &) = delete;
    ~Neighbour() { on_event = nullptr; }

    void push_all() {
        for (const std::uint64_t id : std::exchange(own, {})) {
            const Point position{target_x, 5, 0};
            ok(ows_entity_move(world, &id, position.data(), 1, &error));
            const ows_key cell{target_x > 20 ? 1 : 2, 0, 0, 0, 0, 0};
            const ows_write count{OWS_WRITE_CHUNK, 0, cell, nullptr, &++pushes, sizeof pushes, nullptr, {}};
            ok(ows_world_write(world, &count, 1, &error));
        }
    }

    const double target_x;
    ows_observer player = 0;
    std::vector<std::uint64_t> own;
    std::uint64_t pushes = 0;
};

} // namespace

TEST_CASE("two servers pass entities back and forth on their workers, and a client of one sees what the other wrote") {
    const TempDir dir;
    const std::string save = new_save(dir);
    Neighbour west(save, 0), east(save, 1);
    const std::vector<ows_entity> things(20, entity_in({1, 0, 0, 0, 1, 0}));
    std::vector<std::uint64_t> ids(things.size());
    west.ok(ows_entity_spawn(west.world, things.data(), 20, ids.data(), &west.error));

    Rig client;
    client.open();
    const auto subscription = sized<ows_subscription_desc>();
    west.ok(ows_observer_subscribe(west.world, west.player, &subscription, &west.error));
    const auto tick = [&] {
        west.update();
        east.update();
        auto packet = sized<ows_packet>();
        west.ok(ows_observer_poll(west.world, west.player, 4096, &packet, &west.error));
        client.ok(ows_world_receive(client.world, packet.data, packet.size, &client.error));
        client.update();
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    };
    tick();
    client.observe({20, 5, 0}, 15);
    for (; east.pushes < 100; tick()) {
        west.push_all();
        east.push_all();
    }

    const auto count_seen = [&] {
        const ows_chunk_info info = client.info({2, 0});
        return info.data != nullptr ? value_at(info.data) : 0;
    };
    while (count_seen() != east.pushes || west.own.size() + east.own.size() < 20 ||
           client.entity_positions() != east.entity_positions())
        tick();
    CHECK(west.own.size() + east.own.size() == 20);
    CHECK(client.entity_positions().size() == 20);
}
