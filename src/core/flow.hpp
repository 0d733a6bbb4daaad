#pragma once

#include <cstdint>

namespace ows::core {

// Decides how much may be in flight: enough to keep the device busy until the next update, and no more, since
// what has been started can no longer be overtaken.
//
// It watches how long work takes. The least that it has taken lately is the device's latency, and the rest is
// queueing, which it holds near two frames by growing or shrinking the limit.
class Flow {
public:
    static constexpr std::uint64_t most_bytes = 8U << 20U;

    // A chunk counts as its stored size plus this, for the work of handling it.
    static constexpr std::uint32_t chunk_overhead_bytes = 64;
    // What a request to a source, or a run of prepare, counts as.
    static constexpr std::uint32_t request_bytes = 4096;

    [[nodiscard]] bool has_slot() const noexcept { return static_cast<double>(in_flight_bytes_) < limit_bytes_; }
    // For what is unlikely to be needed, which may use only a device that has little else to do.
    [[nodiscard]] bool has_spare_slot() const noexcept;
    [[nodiscard]] std::uint64_t in_flight_bytes() const noexcept { return in_flight_bytes_; }

    void begin(std::uint64_t bytes) noexcept { in_flight_bytes_ += bytes; }
    void end(std::uint64_t bytes) noexcept { in_flight_bytes_ -= bytes; }
    // A piece of work took `elapsed_s`, with `ahead_bytes` in flight at its start, its own included.
    void measure(std::uint64_t ahead_bytes, double elapsed_s, double now_s) noexcept;
    void note_update(double now_s) noexcept;

    // Reads are merged up to this size, and across gaps of up to this size.
    [[nodiscard]] std::uint64_t merged_read_bytes() const noexcept;
    [[nodiscard]] std::uint64_t merged_gap_bytes() const noexcept;

    [[nodiscard]] double latency_s() const noexcept;
    // The share of recent updates that ended with a slot free.
    [[nodiscard]] double spare() const noexcept { return spare_; }
    // 0 until the device has been kept busy.
    [[nodiscard]] double bytes_per_s() const noexcept { return bytes_per_s_; }
    // From asking for a chunk now to the update that delivers it.
    [[nodiscard]] double delay_s() const noexcept;

private:
    double limit_bytes_ = 256 << 10;
    std::uint64_t in_flight_bytes_ = 0;
    double frame_s_ = 1.0 / 60;
    double last_update_s_ = 0;
    // The least time taken in this period and the one before; negative without a sample.
    double least_s_ = -1, earlier_least_s_ = -1;
    double period_end_s_ = 0;
    double bytes_per_s_ = 0;
    double spare_ = 1;
    double usual_s_ = 0; // Quick to rise and slow to fall.
};

} // namespace ows::core
