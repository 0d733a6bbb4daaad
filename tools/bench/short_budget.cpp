// What a moving frame costs when the budget holds the required chunks but is short of more, beside the same with room.

#include "crowd.hpp"
#include "frames.hpp"
#include "worlds.hpp"

#include <algorithm>
#include <map>

namespace ows::bench {
namespace {

// A sphere of radius 32 in the solid world, of which 8 are required, that moves two cells a second.
class Camera {
public:
    explicit Camera(World &world) : world_(world), observer_(world.add(x_, 64.5, 36.5, 32, OWS_SHAPE_SPHERE, 8)) {}

    void step() { x_ += 2 * frame_s; }
    void move_all() { world_.move(observer_, x_, 64.5, 36.5); }
    [[nodiscard]] double ready_share() const { return world_.is_ready(observer_) ? 1 : 0; }

private:
    World &world_;
    double x_ = 36.5;
    ows_observer observer_;
};

// 1,000 observers of radius 4, of which 1 is required.
class Players : public Crowd {
public:
    explicit Players(World &world) : Crowd(world, 1000) { join_all(4, 1); }
};

template <class Movers>
class Side {
public:
    Side(const std::string &pack, std::uint64_t budget_bytes)
        : world_(pack, with_budget(budget_bytes)), frames_(world_), movers_(world_) {
        frames_.fill();
        expect(movers_.ready_share() == 1, "the required chunks fit");
    }

    [[nodiscard]] std::uint64_t resident_bytes() const { return world_.stats().resident_bytes; }

    // The milliseconds of each frame in a second of moving.
    std::vector<double> play_round() {
        const std::uint64_t loads = world_.loads;
        std::vector<double> times_ms(60);
        for (double &time_ms : times_ms) {
            movers_.step();
            time_ms = 1e3 * frames_.play([this] { movers_.move_all(); });
        }
        expect(world_.loads > loads, "the windows stream");
        return times_ms;
    }

private:
    static ows_world_desc with_budget(std::uint64_t budget_bytes) {
        auto desc = sized<ows_world_desc>();
        desc.budget_bytes = budget_bytes;
        return desc;
    }

    World world_;
    Frames frames_;
    Movers movers_;
};

// The short side's budget is `percent` of what the windows hold at rest.
template <class Movers>
void compare_budgets(Results &results, const std::string &name, const std::string &pack, std::uint64_t percent) {
    Side<Movers> roomy(pack, 0);
    Side<Movers> tight(pack, roomy.resident_bytes() / 100 * percent);
    std::map<std::string, std::vector<double>> samples;
    for (int round = 0; round < 3; ++round) {
        const std::vector<double> roomy_ms = roomy.play_round();
        const std::vector<double> tight_ms = tight.play_round();
        samples["_over_room"].push_back(mean(tight_ms) / mean(roomy_ms));
        samples["_mean_ms"].push_back(mean(tight_ms));
        samples["_worst_ms"].push_back(std::ranges::max(tight_ms));
        samples["_room_mean_ms"].push_back(mean(roomy_ms));
        samples["_room_worst_ms"].push_back(std::ranges::max(roomy_ms));
    }
    for (const auto &[figure, values] : samples) results.add(name + figure, values);
}

} // namespace

void bench_short_budget(Results &results) {
    compare_budgets<Camera>(results, "short_half", solid_pack(results), 50);
    // The window fits, but not with all that lingers behind it and is read ahead of it.
    compare_budgets<Camera>(results, "short_snug", solid_pack(results), 105);
    compare_budgets<Players>(results, "short_crowd", small_pack(results), 50);
}

} // namespace ows::bench
