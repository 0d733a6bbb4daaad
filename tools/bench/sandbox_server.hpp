#pragma once

#include "save_files.hpp"

#include <random>

namespace ows::bench {

// The server of a multiplayer sandbox, with a save. 500 players walk over 4,000 x 4,000 generated blocks, dig twice a
// second and have their records written once a second. 100,000 mobs all move in each of 20 ticks a second.
class SandboxServer {
public:
    static constexpr std::size_t player_count = 500, mob_count = 100000;
    static constexpr double sight = 128, tick_s = 0.05;
    static constexpr std::uint32_t blocks_layer = 0, mobs_layer = 1;

    struct Player {
        std::array<double, 3> position;
        double heading;
        ows_observer observer = 0;
    };

    // Every player is subscribed, and has its whole window.
    explicit SandboxServer(const ScratchSave &save);

    // All but telling the clients.
    void tick();

    [[nodiscard]] World &world() noexcept { return world_; }
    [[nodiscard]] std::span<const Player> players() const noexcept { return players_; }

private:
    double between(double low, double high);
    void add_layers();
    void spawn();
    void play(Player &player, std::size_t number);

    World world_;
    std::mt19937 random_{1};
    std::vector<Player> players_;
    std::vector<std::uint64_t> ids_;
    std::vector<double> positions_, steps_;
    std::uint64_t ticks_ = 0;
};

} // namespace ows::bench
