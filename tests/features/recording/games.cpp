#include "features/recording/games.hpp"

#include "replay/device.hpp"
#include "support/api.hpp"
#include "support/temp_dir.hpp"

#include <owstream/generators.h>
#include <owstream/inspect.h>
#include <owstream/pack.h>
#include <owstream/streaming.h>

#include <cmath>
#include <deque>
#include <random>

namespace ows::test {
namespace {

std::uint32_t noise_at(const ows_key &key) {
    return static_cast<std::uint32_t>(
        std::mt19937(static_cast<std::uint32_t>((key.x * 7919) + (key.y * 104729) + (key.z * 31) + key.lod))());
}

void must(ows_status status) {
    if (status != OWS_OK) FAIL(ows_status_text(status));
}

// A world on a device, and a loop of frames.
class SimulatedGame {
public:
    SimulatedGame(const SimulatedGame &) = delete;
    SimulatedGame &operator=(const SimulatedGame &) = delete;

    Played played;

protected:
    SimulatedGame(const Session &session, double fps)
        : session_(session), device_(tools::make_device(tools::parse_device(session.device))), fps_(fps) {}
    virtual ~SimulatedGame() = default;
    virtual void on_event(const ows_event &event) = 0;

    void open(ows_world_desc desc, bool polls) {
        desc.budget_bytes = session_.budget_bytes;
        desc.user = this;
        if (!polls)
            desc.on_event = [](void *user, ows_world *, const ows_event *event) {
                static_cast<SimulatedGame *>(user)->take(*event);
            };
        device_->attach(desc, [](void *user) { return static_cast<SimulatedGame *>(user)->device_->now_s(); });
        polls_ = polls;
        must(ows_world_open(&desc, &world_, nullptr));
        if (session_.recording.empty()) return;
        must((session_.is_traced ? ows_world_set_trace : ows_world_set_recording)(world_, session_.recording.c_str(),
                                                                                  nullptr));
    }

    void close() {
        device_->drain();
        while (ows_world_close(world_, 30, nullptr) == OWS_POLL_FIRST) poll();
    }

    void begin_frame() { device_->run_until(world_, time_s_ += 1 / fps_); }
    void update() {
        must(ows_world_update(world_, 1000 + time_s_, nullptr));
        if (polls_) poll();
    }
    [[nodiscard]] std::uint32_t readiness(ows_observer observer) const {
        auto info = sized<ows_observer_info>();
        must(ows_observer_get_info(world_, observer, &info, nullptr));
        return info.readiness;
    }

    const Session &session_;
    std::unique_ptr<tools::Device> device_;
    ows_world *world_ = nullptr;
    double time_s_ = 0;

private:
    void take(const ows_event &event) {
        played.loads += event.kind == OWS_EVENT_LOAD ? 1 : 0;
        on_event(event);
    }
    void poll() {
        ows_event event{};
        for (std::uint32_t count = 0; ows_world_poll(world_, &event, 1, &count, nullptr) == OWS_OK && count > 0;)
            take(event);
    }

    double fps_;
    bool polls_ = false;
};

class EndlessGame final : public SimulatedGame {
public:
    explicit EndlessGame(const Session &session) : SimulatedGame(session, 60) {
        auto desc = sized<ows_world_desc>();
        desc.hysteresis_s = 0.5;
        open(desc, false);
        add_layers();
        const std::array<ows_layer_radius, 2> layers{{{voxels, 0, 56, 32, 0, 5, {}}, {hills, 0, 200, 100, 3, 0, {}}}};
        const ows_window_shape flat{voxels, 0, {56, 56, 24}, {}, {}, {}};
        auto camera = sized<ows_observer_desc>();
        camera.name = "camera";
        camera.layers = layers.data();
        camera.layer_count = layers.size();
        camera.shapes = &flat;
        camera.shape_count = 1;
        must(ows_observer_add(world_, &camera, &camera_, nullptr));
        while (!frame() && time_s_ < 20) {
        }
        fly();
        close();
    }

private:
    static constexpr std::uint32_t voxels = 0, hills = 1;

