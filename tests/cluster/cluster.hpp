#pragma once

#include "cluster/faulty_network.hpp"
#include "cluster/server.hpp"

namespace ows::test {

// Three servers on one real database, in one thread, where a seed decides which of them does what next: play, an
// update, one of its jobs, or a fault.
class Cluster {
public:
    explicit Cluster(std::uint64_t seed);
    Cluster(const Cluster &) = delete;
    Cluster &operator=(const Cluster &) = delete;
    ~Cluster();

    void step();
    // Ends the faults, lets all catch up, and checks that each server then sees what the save has.
    void settle();
    [[nodiscard]] std::uint64_t changes_of_hands() const noexcept { return ledger_.changes_of_hands(); }

private:
    struct Saved {
        Things things;
        Chunks chests;
        std::array<Holding, purse_count> purses{};
    };

    unsigned roll(std::size_t below) { return static_cast<unsigned>(random_() % below); }
    void restart(std::unique_ptr<Server> &server);
    void fence(Server &server);
    void cause_fault(std::unique_ptr<Server> &server);
    void check_one_holder() const;
    Saved check_save();
    static void check_view(const Server &server, const Saved &saved);

    std::mt19937_64 random_;
    TempDir dir_;
    const std::string pack_ = dir_.path("world.ows"), save_ = new_save(dir_);
    Sql sql_{save_};
    Ledger ledger_;
    double clock_s_ = 0;
    std::uint64_t all_coins_ = 0;
    int started_ = 0;
    std::array<std::unique_ptr<Server>, 3> servers_;
};

} // namespace ows::test
