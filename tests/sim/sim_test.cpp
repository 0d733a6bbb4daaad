// OWSTREAM_SIM_FIRST and OWSTREAM_SIM_COUNT choose the seeds. A single seed prints its trace. Those that
// OWSTREAM_SIM_REPEAT divides run twice, and must do the same.

#include "sim/game.hpp"
#include "sim/scratch.hpp"

#include <cinttypes>
#include <ctime>

namespace ows::test::sim {
namespace {

// So many seeds are enough for all of these to happen.
constexpr std::uint64_t quick_seeds = 300;
constexpr std::array must_happen{"abandon",
                                 "acquire",
                                 "add observer",
                                 "asset with a stated cost",
                                 "authored id",
                                 "blocking read",
                                 "cannot fit",
                                 "cannot fit a pool",
                                 "cannot fit the total limit",
                                 "chunk that a mount changes",
                                 "chunk that a switch waited for",
                                 "chunk under a shown proxy",
                                 "chunk with a stated cost",
                                 "client",
                                 "client that has caught up",
                                 "client with a pack",
                                 "close",
                                 "compact",
                                 "crash between writes",
                                 "crash in a compaction",
                                 "crash in a write",
                                 "cut a pool",
                                 "declare a pool cost",
                                 "declare cost",
                                 "delayed request",
                                 "delete",
                                 "destroy an active entity",
                                 "destroy an inactive entity",
                                 "destroy entity",
                                 "discard",
                                 "drop bytes",
                                 "edit in a disappearance",
                                 "edit tiles",
                                 "entity that a mount changes",
                                 "entity that grows",
                                 "entity that reaches in from outside",
                                 "entity that shrinks",
                                 "entity under a shown proxy",
                                 "event: appear",
                                 "event: appear after a revert",
                                 "event: asset evict",
                                 "event: asset load",
                                 "event: change",
                                 "event: corrupt",
                                 "event: disappear",
                                 "event: entity saved over changed",
                                 "event: evict",
                                 "event: failed change",
                                 "event: hide",
                                 "event: late warning",
                                 "event: load",
                                 "event: mounted",
                                 "event: not saved",
                                 "event: origin shift",
                                 "event: over budget",
                                 "event: restored",
                                 "event: saved",
                                 "event: saved over changed",
                                 "event: show",
                                 "event: switched",
                                 "event: unavailable",
                                 "failed close",
                                 "failed fill",
                                 "failed flush",
                                 "failed open",
                                 "failed snapshot",
                                 "fault: allocation",
                                 "fault: corrupt read",
                                 "fault: damaged packet",
                                 "fault: failed read",
                                 "fault: failed write",
                                 "fault: full disk",
                                 "fault: generator",
                                 "fault: ignored mark",
                                 "fault: kernel",
                                 "fault: open",
                                 "fault: unreadable disk",
                                 "fill",
                                 "flush",
                                 "flush that overtakes a snapshot",
                                 "found an earlier position",
                                 "generate",
                                 "generated id",
                                 "generator that keeps",
                                 "generator's own reason",
                                 "id that no entity has",
                                 "insist on a write",
                                 "inspect",
                                 "invalidate",
                                 "join a switch",
                                 "kernel",
                                 "layers by priority",
                                 "list the save",
                                 "listed layers only",
                                 "locate",
                                 "locate nothing",
                                 "lock",
                                 "log: error",
                                 "log: info",
                                 "log: warning",
                                 "look again after a commit",
                                 "look at a snapshot",
                                 "look at the live save",
                                 "mark",
                                 "mount",
                                 "move",
                                 "move a large entity",
                                 "new version of a generator with keys",
                                 "observer that has a part of its windows",
                                 "on a client: change",
                                 "on a client: edit",
                                 "on a client: load",
                                 "on a client: move",
                                 "open a snapshot",
                                 "open with saved states",
                                 "peek",
                                 "peek at nothing",
                                 "phases that took time",
                                 "poll",
                                 "pool over a cut budget",
                                 "portal",
                                 "prepare",
                                 "proxy that has given way",
                                 "put ahead of the spawns",
                                 "put an active entity",
                                 "put an inactive entity",
                                 "put data alone",
                                 "put data of a saved entity",
                                 "put entity",
                                 "put entity off the map",
                                 "query",
                                 "radii by axis",
                                 "radii by level",
                                 "raise a pool",
                                 "readiness failed",
                                 "ready",
                                 "record",
                                 "recovered an earlier frame",
                                 "recovered the last frame",
                                 "refusal: budget",
                                 "refusal: lock",
                                 "refusal: locked",
                                 "refusal: marked",
                                 "refusal: no memory",
                                 "refusal: not active",
                                 "refusal: not loaded",
                                 "refusal: pool",
                                 "refusal: two states for a proxy",
                                 "refusal: upload after its evict",
                                 "refusal: upload first",
                                 "release",
                                 "remove observer",
                                 "request",
                                 "requested asset taken back",
                                 "restore",
                                 "restored chunk",
                                 "restored entity",
                                 "restored states",
                                 "retain",
                                 "revert",
                                 "revert a cell",
                                 "revert an active entity",
                                 "revert an inactive entity",
                                 "route",
                                 "sent: absent cell",
                                 "sent: cell that leaves",
                                 "sent: changed chunk",
                                 "sent: changed entity",
                                 "sent: chunk",
                                 "sent: destroyed entity",
                                 "sent: entity",
                                 "sent: entity that leaves",
                                 "sent: move",
                                 "sent: tiles",
                                 "set budget",
                                 "set observer",
                                 "snapshot",
                                 "spawn",
                                 "spawned id",
                                 "step in a callback",
                                 "subscribe again",
                                 "switch",
                                 "teleport",
                                 "trace",
                                 "unlock",
                                 "unsubscribe",
                                 "upload an asset",
                                 "upload in its callback",
                                 "upload later",
                                 "velocity",
                                 "view",
                                 "wait",
                                 "whole recording",
                                 "whole windows",
                                 "window with height",
                                 "write",
                                 "write in a scope",
                                 "write marked",
                                 "write one id again",
                                 "write record",
                                 "zone within zones"};

class Simulation {
public:
    Simulation() {
        trace.folder = folder_.path();
        for (const bool has_assets : {false, true}) {
            for (const Land::Style &style : {Land::Style{4, has_assets, OWS_NONE, 0},
                                             {4, has_assets, 1, 0, true, false, OWS_LAYER_OFF},
                                             {4, has_assets, 1, 16, true},
                                             {4, has_assets, 1, has_assets ? 0U : 16U, has_assets, true,
                                              has_assets ? OWS_LAYER_ON : OWS_LAYER_PRELOADED}})
                lands_.emplace_back(style, folder_.path("land" + std::to_string(lands_.size())));
        }
        lands_.emplace_back(Land::Style{20, false, 1, 0, true}, folder_.path("wide"));
    }