    void add_layers() {
        auto layer = sized<ows_layer_desc>();
        layer.name = "voxels";
        std::ranges::fill(layer.cell_size, 16);
        must(ows_layer_add(world_, &layer, nullptr, nullptr));
        auto generator = sized<ows_generator_desc>();
        generator.max_chunk_bytes = 6000;
        generator.user = this;
        generator.generate = [](void *user, ows_scope *scope, const ows_key *key, std::uint64_t) {
            const std::string bytes(1000 + (noise_at(*key) % 5000), 'v');
            static_cast<EndlessGame *>(user)->device_->spend(static_cast<double>(bytes.size()) * 1e-7);
            const ows_write write{OWS_WRITE_CHUNK, 0, *key, nullptr, bytes.data(), bytes.size(), nullptr, {}};
            return key->z > 0 ? OWS_OK : ows_scope_write(scope, &write, 1, nullptr);
        };
        must(ows_generator_add(world_, &generator, nullptr));
        layer = {sizeof layer, 9000, "hills", {64, 64, 0}, nullptr, this, 3, 0};
        layer.source = [](void *user, const ows_request *request) {
            const std::uint32_t noise = noise_at(request->key);
            static_cast<EndlessGame *>(user)->device_->after(0.05 + (noise % 200 * 1e-3), [noise, asked = *request] {
                const std::string bytes(3000 + (noise % 6000), 'h');
                ows_request_complete(asked.world, asked.id, OWS_OK, bytes.data(), bytes.size(), nullptr);
            });
        };
        must(ows_layer_add(world_, &layer, nullptr, nullptr));
        const ows_layer_rules rules{sizeof rules, OWS_RULES_UPLOADS, nullptr, 0};
        must(ows_layer_set_rules(world_, hills, &rules, nullptr));
        must(ows_pool_set(world_, "video", 8 << 20, nullptr, nullptr));
    }

    void on_event(const ows_event &event) override {
        if (event.kind == OWS_EVENT_EVICT)
            std::erase_if(uploads_, [&](const auto &one) { return Id::of(one.key) == Id::of(event.key); });
        if (event.kind != OWS_EVENT_LOAD) return;
        device_->spend(static_cast<double>(event.size) * 4e-8);
        if (event.key.layer == hills) return uploads_.push_back(event);
        must(ows_chunk_set_cost(world_, &event.key, event.size / 2, 0, nullptr));
    }

    // True if the camera is ready.
    bool frame(const std::function<void()> &move = {}) {
        begin_frame();
        for (int count = 0; count < 2 && !uploads_.empty(); ++count, uploads_.pop_front()) {
            const ows_event &load = uploads_.front();
            if (ows_chunk_set_pool_cost(world_, &load.key, 0, 2 * load.size, nullptr) != OWS_OK) break;
            must(ows_chunk_set_usable(world_, &load.key, nullptr));
        }
        if (move) move();
        update();
        return readiness(camera_) == OWS_READINESS_READY;
    }

    void fly() {
        const double speed = 30 * session_.pace, start_s = time_s_;
        const auto place = [&](double at_s) {
            const double gone = speed * (at_s < 2 ? at_s * at_s / 4 : at_s - 1);
            return Point{gone, 60 * std::sin(gone / 90), 0};
        };
        std::vector<ows_waypoint> route;
        route.reserve(6);
        for (int second = 0; second < 6; ++second)
            route.push_back({{place(second)[0], place(second)[1], 0}, 1000 + start_s + second, 0, 0, {}});
        must(ows_observer_set_route(world_, camera_, route.data(), static_cast<std::uint32_t>(route.size()), nullptr));
        for (int count = 1; count <= 720; ++count) {
            const auto [x, y, z] = place(count / 60.0);
            const std::array<double, 24> ahead{1, 1, 0, -x - y, 1, -1, 0, y - x};
            const bool jumps = session_.pace > 1 && count == 600;
            played.late_frames += frame([&, at = Point{x, y + (session_.pace > 1 && count >= 600 ? 900 : 0), z}] {
                must(jumps ? ows_observer_teleport(world_, camera_, 0, at[0], at[1], at[2], nullptr)
                           : ows_observer_move(world_, camera_, at[0], at[1], at[2], nullptr));
                must(ows_observer_set_view(world_, camera_, ahead.data(), nullptr));
            })
                                      ? 0
                                      : 1;
        }
    }

    ows_observer camera_ = 0;
    std::deque<ows_event> uploads_;
};

constexpr int server_side = 96;
constexpr double server_cell = 16;

class ServerGame final : public SimulatedGame {
public:
    ServerGame(const std::string &pack, const Session &session, bool edits) : SimulatedGame(session, 20) {
        const std::string save = folder_.path("server.save");
        auto desc = sized<ows_world_desc>();
        desc.path = pack.c_str();
        desc.save = save.c_str();
        open(desc, true);
        for (int tick = 0; tick < 400; ++tick) {
            begin_frame();
            if (tick % 8 == 0) join();
            if (tick % 50 == 49) leave();
            for (Player &player : players_) walk(player);
            if (tick % 20 == 19 && session.pace > 1) respawn(players_[players_.size() / 2]);
            if (tick % 10 == 9 && edits) edit_and_wander();
            update();
            bool is_late = false;
            for (Player &player : players_) {
                const std::uint32_t state = readiness(player.observer);
                player.has_arrived = player.has_arrived || state != OWS_READINESS_PENDING;
                is_late = is_late || (player.has_arrived && state != OWS_READINESS_READY);
            }
            played.late_frames += is_late ? 1 : 0;
        }
        close();
    }

private:
    struct Player {
        ows_observer observer = 0;
        Point at{};
        double heading = 0, speed = 0;
        bool has_arrived = false;
    };

