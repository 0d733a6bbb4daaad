#pragma once

#include "residency/scheduler.hpp"

namespace ows::exec {

// Decides how much may be in flight on one device: enough to keep it busy until the next update, and no more, since
// what has been started can no longer be overtaken.
//
// It watches how long work takes. The least that it has taken lately is the device's latency, and the rest is
// queueing, which it holds near two frames by growing or shrinking the limit. Work that is slow with next to nothing
// ahead of it shows that the device itself has slowed, and the latency is then taken anew.
class Flow {
public:
    // A chunk counts as its stored size plus this, for the work of handling it.
    static constexpr std::uint32_t chunk_overhead_bytes = 64;

    // One piece of work on the device.
    struct Load {
        std::uint64_t bytes = 0;
        std::uint64_t ahead_bytes = 0; // In flight at its start, its own included.
        std::uint32_t ahead_count = 0; // The same in pieces.
        bool is_required = false;
    };

    [[nodiscard]] residency::Allowance allowance() const noexcept;
    [[nodiscard]] std::uint64_t in_flight_bytes() const noexcept { return in_flight_bytes_; }

    [[nodiscard]] Load begin(std::uint64_t bytes, bool is_required) noexcept;
    void end(const Load &load) noexcept;
    void measure(const Load &load, double elapsed_s, double now_s) noexcept;
    // Other work has taken this long, which is all that is known until the first measure.
    void hint(double elapsed_s) noexcept { hinted_s_ = hinted_s_ < 0 ? elapsed_s : std::min(hinted_s_, elapsed_s); }
    void note_update(double now_s) noexcept;

    // Reads are merged up to this size, and across gaps of up to this size.
    [[nodiscard]] std::uint64_t merged_read_bytes() const noexcept;
    [[nodiscard]] std::uint64_t merged_gap_bytes() const noexcept;

    [[nodiscard]] double latency_s() const noexcept;
    // The share of recent updates that ended with room for more.
    [[nodiscard]] double spare() const noexcept { return spare_; }
    // 0 until the device has been kept busy.
    [[nodiscard]] double bytes_per_s() const noexcept { return bytes_per_s_; }
    // From asking for a chunk now to the update that delivers it.
    [[nodiscard]] double delay_s() const noexcept;

private:
    void measure_latency(const Load &load, double elapsed_s, double now_s) noexcept;
    void limit_count(const Load &load, double factor) noexcept;
    [[nodiscard]] double allowed_queueing_s() const noexcept { return std::max(2 * frame_s_, latency_s() * 0.12); }

    double limit_bytes_ = 256 << 10;
    double calm_limit_bytes_ = 0; // The limit when work last came back in good time.
    std::uint64_t in_flight_bytes_ = 0, required_bytes_ = 0;
    // Where each piece costs a seek, a limit in bytes that large pieces have earned would let in far too many small
    // ones.
    double limit_count_ = 4096;
    std::uint32_t in_flight_count_ = 0;
    double frame_s_ = 1.0 / 60;
    double last_update_s_ = 0;
    // The least time taken in this period and the one before; negative without a sample.
    double least_s_ = -1, earlier_least_s_ = -1, hinted_s_ = -1;
    std::uint64_t quickest_bytes_ = 0; // The size of the work that took the least.
    double period_end_s_ = 0;
    double bytes_per_s_ = 0;
    double spare_ = 1;
    double usual_s_ = 0; // Quick to rise and slow to fall.
};

} // namespace ows::exec
