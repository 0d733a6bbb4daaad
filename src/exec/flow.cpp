#include "exec/flow.hpp"

#include <algorithm>

namespace ows::exec {
namespace {

constexpr double fewest_bytes = 16 << 10;
constexpr double most_bytes = 8 << 20;
constexpr double fewest_pieces = 8, most_pieces = 4096;
constexpr double latency_period_s = 10;
constexpr double spare_memory_s = 0.15;
// What is unlikely to be needed leaves room on the device for what turns out to be.
constexpr double unlikely_share = 0.7;
// A time that nobody would notice, and what a quick device surely moves in it.
constexpr double instant_s = 0.004;
constexpr double instant_bytes = 96 << 10;

} // namespace

double Flow::latency_s() const noexcept {
    return std::max(0.0, earlier_least_s_ < 0 ? least_s_ : std::min(least_s_, earlier_least_s_));
}

residency::Allowance Flow::allowance() const noexcept {
    const auto left = [](double limit, std::uint64_t used) {
        return static_cast<std::int64_t>(limit) - static_cast<std::int64_t>(used);
    };
    const bool is_quick = (least_s_ < 0 ? hinted_s_ : latency_s()) < instant_s;
    // What is required does not wait for the slots that other work has taken.
    const std::int64_t required = std::min(left(limit_bytes_, required_bytes_), left(most_bytes, in_flight_bytes_));
    return {
        left(most_bytes, in_flight_bytes_),
        required,
        left(limit_bytes_, in_flight_bytes_),
        left(unlikely_share * limit_bytes_, in_flight_bytes_),
        static_cast<std::int64_t>(std::min(is_quick ? instant_bytes : bytes_per_s_ * instant_s / 2, limit_bytes_ / 2)),
        left(is_quick ? most_pieces : limit_count_, is_quick ? 0 : in_flight_count_)};
}

Flow::Load Flow::begin(std::uint64_t bytes, bool is_required) noexcept {
    required_bytes_ += is_required ? bytes : 0;
    return {bytes, in_flight_bytes_ += bytes, ++in_flight_count_, is_required};
}

void Flow::end(const Load &load) noexcept {
    in_flight_bytes_ -= load.bytes;
    --in_flight_count_;
    required_bytes_ -= load.is_required ? load.bytes : 0;
}

double Flow::delay_s() const noexcept {
    const double queue_s = bytes_per_s_ > 0 ? static_cast<double>(in_flight_bytes_) / bytes_per_s_ : 0;
    return std::max({usual_s_, latency_s(), std::min(queue_s, 2 * usual_s_)}) + (2 * frame_s_);
}

void Flow::note_update(double now_s) noexcept {
    frame_s_ += (std::clamp(now_s - last_update_s_, 1.0 / 60, 0.1) - frame_s_) / 8;
    last_update_s_ = now_s;
    spare_ += ((static_cast<double>(in_flight_bytes_) < limit_bytes_ ? 1 : 0) - spare_) * frame_s_ / spare_memory_s;
}

void Flow::measure_latency(const Load &load, double elapsed_s, double now_s) noexcept {
    const bool is_slow = elapsed_s > (1.5 * latency_s()) + allowed_queueing_s();
    const bool had_no_queue =
        static_cast<double>(load.ahead_bytes - load.bytes) <= fewest_bytes &&
        static_cast<double>(load.bytes) <= fewest_bytes + (2.0 * static_cast<double>(quickest_bytes_));
    const bool is_first = least_s_ < 0;
    if (!is_slow || is_first) calm_limit_bytes_ = limit_bytes_;
    // If this was only a hiccup, the next work to come back in good time undoes it.
    if (is_slow && had_no_queue) {
        least_s_ = -1;
        limit_bytes_ = std::max(limit_bytes_, calm_limit_bytes_);
    }
    if (least_s_ < 0 || now_s >= period_end_s_) {
        earlier_least_s_ = std::exchange(least_s_, elapsed_s);
        period_end_s_ = now_s + latency_period_s;
    }
    if (elapsed_s > least_s_) return;
    // The first reads are long merged ones, so the index tells the latency better, unless it came from a cache.
    least_s_ = is_first && hinted_s_ > elapsed_s / 4 ? std::min(hinted_s_, elapsed_s) : elapsed_s;
    quickest_bytes_ = load.bytes;
}

// It leaves twice the room that the limit in bytes does, so that it binds only where pieces differ much in size.
void Flow::limit_count(const Load &load, double factor) noexcept {
    const double count = 2 * load.ahead_count * std::min(factor, 4.0);
    limit_count_ =
        factor >= 1 ? std::max(limit_count_, count) : limit_count_ + (std::min(0.0, count - limit_count_) / 4);
    limit_count_ = std::clamp(limit_count_, fewest_pieces, most_pieces);
}

void Flow::measure(const Load &load, double elapsed_s, double now_s) noexcept {
    elapsed_s = std::max(elapsed_s, 1e-6);
    measure_latency(load, elapsed_s, now_s);

    const double latency = latency_s();
    const double allowance_s = allowed_queueing_s();
    const auto ahead = static_cast<double>(load.ahead_bytes);
    usual_s_ += (elapsed_s - usual_s_) * (elapsed_s > usual_s_ ? 0.25 : 0.06);
    if (elapsed_s > 1.25 * latency) {
        const double sample = ahead / (elapsed_s - latency);
        bytes_per_s_ += (sample - bytes_per_s_) * (bytes_per_s_ > 0 ? 0.1 : 1);
    }
    const double factor = (latency + allowance_s) / elapsed_s;
    if (factor >= 1 || load.ahead_count >= fewest_pieces / 2) limit_count(load, factor);
    if (factor >= 1) {
        // On a slow link with no queue the factor is near 1, and doubling finds the bandwidth sooner.
        const double growth = std::max(factor, 2 - ((elapsed_s - latency) / allowance_s));
        limit_bytes_ = std::max(limit_bytes_, ahead * std::min(growth, 4.0));
    } else if (ahead >= limit_bytes_ / 4) {
        limit_bytes_ += std::min(0.0, (ahead * factor) - limit_bytes_) / 4;
    }
    limit_bytes_ = std::clamp(limit_bytes_, fewest_bytes, most_bytes);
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

} // namespace ows::exec
