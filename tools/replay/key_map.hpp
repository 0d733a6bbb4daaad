#pragma once

#include <owstream/owstream.h>

#include <cstring>
#include <functional>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

namespace ows::tools {

// A key has no padding, so its bytes serve.
struct KeyBytes {
    size_t operator()(const ows_key &key) const noexcept {
        return std::hash<std::string_view>{}({reinterpret_cast<const char *>(&key), sizeof key});
    }
    bool operator()(const ows_key &a, const ows_key &b) const noexcept { return std::memcmp(&a, &b, sizeof a) == 0; }
};

template <class Value>
using KeyMap = std::unordered_map<ows_key, Value, KeyBytes, KeyBytes>;
using KeySet = std::unordered_set<ows_key, KeyBytes, KeyBytes>;

} // namespace ows::tools
