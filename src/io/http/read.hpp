#pragma once

#include "io/http/part.hpp"
#include "io/http/suspects.hpp"
#include "io/remote.hpp"

#include <algorithm>

namespace ows::io::http {

struct Read {
    std::shared_ptr<Part> part;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    std::uint64_t needed = 0; // If the cache has this much, the rest is not worth a request.
    bool blocks = false;      // A caller waits for it, so it is tried even while the server is down.
    bool interruptible = true;
    bool cache_only = false;
    std::function<void(const Fetched &)> done{};
};

// A read on its way. `bytes` covers it in whole blocks of the cache, and those that are missing come from the server.
struct Progress {
    Read read;
    std::uint64_t start = 0; // Of `bytes`, in the file.
    format::Bytes bytes{};
    std::uint64_t missing_from = 0, missing_to = 0;
    Answer fetched{};
    std::uint64_t successes_before = 0;
    double patience_s = 0;
    int disagreements = 0;
    bool has_waited = false;
    Suspects::Advice advice{};
    Place beside_main{}; // Where a slice was expected when it was asked for.
    std::optional<Error> failure{};

    [[nodiscard]] Suspects::Range range() const noexcept { return {read.part->id, read.offset, read.needed}; }

    // The pack's client may be gone after this.
    void finish() const {
        if (failure) return read.done({failure->status(), {}, failure->what()});
        const auto skipped = static_cast<std::size_t>(std::min<std::uint64_t>(read.offset - start, bytes.size()));
        const auto size = static_cast<std::size_t>(std::min<std::uint64_t>(read.size, bytes.size() - skipped));
        read.done({OWS_OK, format::ByteView(bytes).subspan(skipped, size), {}, fetched.took_one_trip && !has_waited});
    }

    void end_at(std::uint64_t offset) {
        const std::uint64_t size = std::max(offset, start) - start;
        if (size < bytes.size()) bytes.resize(static_cast<std::size_t>(size));
    }
};

} // namespace ows::io::http
