#include "core/flow.hpp"

#include <algorithm>

namespace ows::core {
namespace {

constexpr double fewest_bytes = 16 << 10;
constexpr double latency_period_s = 10;
constexpr double spare_memory_s = 0.15;

} // namespace

double Flow::latency_s() const noexcept {
    return std::max(0.0, earlier_least_s_ < 0 ? least_s_ : std::min(least_s_, earlier_least_s_));
}

bool Flow::has_spare_slot() const noexcept { return static_cast<double>(in_flight_bytes_) < 0.4 * limit_bytes_; }

double Flow::delay_s() const noexcept {
    const double queue_s = bytes_per_s_ > 0 ? static_cast<double>(in_flight_bytes_) / bytes_per_s_ : 0;
    return std::max({usual_s_, latency_s(), std::min(queue_s, 2 * usual_s_)}) + (2 * frame_s_);
}

void Flow::note_update(double now_s) noexcept {
    frame_s_ += (std::clamp(now_s - last_update_s_, 1.0 / 60, 0.1) - frame_s_) / 8;
    last_update_s_ = now_s;
    spare_ += ((has_slot() ? 1 : 0) - spare_) * frame_s_ / spare_memory_s;
}

void Flow::measure(std::uint64_t ahead_bytes, double elapsed_s, double now_s) noexcept {
    elapsed_s = std::max(elapsed_s, 1e-6);
    if (least_s_ < 0 || now_s >= period_end_s_) {
        earlier_least_s_ = least_s_;
        least_s_ = elapsed_s;
        period_end_s_ = now_s + latency_period_s;
    }
    least_s_ = std::min(least_s_, elapsed_s);

    const double latency = latency_s();
    const double allowance_s = std::max(2 * frame_s_, latency * 0.12);
    const auto ahead = static_cast<double>(ahead_bytes);
    usual_s_ += (elapsed_s - usual_s_) * (elapsed_s > usual_s_ ? 0.25 : 0.03);
    if (elapsed_s > 1.25 * latency) {
        const double sample = ahead / (elapsed_s - latency);
        bytes_per_s_ += (sample - bytes_per_s_) * (bytes_per_s_ > 0 ? 0.1 : 1);
    }
    const double factor = (latency + allowance_s) / elapsed_s;
    if (factor >= 1) {
        // On a slow link with no queue the factor is near 1, and doubling finds the bandwidth sooner.
        const double growth = std::max(factor, 2 - ((elapsed_s - latency) / allowance_s));
        limit_bytes_ = std::max(limit_bytes_, ahead * std::min(growth, 4.0));
    } else if (ahead >= limit_bytes_ / 4) {
        limit_bytes_ += std::min(0.0, (ahead * factor) - limit_bytes_) / 4;
    }
    limit_bytes_ = std::clamp(limit_bytes_, fewest_bytes, static_cast<double>(most_bytes));
}

// A merged read holds its first chunk back until its last has come, so it stays a small part of the flow.
std::uint64_t Flow::merged_read_bytes() const noexcept {
    return std::clamp<std::uint64_t>(static_cast<std::uint64_t>(limit_bytes_ / 4), 0, 512 << 10);
}

// From the page cache or flash, a read costs about as much as 4 KiB more of one. Where each costs a seek or a
// round trip, the gap may be a fair share of what the device moves in that time.
std::uint64_t Flow::merged_gap_bytes() const noexcept {
    constexpr std::uint64_t page = 4096;
    if (latency_s() < 1e-3) return page;
    return std::clamp<std::uint64_t>(static_cast<std::uint64_t>(limit_bytes_ / 64), 0, 64 << 10);
}

} // namespace ows::core
