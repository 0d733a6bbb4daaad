// Entities that appear and disappear, as a few packed arrays. A value for each entity would cost too much of a frame.
#pragma once

#include "variant.hpp"

#include <owstream/entities.h>

namespace owsgd {

// Gives a dictionary for each cell, with:
//   cell     its key
//   ids      one for each entity, in rising order
//   numbers  ten for each: its position, the least and the greatest corner of its bounds, and its distance
//   data     all their bytes, and `ends` where each entity's end
//   kinds    for each, an index into `names`, which holds a type and its assets, parted by the character 31
//   bounds   the box round them all, relative to the first one's position
[[nodiscard]] Array from_appearances(std::span<const ows_entity> entities);

// Gives a dictionary of `cell`, `lasts` and `ids`, in rising order, for each cell. Those that were destroyed or
// replaced do not last.
[[nodiscard]] Array from_disappearances(std::span<const ows_entity> entities);

} // namespace owsgd
