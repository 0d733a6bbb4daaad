#include "features/scopes/passes.hpp"

namespace ows::scopes {
namespace {

using regions::Region;
using world::WorldLock;

// One lock over all the resident regions, under which each kernel has a scope of its own.
class Passes {
public:
    Passes(const LockedScope::Target &target, const ows_run_desc &run, double timeout_s)
        : regions_(target.regions), run_(run) {
        regions::Regions &regions = target.regions;
        const regions::Masks masks{run.reads, run.writes};
        const std::uint64_t named = masks.all() & regions.grid().layer_bits();
        const std::uint64_t bits = named != 0 ? named : regions.grid().layer_bits();
        const WorldLock::Inside inside(regions.world_lock());
        regions.latch().check();
        resident_ = regions.list_resident(bits);
        auto scope = std::make_unique<LockedScope>(target, resident_, masks, timeout_s);
        // Some may have left while it waited.
        std::erase_if(resident_, [&](const Region &region) { return !regions.is_resident(region, bits); });
        all_ = std::move(scope);
    }
    Passes(const Passes &) = delete;
    Passes &operator=(const Passes &) = delete;
    ~Passes() {
        const WorldLock::Inside inside(regions_.world_lock());
        all_.reset();
    }

    std::uint32_t run() {
        for (int parity = 0; parity < 8; ++parity) run_pass(parity);
        const WorldLock::Inside inside(regions_.world_lock());
        all_->commit();
        return static_cast<std::uint32_t>(resident_.size());
    }

private:
    struct Turn {
        Region region;
        std::unique_ptr<LockedScope> scope;
        ows_status status = OWS_OK;
    };

    // Regions whose coordinates agree in parity are never neighbours.
    void run_pass(int parity) {
        std::vector<Turn> turns;
        for (const Region &region : resident_) {
            if (((region.x & 1) | ((region.y & 1) << 1) | ((region.z & 1) << 2)) == parity)
                turns.push_back({region, std::make_unique<LockedScope>(*all_, region, stopped_)});
        }
        regions_.parallel_for().run(turns.size(), [&](std::size_t index) { take(turns[index]); });
        if (stopped_) refuse();
        for (const Turn &turn : turns) all_->absorb(*turn.scope);
    }

    void take(Turn &turn) noexcept {
        if (stopped_) return;
        const ows_region region{turn.region.x, turn.region.y, turn.region.z, turn.region.space};
        try {
            const regions::InKernel in_kernel;
            turn.status = run_.kernel(run_.user, turn.scope.get(), &region);
        } catch (...) {
            turn.status = OWS_ERROR_INTERNAL;
        }
        if (turn.status != OWS_OK && !stopped_.exchange(true)) first_failure_ = &turn;
    }

    [[noreturn]] void refuse() const {
        const Turn &turn = *first_failure_;
        throw Error(turn.status, "The kernel failed on region " + cell_text(turn.region) +
                                     ", so nothing was changed. " + turn.scope->explain(turn.status));
    }

    regions::Regions &regions_;
    const ows_run_desc &run_;
    std::vector<Region> resident_;
    std::unique_ptr<LockedScope> all_;
    std::atomic<bool> stopped_ = false;
    const Turn *first_failure_ = nullptr;
};

} // namespace

std::uint32_t run_passes(const LockedScope::Target &target, const ows_run_desc &run, double timeout_s) {
    return Passes(target, run, timeout_s).run();
}

} // namespace ows::scopes
