#pragma once

#include "base/error.hpp"

#include <cstdint>
#include <string>
#include <string_view>

namespace ows {

inline std::string in_quotes(std::string_view name) { return std::string(1, '"').append(name).append(1, '"'); }

// The sentence for any damage to a pack.
inline Error damage(const std::string &path, const std::string &part, std::uint64_t offset, std::string_view cause) {
    return {OWS_ERROR_CORRUPT, in_quotes(path) + ", byte " + std::to_string(offset) + ": " + part +
                                   " is damaged: " + std::string(cause) + ". Restore the file, or pack it again."};
}

} // namespace ows
