#pragma once

// Games on a simulated device, which count their own loads and late frames.

#include <cstdint>
#include <string>

namespace ows::test {

struct Session {
    std::string device;
    std::uint64_t budget_bytes = 0;
    std::string recording{}; // Empty for none.
    bool is_traced = false;
    // Scales what makes the game late: its speed, or its players' pace. Above 1 there are teleports too.
    double pace = 1;
};

struct Played {
    std::uint64_t loads = 0, late_frames = 0;
};

// A generated world with no pack and no end: voxels from a generator that takes time, and hills in three levels from a
// source, which are uploaded and cost memory in a pool. A camera with a view flies a route, and then jumps.
Played play_endless(const Session &session);

// It polls. Players join, roam and leave, on ground from a pack. With `edits` they change that, and the mobs wander.
void write_server_pack(const std::string &path);
Played play_server(const std::string &pack, const Session &session, bool edits);

} // namespace ows::test
