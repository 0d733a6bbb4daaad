#pragma once

#include "interest/observers.hpp"

#include <array>
#include <string>

namespace ows::interest {

// The handles of the observers whose windows hold a cell, each once.
[[nodiscard]] std::vector<std::uint64_t> list_wanting(const Brick &brick, std::uint32_t slot,
                                                      const Observers &observers);

// The observers whose windows hold one cell: how many there are, and which the first few are.
class Claimants {
public:
    Claimants(const Brick &brick, std::uint32_t slot) noexcept;

    [[nodiscard]] std::uint32_t requiring() const noexcept { return requiring_.count; }
    // With those that require it.
    [[nodiscard]] std::uint32_t wanting() const noexcept { return requiring_.count + wanting_.count; }
    // Appends sentences that name them.
    void describe(std::string &text, const Observers &observers) const;

private:
    struct Group {
        std::array<std::uint64_t, 3> first{};
        std::uint32_t count = 0;

        void add(const Claim &claim) noexcept;
        void describe(std::string &text, const char *opening, const Observers &observers) const;
    };

    // An observer is in only the first that fits it.
    Group requiring_, wanting_, keeping_;
};

} // namespace ows::interest
