#pragma once

// What the server and the client agree on.

#include <owstream/owstream.h>

#include <array>
#include <cstdint>
#include <stdexcept>

using Position = std::array<double, 3>; // Z is up, and a block is one unit.

constexpr double tick_s = 0.05;
constexpr double sight = 48;
// A server leases the zones within this distance of its players.
constexpr double reach = 8;

// The first byte of each message. The rest is the struct of that name, as it lies in memory.
enum class Say : std::uint8_t {
    hello,   // To the server: the player's name, as text.
    walk,    // A Position.
    dig,     // A Block.
    welcome, // To the client: a PlayerState.
    packet,  // The bytes of ows_observer_poll.
    go_to    // The port of the server that holds the player's zone, as text.
};

struct Block {
    std::int32_t x, y, z;
};

// Also the player's record in the save.
struct PlayerState {
    Position position{8, 8, 24};
    std::uint64_t blocks_dug = 0;
};

// Throws the library's message for a failure. Call it as check(ows_...(..., &last_error)).
inline ows_error last_error;
inline void check(ows_status status) {
    if (status < 0) throw std::runtime_error(last_error.message);
}

template <class Struct>
Struct sized() {
    Struct value{};
    value.struct_size = sizeof value;
    return value;
}
