#pragma once

#include <algorithm>
#include <cstdint>

namespace ows::core {

// The one account of chunk memory. Bytes are taken before they are allocated, and given back when freed.
//
// Loads leave headroom for writes, which unsaved bytes use up. Writes may go on to the limit itself.
class Budget {
public:
    static constexpr std::uint64_t largest_limit = std::uint64_t{1} << 62U;

    explicit Budget(std::uint64_t limit_bytes) noexcept { set_limit(limit_bytes); }

    void set_limit(std::uint64_t bytes) noexcept { set(limit_, std::min(bytes, largest_limit)); }
    void take(std::uint64_t bytes) noexcept {
        used_ += bytes;
        peak_ = std::max(peak_, used_);
    }
    void give_back(std::uint64_t bytes) noexcept { used_ -= bytes; }

    // Used bytes that will come back by themselves, such as those of a cancelled read. Nothing else need go for them.
    void begin_draining(std::uint64_t bytes) noexcept { draining_ += bytes; }
    void end_draining(std::uint64_t bytes) noexcept { draining_ -= bytes; }

    void set_headroom(std::uint64_t bytes) noexcept { set(headroom_, bytes); }
    void set_unsaved(std::uint64_t bytes) noexcept { set(unsaved_, bytes); }
    // Room that a refused write is waiting for.
    void set_demand(std::uint64_t bytes) noexcept { set(demand_, bytes); }
    // The same for a marked chunk's. No commit can start before it, so unsaved bytes will not come back by themselves.
    void set_marks_demand(std::uint64_t bytes) noexcept { set(marks_demand_, bytes); }

    // What loads may still take. Negative when costs, writes or a lowered limit have taken more than was left.
    [[nodiscard]] std::int64_t room() const noexcept { return load_limit_ - static_cast<std::int64_t>(used_); }
    [[nodiscard]] std::uint64_t kept_free() const noexcept {
        return std::max(std::max(demand_, marks_demand_), headroom() - std::min(headroom(), unsaved_));
    }
    [[nodiscard]] bool fits(std::uint64_t bytes) const noexcept { return room() >= static_cast<std::int64_t>(bytes); }
    [[nodiscard]] bool fits_write(std::uint64_t bytes) const noexcept { return bytes == 0 || used_ + bytes <= limit_; }
    [[nodiscard]] std::uint64_t largest_load() const noexcept { return limit_ - headroom(); }

    [[nodiscard]] std::uint64_t limit() const noexcept { return limit_; }
    [[nodiscard]] std::uint64_t used() const noexcept { return used_; }
    [[nodiscard]] std::uint64_t peak() const noexcept { return peak_; }
    [[nodiscard]] std::uint64_t excess() const noexcept { return used_ - std::min(used_, limit_); }
    [[nodiscard]] std::uint64_t headroom() const noexcept { return std::min(headroom_, limit_); }
    [[nodiscard]] std::uint64_t unsaved() const noexcept { return unsaved_; }
    [[nodiscard]] std::uint64_t demand() const noexcept { return demand_; }
    [[nodiscard]] std::uint64_t marks_demand() const noexcept { return marks_demand_; }
    [[nodiscard]] std::uint64_t draining() const noexcept {
        return draining_ + (marks_demand_ > 0 ? 0 : unsaved_ - std::min(unsaved_, headroom()));
    }

    friend bool operator==(const Budget &, const Budget &) = default;

private:
    void set(std::uint64_t &term, std::uint64_t bytes) noexcept {
        term = bytes;
        load_limit_ = static_cast<std::int64_t>(limit_) - static_cast<std::int64_t>(kept_free());
    }

    std::uint64_t limit_ = 0;
    std::int64_t load_limit_ = 0;
    std::uint64_t used_ = 0;
    std::uint64_t peak_ = 0;
    std::uint64_t draining_ = 0;
    std::uint64_t headroom_ = 0;
    std::uint64_t unsaved_ = 0;
    std::uint64_t demand_ = 0;
    std::uint64_t marks_demand_ = 0;
};

} // namespace ows::core
