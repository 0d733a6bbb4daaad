// OWSTREAM_SIM_FIRST and OWSTREAM_SIM_COUNT choose the seeds.

#include "cluster/cluster.hpp"
#include "sim/scratch.hpp"

using namespace ows::test;

TEST_CASE("three servers lose and double nothing, whatever the order of their jobs and whichever connection is cut") {
    REQUIRE_MESSAGE(database_url() != nullptr, "Run this through tools/scripts/postgres.py.");
    const std::uint64_t first = sim::setting("OWSTREAM_SIM_FIRST", 0);
    const std::uint64_t count = sim::setting("OWSTREAM_SIM_COUNT", 3);
    std::uint64_t changes_of_hands = 0, lost_answers = 0, cuts = 0;
    for (std::uint64_t seed = first; seed < first + count; ++seed) {
        CAPTURE(seed);
        Cluster cluster(seed);
        for (int step = 1; step <= 3000; ++step) {
            CAPTURE(step);
            cluster.step();
            if (step % 1500 == 0) cluster.settle();
        }
        changes_of_hands += cluster.changes_of_hands();
        lost_answers += network_faults().lost_answers;
        cuts += network_faults().cuts;
    }
    MESSAGE(changes_of_hands, " changes of hands, ", lost_answers, " commits whose answer was lost, ", cuts, " cuts");
    CHECK(std::min({changes_of_hands, lost_answers, cuts}) >= count);
}
