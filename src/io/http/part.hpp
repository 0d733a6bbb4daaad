#pragma once

#include "io/http/answer.hpp"

#include <atomic>

namespace ows::io::http {

// The main file of a pack, or one of its slices.
struct Part {
    Part(Url at, std::uint64_t cache_id, bool slice, std::uint64_t bytes)
        : url(std::move(at)), id(cache_id), is_slice(slice), size(bytes) {}

    Url url;          // Before any redirect.
    std::uint64_t id; // In the cache. It differs between versions of the file.
    bool is_slice;
    std::atomic<std::uint64_t> size;
    std::optional<Place> moved_to; // Only Redirects touches it, under its lock.
};

} // namespace ows::io::http
