#pragma once

#include "core/assets.hpp"
#include "core/interest.hpp"

namespace ows::core {

// Decides what is given up when the budget is short: hysteresis, what was read ahead, and then the least urgent of the
// windows. The cache has gone before it is asked.
//
// What locks hold is given up last, since its room comes only when they end.
class Room {
public:
    Room(Bricks &bricks, const Budget &budget, Chunks &chunks, Interest &interest, Needs &needs, Assets &assets)
        : bricks_(bricks), budget_(budget), chunks_(chunks), interest_(interest), needs_(needs), assets_(assets) {}

    enum class Outlook : std::uint8_t {
        coming,  // The bytes are free, or will be once the evicts are delivered.
        unknown, // Sources in flight may yet hand back some of what they reserved.
        none
    };

    // Call at the start of each scheduling pass: the ranking of the windows lasts for one.
    void begin_pass() noexcept { ranked_ = foreseen_ranked_ = supposed_ = counts_locked_ = false; }

    // Gives up enough that is less urgent than `urgency` for `bytes` to fit; nothing of the windows if that is too
    // little.
    Outlook make(std::uint64_t bytes, Urgency urgency);

    // For when not all that is kept free can be had. Makes room for a refused write, or else comes within the limit
    // itself, or else gives up all that it can.
    void make_what_it_can();

    // Evicts the chunks whose new bytes wait for assets, and those that wait to start if nothing will. True if there
    // were any.
    bool give_up_outdated(bool nothing_starts);

    // How far the required chunks exceed the budget.
    [[nodiscard]] std::uint64_t shortfall();

private:
    [[nodiscard]] bool can_give(const Cell &cell) const noexcept;
    Outlook find(std::uint64_t bytes, Urgency urgency);
    [[nodiscard]] std::int64_t coming_bytes();
    std::uint64_t assets_freed_with(ChunkId id);
    void displace(ChunkId id);
    bool displace_enough(std::vector<Ranked> &ranked, std::int64_t needed, Urgency urgency);
    void rank();
    void rank_foreseen();

    Bricks &bricks_;
    const Budget &budget_;
    Chunks &chunks_;
    Interest &interest_;
    Needs &needs_;
    Assets &assets_;
    std::vector<Ranked> holders_, scratch_; // The cells of the windows that hold memory, least urgent last.
    std::uint64_t unstarted_required_bytes_ = 0;
    std::vector<Ranked> foreseen_; // The same for those that are only in forecasts.
    bool ranked_ = false, foreseen_ranked_ = false;
    bool counts_locked_ = false; // For the rest of this pass.
    // The assets that will go with the chunks that are being evicted.
    std::uint64_t leaving_asset_bytes_ = 0;
    bool supposed_ = false;
};

} // namespace ows::core
