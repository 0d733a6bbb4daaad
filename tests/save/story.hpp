#pragma once

// A game whose whole state follows from the number of its last frame, which it keeps in a record. Each frame changes
// chunks, records and entities, so a save that holds parts of two frames matches no number.

#include "save/game.hpp"

namespace ows::test::story {

[[nodiscard]] std::vector<Thing> authored_things();
constexpr int cells = 8;

// Adds the observer, and returns the number of the last frame that was played.
int resume(Game &game);
// Makes the changes of one frame, and returns the id that it spawned.
std::uint64_t play(Game &game, int frame);
// Checks that the world is exactly as after one frame, and returns that frame's number.
int check(Game &game, const Stage &stage);

} // namespace ows::test::story