    // Returns the hash of its traces. Every other seed plays a second game, under a total limit or on a slow machine.
    std::uint64_t run(std::uint64_t seed) {
        const std::uint64_t hash = play(seed, Twist::none);
        return seed % 2 == 0 ? mix(hash, play(seed, seed % 4 == 0 ? Twist::total_limit : Twist::slow_machine)) : hash;
    }

private:
    enum class Twist : std::uint8_t { none, total_limit, slow_machine };

    std::uint64_t play(std::uint64_t seed, Twist twist) {
        trace.begin(seed, "tools/dev sim " + std::to_string(seed) + " 1", 30);
        Random random(seed);
        Plan plan = Plan::draw(random, lands_);
        plan.is_on_slow_machine = twist == Twist::slow_machine;
        if (plan.is_on_slow_machine) trace.note("slow machine");
        if (twist == Twist::total_limit) {
            trace.note("total limit");
            plan.limit_total(random);
        }
        Game game(plan, random, folder_.path("saves"));
        for (int step = 0; step < plan.steps; ++step) game.step();
        game.finish();
        return trace.end();
    }

    TempDir folder_ = scratch_folder();
    std::vector<Land> lands_;
};

} // namespace

TEST_CASE("a client gives up an absent cell beside its window, whose new chunk only waits in the server's cache") {
    Simulation().run(1027);
}

TEST_CASE("whatever a host does and whatever fails, the world agrees with the model") {
    const std::uint64_t first = setting("OWSTREAM_SIM_FIRST", 0);
    const std::uint64_t count = setting("OWSTREAM_SIM_COUNT", quick_seeds);
    Simulation simulation;
    trace.prints = count == 1;
    const std::clock_t start = std::clock();
    std::uint64_t hash = 0;
    for (std::uint64_t seed = first; seed < first + count; ++seed) {
        trace.keeps = count > 1 && seed % setting("OWSTREAM_SIM_REPEAT", 34) == 0;
        hash = mix(hash, simulation.run(seed));
        if (!trace.keeps) continue;
        const std::vector<Trace::Note> once = std::exchange(trace.kept, {});
        simulation.run(seed);
        trace.expect_same(once);
        trace.kept.clear();
    }
    const double cpu_ms = 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;

    const std::map<std::string, std::uint64_t> counts = trace.counts();
    for (const auto &[what, times] : counts) {
        if (count > 1) std::printf("%12" PRIu64 "  %s\n", times, what.c_str());
    }
    std::printf("%" PRIu64 " seeds from %" PRIu64 " passed, at %.1f ms of CPU each. Their traces hash to %016" PRIx64
                ".\n",
                count, first, cpu_ms / static_cast<double>(count), hash);
    for (const std::string what : must_happen) {
        if (count >= quick_seeds) CHECK_MESSAGE(counts.contains(what), "it never happened: ", what);
    }
}

} // namespace ows::test::sim
