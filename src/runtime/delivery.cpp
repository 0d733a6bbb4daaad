#include "runtime/delivery.hpp"

namespace ows::runtime {

Delivery::~Delivery() {
    held_evict_.reset();
    let_go();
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
    if (held.newest->prepared != nullptr) prepared_[id] = held.newest->prepared;
    held.shown = Payloads::share(held.newest);
    held.shown->read_bytes = 0;
    resident_bytes_ += held.shown->size;
    point_at(event, held.shown);
    event.prepared = std::exchange(held.shown->prepared, nullptr);
}

Delivery::Outgoing &Delivery::hide(core::ChunkId id, const Key &key) {
    Payload *&shown = parts_.slots.held(id).shown;
    outgoing_.push_back({key, shown, prepared_of(id)});
    if (shown != nullptr) {
        resident_bytes_ -= std::exchange(shown, nullptr)->size;
    } else {
        dropped_.erase(id);
    }
    prepared_.erase(id);
    return outgoing_.back();
}

bool Delivery::has_notice() const noexcept {
    return origin_.shift_is_due() || parts_.core.scheduler().has_alarm() || !parts_.notices.empty();
}

OWS_APART bool Delivery::next_notice(ows_event &event) {
    if (origin_.shift_is_due()) {
        event.kind = OWS_EVENT_ORIGIN_SHIFT;
        event.data = origin_.shift().data();
        event.size = sizeof(Vec3);
        event.count = 3;
    } else if (const std::uint64_t over = parts_.core.scheduler().take_alarm(); over > 0) {
        event.kind = OWS_EVENT_OVER_BUDGET;
        event.status = OWS_ERROR_BUDGET;
        event.size = over;
        event.text = "The required chunks and the declared costs exceed the budget. Raise it, or shrink a radius.";
    } else if (!parts_.notices.empty()) {
        Notice &notice = parts_.notices.front();
        event.kind = notice.kind;
        event.status = notice.status;
        event.key = notice.key;
        event.handle = notice.handle;
        if (notice.number) {
            event.data = &numbers_.emplace_back(*notice.number);
            event.size = sizeof(double);
            event.count = 1;
        }
        event.text = texts_.emplace_back(std::move(notice.text)).c_str();
        parts_.notices.pop_front();
    }
    return event.kind != 0;
}

OWS_APART void Delivery::describe(const core::Event &news, ows_event &event) {
    const bool is_asset = event.key.layer == asset_layer;
    if (is_asset) event.text = parts_.catalog.schema().assets[static_cast<std::size_t>(event.key.x)].name.c_str();
    switch (news.kind) {
    case core::Event::Kind::none: break;
    case core::Event::Kind::load:
        event.kind = is_asset ? OWS_EVENT_ASSET_LOAD : OWS_EVENT_LOAD;
        show(news.id, event);
        if (is_asset && parts_.rows != nullptr) parts_.rows->asset_shown();
        break;
    case core::Event::Kind::change:
        event.kind = OWS_EVENT_CHANGE;
        // Room for its entry, so that nothing can fail between the two.
        if (parts_.settings.prepare != nullptr) static_cast<void>(prepared_[news.id]);
        hide(news.id, event.key);
        show(news.id, event);
        break;
    case core::Event::Kind::evict: {
        event.kind = is_asset ? OWS_EVENT_ASSET_EVICT : OWS_EVENT_EVICT;
        const Outgoing &outgoing = hide(news.id, event.key);
        point_at(event, outgoing.payload);
        event.prepared = outgoing.prepared;
        break;
    }
    case core::Event::Kind::fail:
        event.kind = OWS_EVENT_FAIL;
        event.status = parts_.core.bricks().cell(news.id).content == core::Content::corrupt ? OWS_ERROR_CORRUPT
                                                                                            : OWS_ERROR_UNAVAILABLE;
        event.text = texts_.emplace_back(parts_.slots.failure(news.id)).c_str();
        break;
    }
}

// A cell's load goes ahead of its rows' events, and its evict behind them. One with nothing stored has neither.
// True if the host gets the event now.
bool Delivery::pass_to_rows(const core::Event &news, ows_event &event) {
    const bool stored = event.size > 0;
    if (news.kind == core::Event::Kind::load) {
        Payload &payload = *parts_.slots.held(news.id).shown;
        parts_.rows->shown(news.id, event.key, payload, {payload, parts_.slots.location(news.id)});
        return stored;
    }
    if (stored) held_evict_ = event;
    parts_.rows->hidden(event.key);
    return false;
}

// True if the host gets the event now.
bool Delivery::pass_to_detail(const ows_event &event) {
    const bool loads = event.kind == OWS_EVENT_LOAD;
    if ((!loads && event.kind != OWS_EVENT_EVICT) || !parts_.core.layers()[event.key.layer].shows_levels) return true;
    if (!loads) held_evict_ = event;
    parts_.core.detail().set_resident(event.key, loads);
    return loads;
}

bool Delivery::next_swap(ows_event &event) {
    if (!parts_.core.has_swap()) return false;
    const core::Detail::Swap swap = parts_.core.detail().next_swap();
    if (swap.shows) {
        drawn_[swap.key] = true;
    } else {
        drawn_.erase(swap.key);
    }
    event.kind = swap.shows ? OWS_EVENT_SHOW : OWS_EVENT_HIDE;
    event.key = swap.key;
    const bool leaving = held_evict_ && held_evict_->key == swap.key;
    event.prepared = leaving ? held_evict_->prepared : prepared_of(parts_.core.find(swap.key));
    return true;
}

// A short cut for while nothing comes between the core's events and the host.
bool Delivery::next(ows_event &event) {
    direct_ =
        parts_.rows == nullptr && parts_.settings.prepare == nullptr && parts_.core.is_only_chunks() && !has_notice();
    if (!direct_) return next_any(event);
    const core::Event news = parts_.core.chunks().next_event();
    delivering_ = news.id;
    if (news.kind == core::Event::Kind::none) return false;
    parts_.delivered.note(news.id);
    event = blank_;
    event.key = parts_.core.bricks().key(news.id);
    if (news.kind == core::Event::Kind::load) {
        event.kind = OWS_EVENT_LOAD;
        show(news.id, event);
    } else if (news.kind == core::Event::Kind::evict) {
        event.kind = OWS_EVENT_EVICT;
        point_at(event, hide(news.id, event.key).payload);
    } else {
        describe(news, event);
    }
    parts_.totals.count(event.kind);
    return true;
}

OWS_APART bool Delivery::next_any(ows_event &event) {
    for (;;) {
        event = blank_;
        delivering_ = core::no_id;
        if (has_notice()) return next_notice(event);
        if (next_swap(event) || (parts_.rows != nullptr && parts_.rows->next_event(event))) return true;
        if (held_evict_) {
            event = *held_evict_;
            held_evict_.reset();
            break;
        }
        const core::Event news = parts_.core.next_event();
        if (news.kind == core::Event::Kind::none) return false;
        delivering_ = news.id;
        parts_.delivered.note(news.id);
        event.key = parts_.core.bricks().key(news.id);
        try {
            describe(news, event);
            const bool of_rows = parts_.has_rows(event.key) && event.kind != OWS_EVENT_FAIL;
            if (of_rows ? pass_to_rows(news, event) : pass_to_detail(event)) break;
        } catch (...) {
            if (news.kind == core::Event::Kind::load) untold_ = news.id;
            throw;
        }
    }
    parts_.totals.count(event.kind);
    return true;
}

bool Delivery::has_event() {
    if (parts_.rows != nullptr) parts_.rows->catch_up();
    return has_notice() || held_evict_ || (parts_.rows != nullptr && parts_.rows->has_event()) ||
           parts_.core.has_swap() || parts_.core.has_event();
}

// A swap of levels is delivered whole, with the evict that it made way for.
bool Delivery::in_swap() { return parts_.core.has_swap() || (held_evict_ && !parts_.has_rows(held_evict_->key)); }

// Chunks that leave were last touched long ago.
void Delivery::warm_evicts() const noexcept {
    constexpr int most_warmed = 4096;
    const core::Shelves &shelves = parts_.core.chunks().shelves();
    core::ChunkId id = shelves.oldest(core::Shelf::evicting);
    for (int warmed = 0; id != core::no_id && warmed < most_warmed; ++warmed, id = shelves.next(id))
        prefetch(parts_.slots.held(id).shown);
}

OWS_FLAT std::size_t Delivery::call_back(double budget_s) {
    warm_evicts();
    const Settings &settings = parts_.settings;
    const bool timed = budget_s < std::numeric_limits<double>::infinity();
    double until_s = 0;
    std::size_t count = 0;
    ows_event event;
    // One callback always runs, so that the world moves on however small the frame budget is.
    while (next(event)) {
        if (timed && count == 0) until_s = settings.clock.now_s() + budget_s;
        try {
            const WorldLock::Outside outside(parts_.world_lock);
            settings.on_event(settings.user, parts_.world, &event);
        } catch (...) {
            delivering_ = core::no_id;
            throw;
        }
        parts_.latch.check();
        if (direct_ && event.kind == OWS_EVENT_EVICT) {
            parts_.payloads.release(outgoing_.back().payload);
            outgoing_.pop_back();
        } else if (!direct_ || event.kind != OWS_EVENT_LOAD) {
            expire();
        }
        ++count;
        if (timed && settings.clock.now_s() >= until_s && !in_swap()) break;
    }
    delivering_ = core::no_id;
    return count;
}

OWS_FLAT std::uint32_t Delivery::poll(std::span<ows_event> events) {
    std::uint32_t count = 0;
    try {
        for (ows_event event; count < events.size() && next(event); ++count) events[count] = event;
    } catch (const std::bad_alloc &) {
        // Those in the array count as delivered, so the next call reports this.
        parts_.latch.set();
        if (count == 0) throw Stopped();
    }
    delivering_ = core::no_id;
    return count;
}

void Delivery::let_go() {
    // The last is that of the held evict, if there is one.
    const auto end = outgoing_.end() - (held_evict_ ? 1 : 0);
    for (auto outgoing = outgoing_.begin(); outgoing != end; ++outgoing) {
        parts_.dispose(outgoing->key, outgoing->prepared);
        parts_.payloads.release(outgoing->payload);
    }
    outgoing_.erase(outgoing_.begin(), end);
    for (const auto &[key, prepared] : parts_.to_dispose) parts_.dispose(key, prepared);
    parts_.to_dispose.clear();
}

OWS_APART void Delivery::expire() {
    let_go();
    if (!numbers_.empty()) numbers_.clear();
    if (!texts_.empty()) texts_.clear();
    if (parts_.rows != nullptr) parts_.rows->expire();
}

} // namespace ows::runtime
