#pragma once

#include "sim/observer.hpp"

#include <owstream/clients.h>

#include <deque>

namespace ows::test::sim {

// A player's machine, with a world of its own that the server's packets feed. Its layers are numbered as the server's.
class Client {
public:
    Client(const Plan &plan, Random &random, ows_observer player);
    Client(const Client &) = delete;
    Client &operator=(const Client &) = delete;
    ~Client();

    // ---- On the server.
    void subscribe(ows_world *server);
    // Checks a packet against those before it, and puts it on the wire. True if more waits.
    bool poll(ows_world *server, std::uint64_t max_bytes);

    // ---- On the client.
    void receive(std::size_t most_packets);
    void frame(ows_world *server, const Observer &player);
    // Takes in all that is on the wire, plays until nothing happens, and checks its host against its world.
    void come_to_rest(ows_world *server, const Observer &player);

    [[nodiscard]] ows_observer player() const { return player_; }
    [[nodiscard]] bool gets(int layer) const { return std::ranges::count(layers_, layer) > 0; }
    [[nodiscard]] ows_world *world() const { return world_; }
    // True if its host must have this cell by now, given that it has been sent.
    [[nodiscard]] bool must_show(const Id &cell) const;

    // What the server's lists say that it has been sent: whether each cell is absent, and each entity's id.
    std::map<Id, bool> cells;
    std::set<std::uint64_t> entities;
    // What its own events have given its host.
    std::map<Id, std::string> shown;
    std::map<std::uint64_t, Thing> active;

private:
    void note(const ows_change &change);
    void hear(const ows_event &event);
    void hear(std::uint32_t kind, const ows_entity &entity);
    void ok(ows_status status) const;

    Random &random_;
    const ows_observer player_;
    const double scale_; // Of its own windows, beside the server's.
    const std::uint64_t budget_bytes_;
    std::vector<std::uint32_t> layers_;
    std::deque<std::string> wire_;
    ows_world *world_ = nullptr;
    ows_observer camera_ = 0;
    ows_error error_{};
    double time_s_ = 0;
    std::uint64_t events_ = 0;
    bool has_layers_ = false;
};

} // namespace ows::test::sim
