#pragma once

#include "sim/ledger.hpp"

namespace ows::test::sim {

// The host's pools in one session: their budgets, the costs that it declares, and its own sum of what it has been
// given.
class Pools {
public:
    Pools(const Plan &plan, const Model &model, Ledger &ledger, Random &random)
        : plan_(plan), model_(model), ledger_(ledger), random_(random) {}

    void begin_session(ows_world *world);
    void change_budget();
    void set_ample();
    // Declares what the delivered chunk or asset still lacks. False if a pool has no room for that.
    bool declare(const Id &id);

    void check() const;
    // At rest, only the marked chunks and the assets that must stay may keep a pool over its budget.
    void check_rest() const;
    // True if each pool has room for these chunks and their assets, beside all that must stay.
    [[nodiscard]] bool has_room_for(const Ids &chunks) const;
    [[nodiscard]] bool are_ample() const;
    // Ends a step, by which a cut may have been worked off a little further.
    void lower_ceilings();

private:
    struct Pool {
        std::uint32_t number = 0;
        std::uint64_t budget_bytes = ample_bytes;
        std::uint64_t ceiling_bytes = ample_bytes; // Above the budget while a cut is being worked off.
    };

    void set_budget(std::size_t pool, std::uint64_t bytes);
    [[nodiscard]] ows_pool_info info(std::size_t pool) const;
    [[nodiscard]] std::uint64_t cost_of(const Id &id, std::size_t pool) const;
    [[nodiscard]] std::uint64_t delivered_bytes(std::size_t pool) const;
    [[nodiscard]] std::uint64_t taken_bytes(std::size_t pool) const;
    [[nodiscard]] std::uint64_t most_bytes_for(Ids chunks, std::size_t pool) const;

    const Plan &plan_;
    const Model &model_;
    Ledger &ledger_;
    Random &random_;
    ows_world *world_ = nullptr;
    std::vector<Pool> pools_; // Empty in a plan that has none.
};

} // namespace ows::test::sim
