#pragma once

#include <algorithm>
#include <cstdint>

namespace ows::core {

// The one account of chunk memory. Bytes are taken before they are allocated, and given back when freed.
class Budget {
public:
    static constexpr std::uint64_t largest_limit = std::uint64_t{1} << 62U;

    explicit Budget(std::uint64_t limit_bytes) noexcept { set_limit(limit_bytes); }

    void set_limit(std::uint64_t bytes) noexcept { limit_ = std::min(bytes, largest_limit); }
    void take(std::uint64_t bytes) noexcept {
        used_ += bytes;
        peak_ = std::max(peak_, used_);
    }
    void give_back(std::uint64_t bytes) noexcept { used_ -= bytes; }

    // Used bytes that will come back by themselves, such as those of a cancelled read. Nothing else need go for them.
    void begin_draining(std::uint64_t bytes) noexcept { draining_ += bytes; }
    void end_draining(std::uint64_t bytes) noexcept { draining_ -= bytes; }

    // Negative when the host's declared costs, or a lowered limit, have put it over.
    [[nodiscard]] std::int64_t room() const noexcept {
        return static_cast<std::int64_t>(limit_) - static_cast<std::int64_t>(used_);
    }
    [[nodiscard]] bool fits(std::uint64_t bytes) const noexcept { return used_ + bytes <= limit_; }
    [[nodiscard]] std::uint64_t limit() const noexcept { return limit_; }
    [[nodiscard]] std::uint64_t used() const noexcept { return used_; }
    [[nodiscard]] std::uint64_t peak() const noexcept { return peak_; }
    [[nodiscard]] std::uint64_t draining() const noexcept { return draining_; }

    friend bool operator==(const Budget &, const Budget &) = default;

private:
    std::uint64_t limit_ = 0;
    std::uint64_t used_ = 0;
    std::uint64_t peak_ = 0;
    std::uint64_t draining_ = 0;
};

} // namespace ows::core
