// A player with no screen. It walks east and west over three zones, digs as it goes, and follows when a server sends it
// on.
//
//     client NAME PORT SECONDS
//
// All that it knows of the world comes from the servers' packets. It stands still where the ground has not come yet.

#include "game.hpp"
#include "wire.hpp"

#include <owstream/clients.h>
#include <owstream/tiles.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>
#include <set>

namespace {

using Clock = std::chrono::steady_clock;

constexpr double speed = 20, west_end = 8, east_end = 184;

class Client {
public:
    Client(std::string name, std::uint16_t port)
        : name_(std::move(name)), port_(port),
          lane_y_(4.5 + static_cast<double>(std::hash<std::string>{}(name_) % 56)) {
        auto desc = sized<ows_world_desc>();
        desc.user = this;
        desc.on_event = [](void *user, ows_world *, const ows_event *event) {
            static_cast<Client *>(user)->on_event(*event);
        };
        check(ows_world_open(&desc, &world_, &last_error));
    }
    Client(const Client &) = delete;
    Client &operator=(const Client &) = delete;
    ~Client() { ows_world_close(world_, 30, nullptr); }

    void tick(Network &network, double time_s) {
        if (link_ == nullptr || !link_->is_open()) connect(network);
        while (link_ != nullptr) {
            const std::optional<Link::Message> message = link_->receive();
            if (!message) break;
            hear(*message);
        }
        if (link_ != nullptr && is_welcome_ && camera_ != 0) walk();
        check(ows_world_update(world_, time_s, &last_error));
    }

    // False if it never got to play.
    [[nodiscard]] bool report() const {
        std::printf("%s walked %.0f blocks on %zu servers, and saw %llu chunks, %llu of them change, and %zu cows\n",
                    name_.c_str(), walked_, ports_.size(), loads_, changes_, cows_.size());
        return walked_ > 0;
    }

private:
    void say(Say kind, std::string_view body) { link_->send(static_cast<std::uint8_t>(kind), body); }

    void connect(Network &network) {
        is_welcome_ = false;
        link_ = network.connect(port_);
        if (link_ != nullptr) say(Say::hello, name_);
    }

    void hear(const Link::Message &message) {
        const auto kind = static_cast<Say>(message.kind);
        if (kind == Say::welcome) {
            position_ = struct_in<PlayerState>(message.body).value_or(PlayerState{}).position;
            is_welcome_ = true;
            ports_.insert(port_);
        } else if (kind == Say::packet) {
            check(ows_world_receive(world_, message.body.data(), message.body.size(), &last_error));
            if (camera_ == 0) add_camera();
        } else if (kind == Say::go_to) {
            port_ = static_cast<std::uint16_t>(std::stoi(message.body));
            link_.reset();
        }
    }

    // After the first packet, which has brought the layers.
    void add_camera() {
        auto view = sized<ows_observer_desc>();
        std::ranges::copy(position_, view.position);
        view.radius = sight;
        view.required_radius = reach;
        check(ows_observer_add(world_, &view, &camera_, &last_error));
    }

    void on_event(const ows_event &event) {
        loads_ += event.kind == OWS_EVENT_LOAD ? 1 : 0;
        changes_ += event.kind == OWS_EVENT_CHANGE ? 1 : 0;
        for (std::uint64_t place = 0; event.kind == OWS_EVENT_ENTITIES_APPEAR && place < event.count; ++place)
            cows_.insert(static_cast<const ows_entity *>(event.data)[place].id);
    }

    // The highest block of a column. Empty if that is not known yet.
    [[nodiscard]] std::optional<Block> ground_at(double x, double y) const {
        Block block{static_cast<std::int32_t>(std::floor(x)), static_cast<std::int32_t>(std::floor(y)), 31};
        ows_tile tile{};
        for (std::uint32_t depth = 0;
             ows_tile_get(world_, 0, 0, block.x, block.y, block.z, &tile, 1, &depth, nullptr) == OWS_OK; --block.z) {
            if (depth > 0) return block;
        }
        return std::nullopt;
    }

    void walk() {
        if (position_[0] > east_end || position_[0] < west_end) heading_ = position_[0] > east_end ? -1 : 1;
        const double step = speed * tick_s;
        const double x = position_[0] + (heading_ * step),
                     y = std::clamp(lane_y_, position_[1] - step, position_[1] + step);
        check(ows_observer_move(world_, camera_, x, y, position_[2], &last_error));
        const std::optional<Block> ground = ground_at(x, y);
        if (!ground) return;
        position_ = {x, y, ground->z + 1.0};
        walked_ += step;
        say(Say::walk, bytes_of(position_));
        if (ground->x % 4 == 0) say(Say::dig, bytes_of(*ground));
    }

    const std::string name_;
    std::uint16_t port_;
    const double lane_y_;
    ows_world *world_ = nullptr;
    ows_observer camera_ = 0;
    std::unique_ptr<Link> link_;
    bool is_welcome_ = false;
    Position position_{};
    double heading_ = 1, walked_ = 0;
    std::set<std::uint16_t> ports_;
    std::set<std::uint64_t> cows_;
    unsigned long long loads_ = 0, changes_ = 0;
};

} // namespace

int main(int argc, char **argv) {
    if (argc != 4) {
        std::fputs("usage: client NAME PORT SECONDS\n", stderr);
        return 2;
    }
    try {
        Network network;
        Client client(argv[1], static_cast<std::uint16_t>(std::stoi(argv[2])));
        const double seconds = std::stod(argv[3]);
        const Clock::time_point start = Clock::now();
        const auto elapsed_s = [&] { return std::chrono::duration<double>(Clock::now() - start).count(); };
        while (elapsed_s() < seconds && !network.is_interrupted()) {
            client.tick(network, elapsed_s());
            network.run_until(Clock::now() +
                              std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(tick_s)));
        }
        return client.report() ? 0 : 1;
    } catch (const std::exception &failure) {
        std::fprintf(stderr, "client: %s\n", failure.what());
        return 1;
    }
}
