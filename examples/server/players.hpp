#pragma once

#include "game.hpp"
#include "wire.hpp"

#include <list>

// The connected players. Each has a record, whose lease says which server has the player: a server pins it when the
// player comes, lets them in once it holds it, and gives it up when they go. So a player is never on two at once.
class Players {
public:
    explicit Players(ows_world *world) : world_(world) {}

    void let_in(std::unique_ptr<Link> link) { all_.emplace_back().link = std::move(link); }
    // Before the update: does what they have asked for.
    void listen();
    // After it: sends each what is new to them, or sends them on to another server.
    void tell();
    // Before the world is closed.
    void save_all();
    [[nodiscard]] std::size_t size() const { return all_.size(); }

private:
    struct Player {
        std::unique_ptr<Link> link; // Null once they are to go.
        std::string record;         // Empty until they have said hello.
        ows_observer observer = 0;  // 0 until they are let in.
        PlayerState state;
        int ticks_since_save = 0;
    };

    void hear(Player &player, const Link::Message &message);
    void admit(Player &player);
    void dig(Player &player, const Block &block);
    void save(Player &player);
    void send_on(Player &player);
    void remove(Player &player);

    ows_world *world_;
    std::list<Player> all_;
};
