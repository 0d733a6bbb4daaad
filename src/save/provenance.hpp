#pragma once

// What a save's generated world was made from. It is kept in records of the library's own.

#include "save/journal.hpp"

namespace ows::save {

// The record that holds the version of a layer's generator, as decimal text.
[[nodiscard]] inline std::string generator_record(const std::string &layer) { return "owstream.generator " + layer; }

// True for those records.
[[nodiscard]] bool is_provenance(std::string_view record);

// The world's seed: the one given, or for 0 the save's. Throws if the save has another.
[[nodiscard]] std::uint64_t settle_seed(Journal &journal, std::uint64_t given);

// Notes the seed, and the version of a layer's generator. Throws if the save has another, unless it `upgrades`.
void note_generator(Journal &journal, std::uint64_t seed, const std::string &layer, std::uint32_t version,
                    bool upgrades);

} // namespace ows::save
