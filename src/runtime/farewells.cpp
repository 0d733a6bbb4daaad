// The last events of a stopped world, made from what the host was told and not from the core.

#include "runtime/delivery.hpp"

namespace ows::runtime {
namespace {

// Each asset comes before those that it needs.
std::vector<std::uint32_t> assets_users_first(const std::deque<pack::AssetInfo> &assets) {
    std::vector<std::uint32_t> users(assets.size());
    for (const pack::AssetInfo &asset : assets) {
        for (const std::uint32_t need : asset.needs) ++users[need];
    }
    std::vector<std::uint32_t> order;
    for (std::uint32_t asset = 0; asset < assets.size(); ++asset) {
        if (users[asset] == 0) order.push_back(asset);
    }
    for (std::size_t next = 0; next < order.size(); ++next) {
        for (const std::uint32_t need : assets[order[next]].needs) {
            if (--users[need] == 0) order.push_back(need);
        }
    }
    return order;
}

} // namespace

void Delivery::list_farewells() {
    if (farewells_) return;
    std::deque<ows_event> events;
    if (ows_event event = blank_; parts_.rows != nullptr && parts_.rows->last_event(event)) events.push_back(event);
    const auto add_evict = [&](const ows_event &evict) {
        if (drawn_.find(evict.key) != nullptr) {
            ows_event &hide = events.emplace_back(blank_);
            hide.kind = OWS_EVENT_HIDE;
            hide.key = evict.key;
            hide.prepared = evict.prepared;
        }
        events.push_back(evict);
    };
    if (held_evict_) add_evict(*held_evict_);

    std::map<std::uint32_t, ows_event> of_assets;
    const auto add_resident = [&](core::ChunkId id, Payload *shown) {
        ows_event event = blank_;
        event.kind = OWS_EVENT_EVICT;
        event.key = parts_.core.bricks().key(id);
        event.prepared = prepared_of(id);
        point_at(event, shown);
        if (id == untold_ || (parts_.has_rows(event.key) && event.size == 0)) return;
        if (event.key.layer != asset_layer) return add_evict(event);
        const auto asset = static_cast<std::uint32_t>(event.key.x);
        event.kind = OWS_EVENT_ASSET_EVICT;
        event.text = parts_.catalog.schema().assets[asset].name.c_str();
        of_assets[asset] = event;
    };
    parts_.slots.for_each_held([&](core::ChunkId id, const Held &held) {
        if (held.shown != nullptr) add_resident(id, held.shown);
    });
    dropped_.for_each([&](core::ChunkId id, bool) { add_resident(id, nullptr); });
    for (const std::uint32_t asset : assets_users_first(parts_.catalog.schema().assets)) {
        if (const auto found = of_assets.find(asset); found != of_assets.end()) events.push_back(found->second);
    }
    farewells_ = std::move(events);
}

bool Delivery::next_farewell(ows_event &event) noexcept {
    if (!has_farewell()) return false;
    event = farewells_->front();
    farewells_->pop_front();
    return true;
}

} // namespace ows::runtime
