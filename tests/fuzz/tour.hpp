#pragma once

#include "fuzz/harness.hpp"

namespace ows::fuzz {

// Opens a world, and does with it what a tool and a game would: describes, lists, reads, verifies, streams, queries
// and edits it. Only the files' names of `desc` are needed.
void tour(ows_world_desc desc);

} // namespace ows::fuzz
