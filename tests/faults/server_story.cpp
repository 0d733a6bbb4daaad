// A server that edits its world, and one client whose world its packets feed.

#include "faults/host.hpp"

#include <owstream/clients.h>

#include <cmath>

namespace ows::faults {
namespace {

constexpr ows_key served_cell{0, 1, 0, 0, ground, 0};

class ServedGame {
public:
    void play() {
        if (open(server_, "world") && open(client_, nullptr) && join()) {
            if (ticks(6) && edit() && ticks(3)) {
                let_up();
                if (ticks(20)) check();
            }
        }
        let_up();
        for (Side *side : {&server_, &client_}) {
            if (side->world == nullptr || OWS_DOES(ows_world_close, side->world, 30.0)) continue;
            abandon(side->world);
            side->is_abandoned = true;
        }
    }

    void check_balance() const {
        for (const Side *side : {&server_, &client_}) side->host.check_balance(side->is_abandoned);
    }

private:
    struct Side {
        Host host;
        ows_world *world = nullptr;
        ows_observer observer = 0;
        bool is_abandoned = false;
    };

    static bool open(Side &side, const char *path) {
        side.host.written = {"written"};
        ows_world_desc desc = side.host.describe(false, false);
        desc.path = path;
        desc.workers = OWS_NONE;
        desc.frame_budget_s = INFINITY;
        desc.clock = [](void *) { return 0.0; };
        return OWS_DOES(ows_world_open, &desc, &side.world);
    }

    bool join() {
        auto observer = sized<ows_observer_desc>();
        observer.position[0] = observer.position[1] = cell_side;
        observer.radius = cell_side / 2;
        const auto subscription = sized<ows_subscription_desc>();
        return OWS_DOES(ows_observer_add, server_.world, &observer, &server_.observer) &&
               OWS_DOES(ows_observer_subscribe, server_.world, server_.observer, &subscription) && send() &&
               OWS_DOES(ows_observer_add, client_.world, &observer, &client_.observer);
    }

    // A packet that is refused is given again, since that has changed nothing.
    [[nodiscard]] bool send() const {
        auto packet = sized<ows_packet>();
        if (!OWS_DOES(ows_observer_poll, server_.world, server_.observer, 400U, &packet)) return false;
        return OWS_DOES(ows_world_receive, client_.world, packet.data, packet.size) ||
               OWS_DOES(ows_world_receive, client_.world, packet.data, packet.size);
    }

    bool update(const Side &side) const {
        return OWS_DOES(ows_world_update, side.world, time_s_) && OWS_DOES(ows_world_run_jobs, side.world, 0U, nullptr);
    }

    bool ticks(int count) {
        for (; count > 0 && update(server_) && send() && update(client_); --count) time_s_ += has_failed() ? 4 : 0.1;
        return count == 0;
    }

    bool edit() {
        const ows_write write{OWS_WRITE_CHUNK, 0, served_cell, nullptr, "written", 7, nullptr, {}};
        has_written_ = OWS_DOES(ows_world_write, server_.world, &write, 1U);
        const ows_tile_edit tile{1, 1, 0, OWS_TILE_PUSH, {}, {}};
        OWS_CALL(ows_tile_set, server_.world, 0U, std::uint32_t{walls}, &tile, 1U);
        const std::uint64_t id = 2;
        const double position[]{cell_side + 1, cell_side + 1, 0};
        if (server_.host.has("entity 2")) OWS_CALL(ows_entity_move, server_.world, &id, position, 1U);
        ows_observer seeing = 0;
        std::uint32_t count = 0;
        return OWS_DOES(ows_cell_list_observers, server_.world, &served_cell, &seeing, 1U, &count);
    }

    void check() const {
        const void *data = nullptr;
        std::uint64_t size = 0;
        if (!is_calm()) return;
        if (has_written_ && (ows_chunk_peek(client_.world, &served_cell, &data, &size, nullptr) != OWS_OK || size != 7))
            complain("the client never gets a write");
        if (client_.host.has("entity 2") != server_.host.has("entity 2")) complain("the client never gets an entity");
    }

    Side server_, client_;
    double time_s_ = 0;
    bool has_written_ = false;
};

} // namespace

std::uint64_t serve_a_client(const Plan &plan) {
    ServedGame game;
    arm(plan);
    game.play();
    const std::uint64_t calls = disarm();
    game.check_balance();
    return calls;
}

} // namespace ows::faults
