#pragma once

#include "sim/pools.hpp"

namespace ows::test::sim {

// The host's queue of uploads in one session. Each declares its costs, and then says that its chunk or asset is usable.
class Uploads {
public:
    Uploads(const Plan &plan, Ledger &ledger, Pools &pools, Random &random)
        : plan_(plan), ledger_(ledger), pools_(pools), random_(random) {}

    // Gives the layers their rules, with those of the proxies.
    void begin_session(ows_world *world);
    // In the callback of its load.
    void start(const Id &id);
    // Tries each with this chance. One whose cost does not fit stays in the queue.
    void finish_some(double chance);

    [[nodiscard]] std::uint64_t finished_count() const { return finished_count_; }

private:
    // True if it is over.
    bool finish(const Id &id, const char *note);

    const Plan &plan_;
    Ledger &ledger_;
    Pools &pools_;
    Random &random_;
    ows_world *world_ = nullptr;
    Ids queue_;
    std::uint64_t finished_count_ = 0;
};

} // namespace ows::test::sim
