#pragma once

// What a save's generated world was made from. It is kept in records of the library's own.

#include "runtime/save_edits.hpp"

namespace ows::runtime {

// The world's seed: the one given, or for 0 the save's. Throws if the save has another.
[[nodiscard]] std::uint64_t settle_seed(SaveEdits &edits, const Settings &settings);

// Notes the seed, and the version of a layer's generator. Throws if the save has another, unless it `upgrades`.
void note_generator(SaveEdits &edits, const Parts &parts, const std::string &layer, std::uint32_t version,
                    bool upgrades);

} // namespace ows::runtime
