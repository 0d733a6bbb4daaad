#pragma once

#include "grid/brick.hpp"

#include <algorithm>
#include <bit>

namespace ows {

// A set of the cells of one brick, with a bit for each slot.
class Mask {
public:
    [[nodiscard]] static constexpr Mask of(std::uint32_t slot) noexcept {
        Mask mask;
        mask.add(slot);
        return mask;
    }
    [[nodiscard]] static constexpr Mask all() noexcept {
        Mask mask;
        mask.words_.fill(~std::uint64_t{0});
        return mask;
    }

    [[nodiscard]] constexpr bool any() const noexcept { return (words_[0] | words_[1] | words_[2] | words_[3]) != 0; }
    [[nodiscard]] constexpr bool none() const noexcept { return !any(); }
    [[nodiscard]] constexpr bool has(std::uint32_t slot) const noexcept { return (words_[slot / 64] & bit(slot)) != 0; }
    [[nodiscard]] constexpr std::uint32_t count() const noexcept {
        // Plain x86-64 has no instruction for this, and std::popcount would call the runtime for each word.
        constexpr std::uint64_t ones = ~std::uint64_t{0};
        std::uint64_t bytes = 0;
        for (std::uint64_t word : words_) {
            word -= (word >> 1U) & (ones / 3);
            word = (word & (ones / 5)) + ((word >> 2U) & (ones / 5));
            bytes += (word + (word >> 4U)) & (ones / 17);
        }
        const std::uint64_t pairs = (bytes & (ones / 257)) + ((bytes >> 8U) & (ones / 257));
        return static_cast<std::uint32_t>((pairs * (ones / 65535)) >> 48U);
    }
    // The lowest slot. There must be one.
    [[nodiscard]] constexpr std::uint32_t first() const noexcept {
        std::uint32_t word = 0;
        while (words_[word] == 0) ++word;
        return (64 * word) + static_cast<std::uint32_t>(std::countr_zero(words_[word]));
    }

    constexpr void add(std::uint32_t slot) noexcept { words_[slot / 64] |= bit(slot); }
    constexpr void remove(std::uint32_t slot) noexcept { words_[slot / 64] &= ~bit(slot); }
    constexpr void set(std::uint32_t slot, bool value) noexcept { value ? add(slot) : remove(slot); }
    // Adds `count` slots, at least one, from `slot` on.
    constexpr void add_run(std::uint32_t slot, std::uint32_t count) noexcept {
        for (const std::uint32_t end = slot + count; slot < end; slot = (slot | 63U) + 1) {
            const std::uint32_t length = std::min(end - slot, 64U);
            words_[slot / 64] |= (~std::uint64_t{0} >> (64 - length)) << (slot % 64);
        }
    }

    // Adds a slot for each of `bits`, from `slot` on. They must lie within one word.
    constexpr void add_bits(std::uint32_t slot, std::uint64_t bits) noexcept {
        words_[slot / 64] |= bits << (slot % 64);
    }

    // Calls visit(slot), lowest first. It may change this mask.
    template <class Visit>
    constexpr void for_each(Visit &&visit) const {
        const std::array<std::uint64_t, 4> words = words_;
        for (std::uint32_t word = 0; word < 4; ++word) {
            for (std::uint64_t bits = words[word]; bits != 0; bits &= bits - 1)
                visit((64 * word) + static_cast<std::uint32_t>(std::countr_zero(bits)));
        }
    }

    // Calls visit(first, end) for each run of slots, lowest first.
    template <class Visit>
    constexpr void for_each_run(Visit &&visit) const {
        const auto edges_of = [this](std::size_t word) {
            return words_[word] ^ ((words_[word] << 1U) | (word > 0 ? words_[word - 1] >> 63U : 0));
        };
        std::uint32_t first = 0;
        Mask(edges_of(0), edges_of(1), edges_of(2), edges_of(3)).for_each([&](std::uint32_t edge) {
            has(edge) ? static_cast<void>(first = edge) : visit(first, edge);
        });
        if (has(brick_cells - 1)) visit(first, brick_cells);
    }

    // The slots for which holds(slot) is true.
    template <class Holds>
    [[nodiscard]] constexpr Mask where(Holds &&holds) const {
        Mask chosen;
        for (std::uint32_t word = 0; word < 4; ++word) {
            std::uint64_t kept = 0;
            for (std::uint64_t bits = words_[word]; bits != 0; bits &= bits - 1) {
                const auto place = static_cast<std::uint32_t>(std::countr_zero(bits));
                kept |= std::uint64_t{holds((64 * word) + place)} << place;
            }
            chosen.words_[word] = kept;
        }
        return chosen;
    }

    // Writes the slots, lowest first, and returns how many there are.
    constexpr std::uint32_t list(std::array<std::uint8_t, brick_cells> &slots) const noexcept {
        std::uint32_t size = 0;
        for_each([&](std::uint32_t slot) { slots[size++] = static_cast<std::uint8_t>(slot); });
        return size;
    }

    constexpr Mask &operator|=(const Mask &other) noexcept { return *this = *this | other; }
    constexpr Mask &operator&=(const Mask &other) noexcept { return *this = *this & other; }
    constexpr Mask &operator-=(const Mask &other) noexcept { return *this = *this - other; }
    friend constexpr Mask operator|(const Mask &a, const Mask &b) noexcept {
        return {a.words_[0] | b.words_[0], a.words_[1] | b.words_[1], a.words_[2] | b.words_[2],
                a.words_[3] | b.words_[3]};
    }
    friend constexpr Mask operator&(const Mask &a, const Mask &b) noexcept {
        return {a.words_[0] & b.words_[0], a.words_[1] & b.words_[1], a.words_[2] & b.words_[2],
                a.words_[3] & b.words_[3]};
    }
    // The cells of `a` that are not in `b`.
    friend constexpr Mask operator-(const Mask &a, const Mask &b) noexcept {
        return {a.words_[0] & ~b.words_[0], a.words_[1] & ~b.words_[1], a.words_[2] & ~b.words_[2],
                a.words_[3] & ~b.words_[3]};
    }
    friend constexpr bool operator==(const Mask &a, const Mask &b) noexcept { return ((a - b) | (b - a)).none(); }

    constexpr Mask() = default;

private:
    constexpr Mask(std::uint64_t a, std::uint64_t b, std::uint64_t c, std::uint64_t d) noexcept : words_{a, b, c, d} {}
    static constexpr std::uint64_t bit(std::uint32_t slot) noexcept { return std::uint64_t{1} << (slot % 64); }

    std::array<std::uint64_t, brick_cells / 64> words_{};
};

} // namespace ows
