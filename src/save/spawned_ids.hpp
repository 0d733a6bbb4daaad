#pragma once

#include "save/leases.hpp"

#include <algorithm>
#include <chrono>

namespace ows::save {

// Gives out the numbers of spawned entities: one run that never ends, or blocks that no other server has.
class SpawnedIds {
public:
    // Above all that the clock gives, and far enough below 2^62 that ids never leave their range.
    static constexpr std::uint64_t highest_first = std::uint64_t{3} << 60U;

    // Ids that were handed out in frames that a crash then lost are in no save, and a save that is only looked at is
    // never written, so nothing on the disk can rule them out. The wall clock does: ids start above it, at 1,024 to the
    // microsecond.
    [[nodiscard]] static std::uint64_t least_now() noexcept {
        const auto since = std::chrono::system_clock::now() - std::chrono::sys_days{std::chrono::year{2025} / 1 / 1};
        const std::int64_t microseconds = std::chrono::duration_cast<std::chrono::microseconds>(since).count();
        return static_cast<std::uint64_t>(std::clamp<std::int64_t>(microseconds, 0, std::int64_t{1} << 51U)) << 10U;
    }

    [[nodiscard]] std::uint64_t next() const noexcept { return next_; }
    // Throws unless that many are left.
    void check(std::uint64_t count) const {
        if (block_ && count > block_->first + block_->count - next_)
            throw Error(OWS_ERROR_UNAVAILABLE, "This server's block of ids is used up. Try again after some updates.");
    }
    [[nodiscard]] std::uint64_t take(std::uint64_t count) noexcept { return std::exchange(next_, next_ + count); }
    // This one has been given out before.
    void pass(std::uint64_t id) noexcept {
        if (!block_) next_ = std::max(next_, id + 1);
    }

    [[nodiscard]] bool wants_block() const noexcept { return block_ && next_ - block_->first >= block_->count / 2; }
    // What is left of the last one is never used.
    void use_block(const IdBlock &block) noexcept {
        block_ = block;
        next_ = block.first;
    }

private:
    std::uint64_t next_ = 1;
    std::optional<IdBlock> block_;
};

} // namespace ows::save
