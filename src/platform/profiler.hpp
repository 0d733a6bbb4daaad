#pragma once

#include <owstream/owstream.h>

#include <cstdint>

namespace ows::platform {

// The host's hooks for a profiler. Both are set, or neither.
struct Profiler {
    decltype(ows_world_desc::on_zone_begin) begin = nullptr;
    decltype(ows_world_desc::on_zone_end) end = nullptr;
    void *user = nullptr;
};

// A zone of the profiler, for as long as this lives. What a hook throws is dropped: looking on must change nothing.
class Zone {
public:
    // `name` is a literal.
    Zone(const Profiler &profiler, const char *name) noexcept {
        if (profiler.begin != nullptr) [[unlikely]]
            begin(profiler, name);
    }
    Zone(const Zone &) = delete;
    Zone &operator=(const Zone &) = delete;
    ~Zone() {
        if (profiler_ != nullptr) [[unlikely]]
            end();
    }

private:
    void begin(const Profiler &profiler, const char *name) noexcept;
    void end() const noexcept;

    const Profiler *profiler_ = nullptr; // Null unless the zone has begun.
    const char *name_ = nullptr;
    std::uint64_t token_ = 0;
};

} // namespace ows::platform
