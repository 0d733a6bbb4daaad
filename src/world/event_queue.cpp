#include "world/event_queue.hpp"

namespace ows::world {
namespace {

using Kind = Transition::Kind;

void point_at(ows_event &event, const content::Version &version) noexcept {
    event.prepared = version.prepared;
    if (version.payload == nullptr) return;
    event.data = version.payload->bytes().data();
    event.size = version.payload->host_size();
}

} // namespace

// The pool frees the bytes.
EventQueue::~EventQueue() {
    for (const auto &[key, version] : outgoing_) trash_.dispose(key, version.prepared);
}

void EventQueue::take_notice(ows_event &event) {
    Notice &notice = notices_.front();
    event.kind = notice.kind;
    event.status = notice.status;
    event.key = notice.key;
    event.handle = notice.handle;
    event.size = notice.size;
    if (notice.number) {
        event.data = &numbers_.emplace_back(*notice.number);
        event.size = sizeof(double);
        event.count = 1;
    }
    event.text = texts_.emplace_back(std::move(notice.text)).c_str();
    notices_.pop_front();
}

void EventQueue::describe_failure(ChunkId id, ows_event &event) {
    event.kind = OWS_EVENT_FAIL;
    event.status =
        chunks_.state(brick_of(id)).rare().corrupt.has(slot_of(id)) ? OWS_ERROR_CORRUPT : OWS_ERROR_UNAVAILABLE;
    event.text = texts_.emplace_back(slots_.failure(id)).c_str();
    has_news_ = true;
}

inline void EventQueue::describe(Transition &transition, ows_event &event) {
    if (transition.kind == Kind::fail) return describe_failure(transition.id, event);
    if (transition.kind != Kind::load) {
        // Room first, so that nothing can fail between the slots and the list.
        Outgoing &outgoing = outgoing_.emplace_back();
        outgoing = {event.key, slots_.hide(transition.id)};
        event.kind = OWS_EVENT_EVICT;
        if (transition.kind == Kind::evict) return point_at(event, outgoing.version);
        transition.former = outgoing.version.payload;
    }
    event.kind = transition.kind == Kind::load ? OWS_EVENT_LOAD : OWS_EVENT_CHANGE;
    const content::Version &version = slots_.show(transition.id);
    transition.payload = version.payload;
    point_at(event, version);
}

// Of the chunk that has left last, as it is before any feature has seen it.
ows_event EventQueue::plain_evict() const noexcept {
    ows_event event = blank_;
    event.kind = OWS_EVENT_EVICT;
    event.key = outgoing_.back().key;
    point_at(event, outgoing_.back().version);
    return event;
}

inline EventQueue::Step EventQueue::take_transition(const residency::Event &news, ows_event &event) {
    Transition transition{news.kind, news.id};
    event.key = chunks_.bricks().key_of(news.id);
    event.urgency = news.urgency;
    describe(transition, event);
    try {
        features_.each(&Feature::on_transition, transition, event);
    } catch (...) {
        // What the host has been told is all that closing a stopped world goes by.
        if (news.kind == Kind::load) slots_.untell(news.id);
        if (news.kind == Kind::evict) held_evict_ = plain_evict();
        throw;
    }
    const bool is_held = news.kind == Kind::evict && transition.has_sequel && !transition.is_hidden &&
                         features_.any(&Feature::has_event);
    has_news_ = has_news_ || transition.has_sequel;
    if (is_held) {
        held_evict_ = event;
        held_evict_ends_swap_ = features_.any(&Feature::is_mid_swap);
        chunks_.set_parting(news.id);
    }
    // The bytes of a displaced chunk go with it, before the host can put others in their place.
    chunks_.carry_out_discards();
    if (is_held || transition.is_hidden) return Step::work;
    delivering_ = news.id;
    count(event);
    return Step::event;
}

inline void EventQueue::count(const ows_event &event) noexcept {
    Totals &totals = totals_[event.key.layer];
    if (event.kind == OWS_EVENT_LOAD || event.kind == OWS_EVENT_ASSET_LOAD) {
        ++totals.loads;
    } else if (event.kind == OWS_EVENT_EVICT || event.kind == OWS_EVENT_ASSET_EVICT) {
        ++totals.evictions;
    } else if (event.kind == OWS_EVENT_FAIL) {
        ++totals.failures;
    }
}

// All that goes ahead of the chunks' events.
EventQueue::Step EventQueue::take_news(ows_event &event) {
    if (features_.any(&Feature::next_event, event)) return Step::event;
    if (held_evict_) {
        chunks_.set_parting(no_id);
        event = *std::exchange(held_evict_, std::nullopt);
        count(event);
        return Step::event;
    }
    if (!notices_.empty()) {
        take_notice(event);
        return Step::event;
    }
    chunks_.settle();
    has_news_ = features_.any(&Feature::catch_up);
    return has_news_ ? Step::work : Step::none;
}

// False if no chunk has an event.
bool EventQueue::change_turn() {
    has_news_ = arrivals_.end_turn();
    if (has_news_) return true;
    has_news_ = !arrivals_.begin_turn();
    if (!has_news_) slots_.expect(arrivals_.turn_brick(), arrivals_.turn_cells());
    return !has_news_;
}

inline EventQueue::Step EventQueue::next(ows_event &event) {
    event = blank_;
    delivering_ = no_id;
    do {
        if (const Step step = has_news_ ? take_news(event) : Step::none; step != Step::none) return step;
        if (const residency::Event news = arrivals_.next(); news.kind != Kind::none)
            return take_transition(news, event);
    } while (change_turn());
    return features_.any(&Feature::has_work) ? Step::work : Step::none;
}

bool EventQueue::has_event() {
    chunks_.settle();
    return held_evict_ || !notices_.empty() || features_.any(&Feature::has_event) || arrivals_.has_event() ||
           features_.any(&Feature::has_work);
}

// A swap is delivered whole, with the evict that it made way for.
bool EventQueue::must_go_on() {
    return features_.any(&Feature::is_mid_swap) ||
           (held_evict_ && (held_evict_ends_swap_ || !features_.any(&Feature::has_event)));
}

inline void EventQueue::tell(const ows_event &event) {
    log_.note_event(event);
    try {
        const WorldLock::Outside outside(lock_);
        const platform::Zone zone(settings_.profiler, "owstream on_event");
        settings_.on_event(settings_.user, world_, &event);
    } catch (...) {
        delivering_ = no_id;
        throw;
    }
    latch_.check();
}

inline void EventQueue::tell_listeners(const ows_event &event, double took_s) {
    for (Feature *listener : features_.listeners()) listener->on_event(event, took_s);
}

bool EventQueue::call_back(double budget_s) {
    const bool is_timed = budget_s < std::numeric_limits<double>::infinity() || !features_.listeners().empty();
    double until_s = 0, now_s = 0;
    bool has_begun = false;
    has_news_ = true;
    // The features may be given new work in every update, which must not keep the events waiting for ever.
    std::uint32_t owed_steps = eventless_updates_++;
    for (ows_event event;;) {
        const Step step = next(event);
        if (step != Step::work) owed_steps = eventless_updates_ = 0;
        if (step == Step::none) break;
        // One step is always taken, so that the world moves on however small the frame budget is.
        if (!std::exchange(has_begun, true) && is_timed) until_s = (now_s = settings_.clock.now_s()) + budget_s;
        if (step == Step::event) tell(event);
        const double before_s = std::exchange(now_s, is_timed ? settings_.clock.now_s() : 0);
        if (step == Step::event) tell_listeners(event, now_s - before_s);
        // The last is that of the held evict, if there is one.
        for (; outgoing_.size() > (held_evict_ ? 1U : 0U); outgoing_.erase(outgoing_.begin()))
            trash_.destroy(outgoing_.front().key, outgoing_.front().version);
        has_news_ = lock_.take_entered() || has_news_;
        if (has_news_) end_events();
        if (owed_steps > 0) {
            --owed_steps;
        } else if (is_timed && now_s >= until_s && !must_go_on()) {
            break;
        }
    }
    delivering_ = no_id;
    return has_begun;
}

std::uint32_t EventQueue::poll(std::span<ows_event> events) {
    std::uint32_t count = 0;
    has_news_ = true;
    try {
        for (ows_event event; count < events.size();) {
            const Step step = next(event);
            if (step == Step::none) break;
            if (step != Step::event) continue;
            events[count++] = event;
            log_.note_event(event);
            tell_listeners(event, 0);
        }
    } catch (const std::bad_alloc &) {
        // Those in the array count as delivered, so the next call reports this.
        latch_.set();
        if (count == 0) throw Stopped();
    }
    delivering_ = no_id;
    return count;
}

void EventQueue::end_events() {
    if (!texts_.empty()) {
        texts_.clear();
        numbers_.clear();
    }
    features_.each(&Feature::expire);
}

void EventQueue::expire() {
    const auto end = outgoing_.end() - (held_evict_ ? 1 : 0);
    for (auto outgoing = outgoing_.begin(); outgoing != end; ++outgoing) trash_.add(outgoing->key, outgoing->version);
    outgoing_.erase(outgoing_.begin(), end);
    end_events();
}

const content::Version *EventQueue::find_outgoing(const Key &key) const noexcept {
    const auto found =
        std::find_if(outgoing_.rbegin(), outgoing_.rend(), [&](const Outgoing &entry) { return entry.key == key; });
    return found != outgoing_.rend() ? &found->version : nullptr;
}

void EventQueue::list_shutdown_events() {
    if (shutdown_events_) return;
    std::deque<ows_event> events;
    if (held_evict_) events.push_back(*held_evict_);
    slots_.for_each_told([&](const Key &key, const content::Version &version) {
        ows_event &event = events.emplace_back(blank_);
        event.kind = OWS_EVENT_EVICT;
        event.key = key;
        point_at(event, version);
    });
    features_.each(&Feature::revise_shutdown_events, events);
    shutdown_events_ = std::move(events);
}

bool EventQueue::next_shutdown_event(ows_event &event) noexcept {
    if (!has_shutdown_event()) return false;
    event = shutdown_events_->front();
    shutdown_events_->pop_front();
    return true;
}

} // namespace ows::world