    double between(double low, double high) {
        return low + ((high - low) * static_cast<double>(random_()) / 4294967296.0);
    }

    void on_event(const ows_event &) override {}

    void join() {
        Player &player = players_.emplace_back();
        player = {0, {between(400, 1100), between(400, 1100), 0}, between(0, 6.28)};
        auto desc = sized<ows_observer_desc>();
        std::ranges::copy(player.at, desc.position);
        desc.radius = 64;
        desc.required_radius = 32;
        desc.shape = OWS_SHAPE_BOX;
        must(ows_observer_add(world_, &desc, &player.observer, nullptr));
    }

    void leave() {
        must(ows_observer_remove(world_, players_.front().observer, nullptr));
        players_.pop_front();
    }

    void respawn(Player &player) {
        if (!player.has_arrived) return;
        player.at = {between(400, 1100), between(400, 1100), 0};
        must(ows_observer_teleport(world_, player.observer, 0, player.at[0], player.at[1], 0, nullptr));
    }

    void walk(Player &player) {
        if (!player.has_arrived) return;
        player.speed = std::min(player.speed + (0.2 * session_.pace), 8 * session_.pace);
        player.heading += 0.04 * session_.pace * std::sin(player.at[0] + player.at[1]);
        player.at[0] += player.speed / 20 * std::cos(player.heading);
        player.at[1] += player.speed / 20 * std::sin(player.heading);
        must(ows_observer_move(world_, player.observer, player.at[0], player.at[1], 0, nullptr));
    }

    void edit_and_wander() {
        const Point &at = players_[random_() % (1 + (players_.size() / 2))].at;
        const ows_key cell{static_cast<int>(at[0] / server_cell), static_cast<int>(at[1] / server_cell), 0, 0, 0, 0};
        const std::string bytes(2000, 'e');
        const ows_write write{OWS_WRITE_CHUNK, 0, cell, nullptr, bytes.data(), bytes.size(), nullptr, {}};
        static_cast<void>(ows_world_write(world_, &write, 1, nullptr));
        std::vector<ows_entity> mobs(20000);
        std::uint64_t cursor = 0;
        std::uint32_t count = 0;
        must(ows_entity_list(world_, &cursor, mobs.data(), 20000, &count, nullptr));
        for (ows_entity &mob : std::span(mobs).first(count)) {
            mob.position[mob.id % 2] += mob.id % 4 < 2 ? 0.5 : -0.5;
            static_cast<void>(ows_entity_move(world_, &mob.id, mob.position, 1, nullptr));
        }
    }

    TempDir folder_;
    std::mt19937 random_{7};
    std::deque<Player> players_;
};

} // namespace

Played play_endless(const Session &session) { return EndlessGame(session).played; }

Played play_server(const std::string &pack, const Session &session, bool edits) {
    return ServerGame(pack, session, edits).played;
}

void write_server_pack(const std::string &path) {
    Packer pack(path);
    pack.layer("ground", {server_cell, server_cell, 0})
        .layer("mobs", {server_cell, server_cell, 0}, "owstream.entities");
    std::uint64_t id = 0;
    for (int y = 0; y < server_side; ++y) {
        for (int x = 0; x < server_side; ++x) {
            const std::uint32_t noise = noise_at({x, y, 0, 0, 0, 0});
            pack.chunk({x, y}, std::string(1000 + (noise % 3000), 'g'));
            std::vector<ows_entity> mobs(noise % 7);
            for (ows_entity &mob : mobs) {
                mob.id = ++id;
                mob.position[0] = (x * server_cell) + static_cast<double>(id * 7 % 16);
                mob.position[1] = (y * server_cell) + static_cast<double>(id * 11 % 16);
            }
            const ows_key cell{x, y, 0, 0, 1, 0};
            if (!mobs.empty())
                must(ows_pack_add_entities(pack.get(), &cell, mobs.data(), static_cast<std::uint32_t>(mobs.size()),
                                           nullptr));
        }
    }
    pack.finish();
}

} // namespace ows::test
