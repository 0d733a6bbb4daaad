#include "features/subscriptions/topics.hpp"

#include "base/prefetch.hpp"

namespace ows::subscriptions {
namespace {

using residency::ChangeFeed;

// The cells that the client has as absent stay so while their chunk, or the news that there is none, is on its way.
// One that is not `due` would only wait in the cache.
Mask stays_absent(const Share &share, const residency::BrickState &state, const Mask &due) noexcept {
    if (share.topic->has_entities) return {};
    return (share.sent - share.whole) & (((state.loading | state.loaded) & due) | (Mask::all() - state.located));
}

} // namespace

void Topics::subscribe(const interest::Observer &observer, const std::bitset<256> &layers) {
    auto subscriber = std::make_unique<Subscriber>();
    subscriber->observer = observer.handle;
    subscriber->layers = layers;
    subscribers_[observer.handle] = std::move(subscriber);
    for (const interest::Window &window : observer.windows)
        window.for_each_held_brick(
            [this](BrickId id) { chunks_.feed().note(id, ChangeFeed::bit(ChangeFeed::subscribers)); });
}

void Topics::unsubscribe(std::uint64_t observer) {
    const Subscriber *gone = subscriber(observer);
    if (gone == nullptr) return;
    gone->shares.for_each([this](const Key &, const std::unique_ptr<Share> &share) { leave_topic(*share); });
    counted_bytes_ -= gone->counted_bytes;
    subscribers_.erase(observer);
}

bool Topics::sees(const Subscriber &subscriber, const Key &cell) const noexcept {
    const BrickShape shape = shape_of(cell);
    const std::unique_ptr<Share> *share = subscriber.shares.find(shape.brick_of(cell));
    return share != nullptr && (*share)->seen.has(shape.slot_of(cell));
}

// ---- Following the engine.

// A busy server's bricks are far more than the cache holds, so each one's memory is asked for a few steps ahead.
void Topics::catch_up(const OnUnseen &on_unseen) {
    constexpr std::size_t lead = 3;
    changed_.clear();
    while (chunks_.feed().has(ChangeFeed::subscribers))
        changed_.push_back(chunks_.feed().take(ChangeFeed::subscribers));
    for (std::size_t place = 0; place < changed_.size(); ++place) {
        for (std::size_t stage = 1; stage <= 3 && place + (stage * lead) < changed_.size(); ++stage)
            expect(changed_[place + (stage * lead)], stage);
        look_at(changed_[place], on_unseen);
    }
}

// Each stage reads what the one above it has asked for.
void Topics::expect(BrickId id, std::size_t stage) const noexcept {
    const Topic *topic = id < by_brick_.size() && chunks_.bricks().exists(id) ? by_brick_[id] : nullptr;
    if (topic == nullptr) return;
    const interest::Brick &brick = chunks_.bricks()[id];
    if (stage == 3) {
        prefetch(&topic->key);
        prefetch(&topic->resident);
        prefetch(&brick.key);
        prefetch(&chunks_.state(id).exists);
        prefetch(&chunks_.state(id).loaded);
        if (const content::BrickSlots *slots = chunks_.slots().find(id)) prefetch(&slots->told);
    } else if (stage == 2) {
        prefetch_start(std::span(topic->shares));
        prefetch_start(std::span(topic->by_claim));
        prefetch_start(std::span(brick.claims.begin(), brick.claims.end()));
    } else {
        for (const Share *share : topic->shares) {
            prefetch(&share->window);
            prefetch(&share->seen);
            prefetch(&share->sent);
        }
    }
}

// The id may have gone to another brick since it was last looked at.
void Topics::look_at(BrickId id, const OnUnseen &on_unseen) {
    if (id >= by_brick_.size()) by_brick_.resize(std::size_t{id} + 1);
    if (Topic *former = by_brick_[id]; former != nullptr && former->brick == id) {
        refresh(*former, on_unseen);
        if (former->brick == id) return;
    }
    if (!chunks_.bricks().exists(id)) return;
    const interest::Brick &brick = chunks_.bricks()[id];
    if (Topic *const *known = topics_.find(brick.key)) return refresh(**known, on_unseen);
    if (std::ranges::any_of(brick.claims, [&](const auto &claim) { return claimant(claim, brick.key) != nullptr; }))
        refresh(add_topic(brick), on_unseen);
}

Subscriber *Topics::claimant(const interest::Claim &claim, const Key &brick) const noexcept {
    Subscriber *found = claim.anchor != nullptr ? subscriber(claim.anchor->observer) : nullptr;
    return found != nullptr && found->layers[brick.layer] ? found : nullptr;
}

// Null if the claim is no subscriber's.
Share *Topics::share_for(const interest::Claim &claim, Topic &topic) {
    Subscriber *subscriber = claimant(claim, topic.key);
    if (subscriber == nullptr) return nullptr;
    if (const std::unique_ptr<Share> *known = subscriber->shares.find(topic.key)) return known->get();
    auto added = std::make_unique<Share>(*subscriber, topic, subscriber->observer);
    topic.shares.push_back((subscriber->shares[topic.key] = std::move(added)).get());
    ++share_count_;
    recount(topic);
    return topic.shares.back();
}

void Topics::add_claims(Topic &topic) {
    const interest::StableList<interest::Claim> &claims = chunks_.bricks()[topic.brick].claims;
    topic.by_claim.resize(static_cast<std::size_t>(claims.end() - claims.begin()));
    for (auto hint = topic.by_claim.begin(); const interest::Claim &claim : claims) {
        Share *&share = *hint++;
        if (claim.anchor == nullptr) continue;
        if (share == nullptr || share->observer != claim.anchor->observer) share = share_for(claim, topic);
        if (share != nullptr) share->window |= claim.wanted | (claim.kept & share->seen);
    }
}

void Topics::refresh(Topic &topic, const OnUnseen &on_unseen) {
    const interest::Bricks &bricks = chunks_.bricks();
    if (topic.brick == no_id || !bricks.exists(topic.brick) || !(bricks[topic.brick].key == topic.key))
        topic.brick = bricks.find(topic.key);
    for (Share *share : topic.shares) share->window = {};
    if (topic.brick != no_id) {
        if (topic.brick >= by_brick_.size()) by_brick_.resize(std::size_t{topic.brick} + 1);
        by_brick_[topic.brick] = &topic;
        add_claims(topic);
    }
    const residency::BrickState &state = chunks_.state(topic.brick);
    const content::BrickSlots *slots = chunks_.slots().find(topic.brick);
    topic.resident = slots != nullptr ? slots->told : Mask{};
    const Mask known = topic.resident | state.absent();
    const Mask due = topic.brick != no_id ? bricks[topic.brick].due() : Mask{};

    // From the back, since a share may be removed, and the topic with the last of them.
    for (std::size_t place = topic.shares.size(); place-- > 0;) {
        Share &share = *topic.shares[place];
        if (share.seen == (share.window & known) && share.window.any()) continue;
        const Mask seen = share.window & (known | stays_absent(share, state, due));
        const Mask entered = seen - share.seen, left = share.seen - seen;
        share.seen = seen;
        // A chunk's changes are followed for as long as the client has it, but those of entities only while it is seen.
        share.whole |= topic.has_entities ? entered : entered - share.sent;
        share.forget(left - share.sent);
        if (topic.has_entities && left.any()) {
            share.stale -= left;
            on_unseen(share, left);
        }
        (share.window | share.sent).none() ? remove_share(share) : share.subscriber->list_if_pending(share);
    }
}

// ---- Their lives.

Topic &Topics::add_topic(const interest::Brick &brick) {
    if (spare_topics_.empty()) spare_topics_.push_back(all_topics_.emplace_back(std::make_unique<Topic>()).get());
    Topic &topic = *(topics_[brick.key] = spare_topics_.back());
    spare_topics_.pop_back();
    topic.key = brick.key;
    topic.shape = brick.shape;
    topic.has_entities = origins_.has_rows(brick.key);
    return topic;
}

void Topics::leave_topic(const Share &share) {
    Topic &topic = *share.topic;
    --share_count_;
    std::erase(topic.shares, &share);
    std::ranges::replace(topic.by_claim, &share, nullptr);
    if (!topic.shares.empty()) return;
    for (const std::unique_ptr<Parcel> &parcel : topic.parcels)
        counted_bytes_ -= parcel != nullptr ? parcel->bytes() : 0;
    counted_bytes_ -= topic.counted_bytes;
    topics_.erase(topic.key);
    topic = {};
    spare_topics_.push_back(&topic);
}

void Topics::remove_share(Share &share) {
    const Key key = share.topic->key;
    share.subscriber->unlist(share);
    leave_topic(share);
    share.subscriber->shares.erase(key);
}

void Topics::tidy(Subscriber &subscriber) {
    for (std::size_t place = subscriber.pending.size(); place-- > 0;) {
        Share &share = *subscriber.pending[place];
        if (share.is_pending()) continue;
        (share.window | share.sent).none() ? remove_share(share) : subscriber.unlist(share);
    }
    // Every entity that it has may come to depart before the next packet.
    const std::size_t bytes =
        subscriber.entities.bytes() + std::max(subscriber.departures.bytes(), subscriber.entities.bytes() / 2);
    counted_bytes_ += bytes - std::exchange(subscriber.counted_bytes, bytes);
}

Parcel &Topics::open_parcel(Topic &topic, std::uint32_t slot) {
    if (Parcel *known = topic.parcel(slot)) return *known;
    if (topic.parcels.empty()) {
        topic.parcels.resize(brick_cells);
        recount(topic);
    }
    topic.parcels[slot] = std::make_unique<Parcel>();
    counted_bytes_ += topic.parcels[slot]->bytes();
    return *topic.parcels[slot];
}

void Topics::drop_parcel(Topic &topic, std::uint32_t slot) noexcept {
    if (topic.parcel(slot) != nullptr) counted_bytes_ -= std::exchange(topic.parcels[slot], nullptr)->bytes();
    topic.with_body.remove(slot);
    topic.awaited.remove(slot);
}

void Topics::recount(Topic &topic) noexcept {
    const std::size_t bytes = topic.moves.bytes() + (2 * bytes_of(topic.shares)) + bytes_of(topic.parcels);
    counted_bytes_ += bytes - std::exchange(topic.counted_bytes, bytes);
}

std::size_t Topics::bytes() const noexcept {
    // A share also has a place in its subscriber's map, which may be a quarter full, and in its list.
    constexpr std::size_t share_bytes = sizeof(Share) + 128;
    return counted_bytes_ + (share_count_ * share_bytes) + (subscribers_.size() * sizeof(Subscriber)) +
           subscribers_.bytes() + topics_.bytes() + bytes_of(by_brick_) + bytes_of(changed_) +
           (all_topics_.size() * sizeof(Topic));
}

} // namespace ows::subscriptions
