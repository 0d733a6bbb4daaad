#include "features/regions/regions.hpp"

namespace ows::regions {

using world::ChunkView;

namespace {

int &kernels_on_this_thread() noexcept {
    thread_local int count = 0;
    return count;
}

} // namespace

InKernel::InKernel() noexcept { ++kernels_on_this_thread(); }

InKernel::~InKernel() { --kernels_on_this_thread(); }

Regions::Sight Regions::look_at(const Key &cell) const noexcept {
    const ChunkId id = chunks_.find(cell);
    const residency::BrickState &state = chunks_.state(brick_of(id));
    if (state.absent().has(slot_of(id))) return {ChunkView::State::absent};
    const bool is_resident = state.resident.has(slot_of(id));
    io::Payload *payload = origins_.has_rows(cell) ? nullptr : world::newest_resident(chunks_, id);
    if (state.leaving.has(slot_of(id)) || (origins_.has_rows(cell) ? !is_resident : payload == nullptr)) return {};
    return {ChunkView::State::present, payload, is_resident ? id : no_id};
}

bool Regions::is_resident(const Region &region, std::uint64_t bits) const {
    bool resident = true;
    grid_.for_each_cell(region, bits, [&](const Key &key) {
        resident = resident && look_at(key).state != ChunkView::State::not_loaded;
    });
    return resident;
}

std::vector<Region> Regions::list_resident(std::uint64_t bits) const {
    const interest::Bricks &bricks = chunks_.bricks();
    std::vector<Region> found;
    for (BrickId id = 0; id < bricks.id_limit(); ++id) {
        if (!bricks.exists(id) || bricks[id].holders == 0 || (grid_.bit_of(bricks[id].key) & bits) == 0) continue;
        (chunks_.state(id).resident | bricks[id].wanted).for_each([&](std::uint32_t slot) {
            const Region region = grid_.region_of(bricks[id].cell_at(slot));
            if (found.empty() || !(found.back() == region)) found.push_back(region);
        });
    }
    std::sort(found.begin(), found.end());
    found.erase(std::unique(found.begin(), found.end()), found.end());
    std::erase_if(found, [&](const Region &region) { return !is_resident(region, bits); });
    return found;
}

Lock::Lock(Regions &regions, std::vector<Region> list, Masks masks, double timeout_s)
    : regions_(regions), list_(std::move(list)), masks_(masks) {
    std::sort(list_.begin(), list_.end());
    list_.erase(std::unique(list_.begin(), list_.end()), list_.end());
    ticket_ = regions.table_.join(list_, masks_);
    ++regions.requests_;
    try {
        wait_for_turn(timeout_s);
        regions.table_.grant(ticket_, list_);
        regions.holders_.push_back(std::this_thread::get_id());
        holder_ = std::this_thread::get_id();
        for (const Region &region : list_)
            regions.grid_.for_each_cell(region, masks_.all(), [this](const Key &cell) { take_in(cell); });
    } catch (...) {
        release();
        throw;
    }
}

void Lock::wait_for_turn(double timeout_s) {
    world::WorldLock &world_lock = regions_.lock_;
    const platform::Deadline deadline(timeout_s);
    while (!regions_.table_.has_turn(ticket_, list_, masks_)) {
        const std::string conflict = "Another lock holds one of these regions, or asked for it first";
        if (timeout_s == 0) throw Error(OWS_ERROR_LOCKED, conflict + ".");
        if (world_lock.is_called_back())
            throw Error(OWS_ERROR_LOCKED, conflict + ", and the world's callbacks do not wait.");
        if (kernels_on_this_thread() > 0 || std::ranges::count(regions_.holders_, std::this_thread::get_id()) > 0) {
            throw Error(OWS_ERROR_LOCKED, conflict + ", and a thread that holds a lock does not wait. Lock all that "
                                                     "it needs in one call.");
        }
        if (deadline.passed()) throw Error(OWS_ERROR_TIMEOUT, conflict + ", and the time was up.");
        world_lock.sleep(deadline.end());
        regions_.latch_.check();
    }
}

void Lock::take_in(const Key &cell) {
    const Regions::Sight sight = regions_.look_at(cell);
    if (sight.state == ChunkView::State::not_loaded) return;
    Regions::Sight &seen = seen_[cell];
    regions_.latch_.guard([&] {
        if (sight.held != no_id) regions_.chunks_.hold(sight.held, residency::Hold::lock);
    });
    seen = sight;
    io::Payloads::share(seen.payload);
}

void Lock::release() noexcept {
    seen_.for_each([this](const Key &, const Regions::Sight &seen) {
        regions_.payloads_.release(seen.payload);
        try {
            if (seen.held != no_id && !regions_.latch_.is_set())
                regions_.chunks_.release(seen.held, residency::Hold::lock);
        } catch (const std::bad_alloc &) {
            regions_.latch_.set();
        }
    });
    if (holder_) regions_.holders_.erase(std::ranges::find(regions_.holders_, *holder_));
    regions_.table_.leave(ticket_, list_);
    --regions_.requests_;
    regions_.lock_.wake_all();
}

ChunkView Lock::find(const Key &cell) const noexcept {
    const Regions::Sight *seen = seen_.find(cell);
    if (seen == nullptr) return {};
    return seen->payload != nullptr ? ChunkView::of(*seen->payload) : ChunkView{seen->state};
}

} // namespace ows::regions
