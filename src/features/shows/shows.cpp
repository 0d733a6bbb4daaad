#include "features/shows/shows.hpp"

#include <algorithm>
#include <utility>

namespace ows::shows {

void Shows::enable(std::uint8_t layer) {
    if (is_enabled_[layer]) return;
    is_enabled_[layer] = true;
    chunks_.layer(layer).reported_absences = residency::Layer::Absences::asked_for;
    const interest::Bricks &bricks = chunks_.bricks();
    std::vector<Key> resident;
    for (BrickId id = 0; id < bricks.id_limit(); ++id) {
        if (!bricks.exists(id) || bricks[id].key.layer != layer) continue;
        chunks_.state(id).resident.for_each([&](std::uint32_t slot) { resident.push_back(bricks[id].cell_at(slot)); });
    }
    std::sort(resident.begin(), resident.end());
    for (const Key &key : resident) arrive(chunks_.find(key), key);
    // So that the host hears of them before any is hidden.
    static_cast<void>(has_event());
}

void Shows::add_proxy(const Proxies::Link &link) {
    proxies_.add(link);
    enable(link.proxy);
    enable(link.fine);
    // A proxy may wait for a cell of one layer that no window holds yet, while its other layers are all there.
    chunks_.layer(link.fine).reported_absences = residency::Layer::Absences::all;
}

void Shows::hide_layer(std::uint8_t layer, bool is_hidden) {
    enable(layer);
    curtains_.draw_over_layer(layer, is_hidden);
    is_switching_ = true;
}

std::optional<Key> Shows::coarser_of(const Key &key) const noexcept {
    return origins_.has_rows(key) || detail_.is_top(key) ? proxies_.proxy_of(key) : parent_of(key);
}

void Shows::prolong_finer(const Key &key, bool is_prolonged) {
    const auto prolong = [&](const Key &brick, const Mask &cells) {
        const BrickId id = chunks_.bricks().find(brick);
        if (const Mask resident = cells & chunks_.state(id).resident; resident.any())
            chunks_.prolong(id, resident, is_prolonged);
    };
    if (key.lod == 0) return proxies_.for_each_fine(key, prolong);
    const Key finer{0, 0, 0, key.space, key.layer, static_cast<std::uint8_t>(key.lod - 1)};
    for_each_under(key, finer, chunks_.layer(key.layer).cell_size, 1, prolong);
}

void Shows::set_usable(const Key &key, bool is_usable) {
    is_usable ? curtains_.add(key, chunks_.slots().shown(chunks_.find(key)).prepared) : curtains_.remove(key);
    if (!origins_.has_rows(key)) detail_.set_usable(key, is_usable);
    proxies_.reconsider(key);
}

void Shows::reconsider(const Key &coarser, std::uint8_t finer_layer) {
    coarser.layer == finer_layer ? detail_.reconsider(coarser) : proxies_.reconsider(coarser);
}

void Shows::arrive(ChunkId id, const Key &key) {
    const std::optional<Key> coarser = coarser_of(key);
    if (const ChunkId above = coarser ? chunks_.find(*coarser) : no_id;
        chunks_.is_resident(above) && !chunks_.is_usable(above))
        chunks_.prolong(brick_of(id), Mask::of(slot_of(id)), true);
    chunks_.is_usable(id) ? set_usable(key, true) : prolong_finer(key, true);
}

void Shows::on_transition(world::Transition &transition, ows_event &event) {
    using Kind = world::Transition::Kind;
    if (!is_enabled_[event.key.layer] || transition.kind == Kind::fail) return;
    if (transition.kind == Kind::change) return curtains_.set_prepared(event.key, event.prepared);
    transition.has_sequel = true;
    if (transition.kind == Kind::load) return arrive(transition.id, event.key);
    if (curtains_.is_usable(event.key)) return set_usable(event.key, false);
    prolong_finer(event.key, false);
    // If it was deleted during its upload, its cell is known to be absent only now.
    if (const std::optional<Key> coarser = coarser_of(event.key)) reconsider(*coarser, event.key.layer);
}

void Shows::on_usable(ChunkId id) {
    const Key key = chunks_.bricks().key_of(id);
    if (!is_enabled_[key.layer]) return;
    set_usable(key, true);
    prolong_finer(key, false);
}

// Nothing waits for a cell that has turned out to be absent.
void Shows::take_absences() {
    for (const auto &[brick, cells] : chunks_.absences()) {
        const BrickShape shape(chunks_.layer(brick.layer).cell_size);
        std::optional<Key> last;
        cells.for_each([&, first = brick](std::uint32_t slot) {
            const std::optional<Key> coarser = coarser_of(shape.cell_at(first, slot));
            if (coarser && std::exchange(last, coarser) != coarser) reconsider(*coarser, first.layer);
        });
    }
    chunks_.absences().clear();
}

bool Shows::has_event() {
    take_absences();
    curtains_.take_changes(fresh_);
    const bool is_swap =
        std::exchange(is_switching_, false) || (!fresh_.empty() && !fresh_.front().shows && fresh_.back().shows);
    for (const Curtains::Change &change : fresh_)
        origins_.has_rows(change.key) ? on_cell_(change.key, is_swap) : swaps_.push_back(change);
    fresh_.clear();
    return next_ < swaps_.size();
}

bool Shows::next_event(ows_event &event) {
    if (!has_event()) return false;
    const Curtains::Change swap = swaps_[next_];
    if (swap.shows) {
        drawn_[swap.key] = true;
    } else {
        drawn_.erase(swap.key);
    }
    if (++next_ == swaps_.size()) swaps_.resize(next_ = 0);
    event.kind = swap.shows ? OWS_EVENT_SHOW : OWS_EVENT_HIDE;
    event.key = swap.key;
    event.prepared = swap.prepared;
    return true;
}

void Shows::revise_shutdown_events(std::deque<ows_event> &events) {
    std::deque<ows_event> revised;
    for (const ows_event &event : events) {
        if (event.kind == OWS_EVENT_EVICT && drawn_.find(event.key) != nullptr) {
            ows_event &hide = revised.emplace_back(world::blank_event);
            hide.kind = OWS_EVENT_HIDE;
            hide.key = event.key;
            hide.prepared = event.prepared;
        }
        revised.push_back(event);
    }
    events.swap(revised);
}

world::MemoryUse Shows::memory() const noexcept {
    return {sizeof(*this) + curtains_.bytes() + detail_.bytes() + proxies_.bytes() + drawn_.bytes() + bytes_of(fresh_) +
            bytes_of(swaps_)};
}

} // namespace ows::shows
