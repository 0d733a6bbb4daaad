#pragma once

// How every store keeps a layer, and the limits of names. All but `encode` throw format::Malformed.

#include "save/contents.hpp"

namespace ows::save::entry {

[[nodiscard]] format::Bytes encode(const SavedNames::Layer &layer);
[[nodiscard]] SavedNames::Layer decode_layer(format::ByteView value);
// These throw past a limit.
void check(const SavedNames::Layer &layer);
std::string checked_name(std::string_view name);
std::string checked_record_name(std::string_view name);

} // namespace ows::save::entry
