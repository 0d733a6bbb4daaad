#include "runtime/delivery.hpp"

namespace ows::runtime {
namespace {

void point_at(ows_event &event, Payload *payload) noexcept {
    if (payload == nullptr) return;
    event.data = payload->bytes().data();
    event.size = payload->host_size();
}

} // namespace

Delivery::~Delivery() {
    expire();
    retained_.for_each([this](std::uint64_t, Payload *payload) { parts_.payloads.release(payload); });
    prepared_.for_each(
        [this](core::ChunkId id, void *prepared) { parts_.dispose(parts_.core.bricks().key(id), prepared); });
    parts_.slots.for_each_held([this](core::ChunkId id, Held &held) {
        if (held.newest != nullptr) parts_.dispose(parts_.core.bricks().key(id), held.newest->prepared);
        parts_.payloads.release(held.newest);
        parts_.payloads.release(held.shown);
    });
}

void *Delivery::prepared_of(core::ChunkId id) const noexcept {
    void *const *prepared = prepared_.find(id);
    return prepared != nullptr ? *prepared : nullptr;
}

void Delivery::show(core::ChunkId id, ows_event &event) {
    Held &held = parts_.slots.held(id);
    held.shown = Payloads::share(held.newest);
    held.shown->read_bytes = 0;
    resident_bytes_ += held.shown->size;
    point_at(event, held.shown);
    event.prepared = std::exchange(held.shown->prepared, nullptr);
    if (event.prepared != nullptr) prepared_[id] = event.prepared;
}

Delivery::Outgoing &Delivery::hide(core::ChunkId id, const Key &key) {
    Payload *payload = std::exchange(parts_.slots.held(id).shown, nullptr);
    if (payload != nullptr) resident_bytes_ -= payload->size;
    outgoing_.push_back({key, payload, prepared_of(id)});
    prepared_.erase(id);
    return outgoing_.back();
}

bool Delivery::next(ows_event &event) {
    event = {};
    event.text = "";
    delivering_ = core::no_id;
    if (const std::uint64_t over = parts_.core.scheduler().take_alarm(); over > 0) {
        event.kind = OWS_EVENT_OVER_BUDGET;
        event.status = OWS_ERROR_BUDGET;
        event.size = over;
        event.text = "The required chunks and the declared costs exceed the budget. Raise it, or shrink a radius.";
        return true;
    }
    const std::optional<core::Event> news = parts_.core.chunks().next_event();
    if (!news) return false;
    delivering_ = news->id;
    event.key = parts_.core.bricks().key(news->id);
    switch (news->kind) {
    case core::Event::Kind::load:
        event.kind = OWS_EVENT_LOAD;
        show(news->id, event);
        ++parts_.totals.loads;
        break;
    case core::Event::Kind::change:
        event.kind = OWS_EVENT_CHANGE;
        hide(news->id, event.key);
        show(news->id, event);
        break;
    case core::Event::Kind::evict: {
        event.kind = OWS_EVENT_EVICT;
        const Outgoing &outgoing = hide(news->id, event.key);
        point_at(event, outgoing.payload);
        event.prepared = outgoing.prepared;
        ++parts_.totals.evictions;
        break;
    }
    case core::Event::Kind::fail:
        event.kind = OWS_EVENT_FAIL;
        event.status = parts_.core.bricks().cell(news->id).content == core::Content::corrupt ? OWS_ERROR_CORRUPT
                                                                                             : OWS_ERROR_UNAVAILABLE;
        event.text = texts_.emplace_back(parts_.slots.failure(news->id)).c_str();
        ++parts_.totals.failures;
        break;
    }
    return true;
}

bool Delivery::has_event() { return parts_.core.scheduler().has_alarm() || parts_.core.chunks().has_event(); }

std::size_t Delivery::call_back(double until_s) {
    const Settings &settings = parts_.settings;
    const bool timed = until_s < std::numeric_limits<double>::infinity();
    std::size_t count = 0;
    ows_event event;
    // One callback always runs, so that the world moves on however small the frame budget is.
    while (next(event)) {
        try {
            settings.on_event(settings.user, parts_.world, &event);
        } catch (...) {
            delivering_ = core::no_id;
            throw;
        }
        expire();
        ++count;
        if (timed && settings.clock.now_s() >= until_s) break;
    }
    delivering_ = core::no_id;
    return count;
}

std::uint32_t Delivery::poll(std::span<ows_event> events) {
    std::uint32_t count = 0;
    for (ows_event event; count < events.size() && next(event); ++count) events[count] = event;
    delivering_ = core::no_id;
    return count;
}

void Delivery::expire() {
    for (const Outgoing &outgoing : outgoing_) {
        parts_.dispose(outgoing.key, outgoing.prepared);
        parts_.payloads.release(outgoing.payload);
    }
    outgoing_.clear();
    if (!texts_.empty()) texts_.clear();
}

core::ChunkId Delivery::delivered_chunk(const Key &key) const {
    const core::ChunkId id = parts_.core.find(key);
    if (id != core::no_id && parts_.core.bricks().cell(id).shown != core::Shown::no) return id;
    throw Error(OWS_ERROR_ABSENT, "The " + parts_.catalog.schema().describe(key) + " is not resident.");
}

std::uint64_t Delivery::retain(const Key &key) {
    // During its evict a chunk is no longer resident, but its bytes are still the host's.
    const auto leaving =
        std::find_if(outgoing_.rbegin(), outgoing_.rend(), [&](const Outgoing &o) { return o.key == key; });
    const core::ChunkId id = parts_.core.find(key);
    const bool resident = id != core::no_id && parts_.core.bricks().cell(id).shown != core::Shown::no;
    Payload *payload =
        resident || leaving == outgoing_.rend() ? parts_.slots.held(delivered_chunk(key)).shown : leaving->payload;
    if (payload == nullptr) throw Error(OWS_ERROR_STATE, "That chunk's bytes were dropped with OWS_COST_DROP_BYTES.");
    const std::uint64_t handle = retained_.insert(payload);
    Payloads::share(payload);
    if (payload->retains++ == 0) retained_bytes_ += payload->size;
    return handle;
}

bool Delivery::release(std::uint64_t handle) {
    Payload *const *found = retained_.find(handle);
    if (found == nullptr) return false;
    Payload *payload = *found;
    retained_.erase(handle);
    if (--payload->retains == 0) retained_bytes_ -= payload->size;
    parts_.payloads.release(payload);
    return true;
}

void Delivery::set_cost(const Key &key, std::uint32_t bytes, bool drop_bytes) {
    const core::ChunkId id = delivered_chunk(key);
    if (Payload *&shown = parts_.slots.held(id).shown; drop_bytes && shown != nullptr) {
        resident_bytes_ -= shown->size;
        parts_.payloads.release(std::exchange(shown, nullptr));
    }
    parts_.core.chunks().set_cost(id, bytes, drop_bytes);
}

} // namespace ows::runtime
