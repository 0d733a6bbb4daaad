#include "core/scheduler.hpp"

namespace ows::core {
namespace {

// Room is made for this many waiting chunks at a time.
constexpr std::size_t most_deferred = 1024;

} // namespace

void Scheduler::run() {
    if (budget_.largest_load() > budget_then_.largest_load()) {
        // Chunks larger than the old budget have left the queues.
        for (BrickId id = 0; id < bricks_.id_limit(); ++id) {
            if (bricks_.exists(id)) chunks_.stir(id);
        }
    }
    assets_.catch_up();
    requeue();
    if (unchanged() && (full_ || (heads_.empty() && !promising_))) return;

    room_.begin_pass();
    waits_for_room_ = stalled_ = full_ = too_large_ = asset_too_large_ = generators_busy_ = false;
    const std::uint64_t excess = shed_excess();
    serve_queues();
    // Looking for room has refreshed the urgency of the chunks that wait for assets.
    if (std::exchange(reordered_, false) || (stalled_ && assets_.any_pending())) {
        stalled_ = full_ = false;
        serve_queues();
    }

    if (asset_too_large_) room_.give_up_outdated(false);
    windows_fit_ = !stalled_ && (windows_fit_ || (!waits_for_room_ && (heads_.empty() || full_)));

    const bool was_short = shortfall_ > 0;
    const bool settled = stalled_ || !waits_for_room_;
    if (settled && (stalled_ || too_large_ || was_short)) shortfall_ = room_.shortfall();
    if (!was_short) alarm_bytes_ = std::max({alarm_bytes_, shortfall_, excess});
    shortfall_ = std::max(shortfall_, excess);
    version_ = chunks_.version();
    budget_then_ = budget_;
}

void Scheduler::requeue() {
    forecaster_.requeue();
    interest_.requeue();
}

// Returns the excess if the cache and the hysteresis could not absorb it.
std::uint64_t Scheduler::shed_excess() {
    if (chunks_.drop_cache_for(0)) return 0;
    if (room_.make(0, with_need(least_urgent, Need::wanted)) == Room::Outlook::coming) return 0;
    const std::uint64_t excess = budget_.excess();
    // Giving up a chunk whose bytes are unsaved or retained frees nothing, and may bring no event to look again at.
    for (bool gave_up = true; gave_up;) {
        const std::uint64_t version = chunks_.version();
        if (room_.make(0, 0) == Room::Outlook::none) room_.make_what_it_can();
        gave_up = chunks_.version() != version;
    }
    requeue();
    return excess;
}

// Drops stale entries from the front of the queue. False if none is left.
bool Scheduler::find_head(UrgentQueue &queue, const Observer *observer, Ranked &head) {
    for (; !queue.empty(); queue.pop()) {
        head = queue.top();
        if (!bricks_.exists(brick_of(head.id))) continue;
        const Cell &cell = bricks_.cell(head.id);
        if (!cell.needs_start() || cell.promised) continue;
        // A forecast may be older than the move that took the cell out of the window.
        if (observer == nullptr && cell.wanted == 0 && need_of(head.urgency) != Need::foreseen) {
            queue.push({with_need(head.urgency, Need::foreseen), head.id});
            continue;
        }
        if (observer == nullptr || !observer->queue_may_be_stale) return true;
        const Key key = bricks_.key(head.id);
        if (observer->holds(key, need_of(head.urgency))) return true;
        if (const Urgency now = observer->urgency_of(key); now != least_urgent) queue.push({now, head.id});
    }
    return false;
}

// Starts the chunk or sees to its room. False if it must stay at the head of the line.
bool Scheduler::serve(UrgentQueue &queue, Ranked entry) {
    Cell &cell = bricks_.cell(entry.id);
    const std::uint64_t bytes = chunks_.bytes_to_start(entry.id, cell);
    const bool foreseen = need_of(entry.urgency) == Need::foreseen;
    if (bytes > budget_.largest_load()) {
        too_large_ = too_large_ || !foreseen;
        asset_too_large_ = asset_too_large_ || cell.is_asset;
        if (cell.shown == Shown::outdated) chunks_.displace(entry.id);
        return true;
    }
    if (!chunks_.needs_generator(entry.id, cell) && !commands_.has_slot(entry.urgency)) return false;
    if (foreseen && locating_.holds_up_windows()) return false;
    if (deferred_.empty() && chunks_.drop_cache_for(bytes)) {
        chunks_.start(entry.id, cell, entry.urgency);
        return true;
    }
    if (need_of(entry.urgency) == Need::required && interest_.ignore_views_of_required()) {
        reordered_ = true;
        return false;
    }
    return find_room(queue, entry, bytes);
}

OWS_APART bool Scheduler::find_room(UrgentQueue &queue, Ranked entry, std::uint64_t bytes) {
    Cell &cell = bricks_.cell(entry.id);
    const Room::Outlook outlook = room_.make(promised_bytes_ + bytes, entry.urgency);
    // With the hysteresis gone, what gives way next is of the windows.
    const Shelves &shelves = chunks_.shelves();
    if (need_of(entry.urgency) != Need::foreseen && shelves.count(Shelf::lingering) + shelves.count(Shelf::margin) == 0)
        windows_fit_ = false;
    if (outlook == Room::Outlook::coming && deferred_.empty() && chunks_.drop_cache_for(bytes)) {
        chunks_.start(entry.id, cell, entry.urgency);
        return true;
    }
    waits_for_room_ = waits_for_room_ || need_of(entry.urgency) != Need::foreseen;
    if (outlook == Room::Outlook::coming) {
        // Room for each one's whole reservation would push out chunks that have to come straight back.
        promised_bytes_ += chunks_.bytes_to_stay(entry.id, cell);
        cell.promised = true;
        deferred_.push_back({&queue, entry});
        return true;
    }
    if (outlook == Room::Outlook::none && deferred_.empty()) {
        // With no room for both versions of a changed chunk, the old one leaves first.
        if (cell.shown == Shown::outdated) {
            chunks_.displace(entry.id);
        } else if (need_of(entry.urgency) == Need::foreseen) {
            full_ = true;
        } else if (!generators_busy_) {
            full_ = stalled_ = !room_.give_up_outdated(true);
        }
    }
    return false;
}

OWS_APART void Scheduler::list_heads() {
    heads_.clear();
    const auto add = [&](UrgentQueue &queue, UrgentQueue *aside, const Observer *observer) {
        const auto order = static_cast<std::uint32_t>(heads_.size());
        Ranked entry{};
        if (queue.empty() || !find_head(queue, observer, entry)) return;
        heads_.push_back({entry.urgency, order, &queue, aside, observer});
        queue.look_ahead([this](std::span<const ChunkId> ids) { commands_.expect_loads(ids); });
    };
    const auto add_both = [&](StartQueue &queue, const Observer *observer) {
        add(queue.main, &queue.aside, observer);
        add(queue.aside, nullptr, observer);
    };
    assets_.rank();
    add(assets_.queue(), nullptr, nullptr);
    interest_.for_each([&](Observer &observer) {
        add_both(observer.queue, &observer);
        add_both(observer.forecast.queue, nullptr);
    });
}

bool Scheduler::waits_for_generator(Ranked entry) const {
    const Cell &cell = bricks_.cell(entry.id);
    return chunks_.needs_generator(entry.id, cell) &&
           !commands_.has_generator_slot(entry.urgency, chunks_.bytes_to_start(entry.id, cell));
}

// A short cut through serve_queues: goes on with one queue while its chunks are plain, more urgent than `rival`, and
// free to start.
OWS_FLAT void Scheduler::start_plain(const Head &head, Urgency rival) {
    if (head.observer != nullptr ? head.observer->queue_may_be_stale : locating_.holds_up_windows()) return;
    for (UrgentQueue &queue = *head.queue; !queue.empty(); queue.pop()) {
        const Ranked entry = queue.top();
        if (entry.urgency >= rival || !bricks_.exists(brick_of(entry.id))) return;
        queue.look_ahead([this](std::span<const ChunkId> ids) { commands_.expect_loads(ids); });
        Cell &cell = bricks_.cell(entry.id);
        const bool held = cell.wanted > 0 || (cell.foreseen > 0 && need_of(entry.urgency) == Need::foreseen);
        const bool ready = held && cell.is_plain(Content::missing, Shown::no);
        if (!ready || cell.size > budget_.largest_load() || !commands_.has_slot(entry.urgency)) return;
        if (!budget_.fits(cell.size) && !chunks_.drop_cache_for(cell.size)) return;
        chunks_.start(entry.id, cell, entry.urgency);
    }
}

void Scheduler::serve_queues() {
    const auto later = [](const Head &a, const Head &b) {
        return std::tie(a.urgency, a.order) > std::tie(b.urgency, b.order);
    };
    list_heads();
    std::make_heap(heads_.begin(), heads_.end(), later);
    while (!heads_.empty() && deferred_.size() < most_deferred) {
        std::pop_heap(heads_.begin(), heads_.end(), later);
        Head &head = heads_.back();
        Ranked entry{};
        // Another observer may have had this one's head started since.
        if (!find_head(*head.queue, head.observer, entry)) {
            heads_.pop_back();
            continue;
        }
        head.urgency = entry.urgency;
        if (waits_for_generator(entry)) {
            generators_busy_ = true;
            if (head.aside == nullptr) {
                heads_.pop_back();
                continue;
            }
            head.aside->push(entry);
            head.queue->pop();
        } else if (!later(head, heads_.front())) {
            if (!serve(*head.queue, entry)) break;
            head.queue->pop();
            if (deferred_.empty()) start_plain(head, heads_.size() > 1 ? heads_.front().urgency : least_urgent);
        }
        std::push_heap(heads_.begin(), heads_.end(), later);
    }
    for (const Deferred &deferred : deferred_) {
        Cell &cell = bricks_.cell(deferred.entry.id);
        cell.promised = false;
        deferred.queue->push(deferred.entry);
        // The entries of other observers that want it have been dropped.
        if (cell.wanted + cell.foreseen > 1) chunks_.stir(brick_of(deferred.entry.id));
    }
    promising_ = !deferred_.empty();
    deferred_.clear();
    promised_bytes_ = 0;
}

bool Scheduler::cannot_fit(ChunkId id, const Cell &cell) const noexcept {
    const bool nothing_comes = chunks_.loading_count() == 0;
    if (cell.blocked && !cell.needs_start()) return nothing_comes && unchanged() && (stalled_ || asset_too_large_);
    return (stalled_ && unchanged()) || chunks_.bytes_to_start(id, cell) > budget_.largest_load();
}

} // namespace ows::core
