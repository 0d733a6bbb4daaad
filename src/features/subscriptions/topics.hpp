#pragma once

#include "features/subscriptions/topic.hpp"
#include "interest/observers.hpp"
#include "world/chunks.hpp"

#include <functional>

namespace ows::subscriptions {

// Owns the subscribers, the topics and the shares, and keeps what each share sees in step with the engine.
class Topics {
public:
    Topics(const content::Origins &origins, world::Chunks &chunks) noexcept : origins_(origins), chunks_(chunks) {}

    // It has no subscription yet.
    void subscribe(const interest::Observer &observer, const std::bitset<256> &layers);
    void unsubscribe(std::uint64_t observer);

    // These are null for none.
    [[nodiscard]] Subscriber *subscriber(std::uint64_t observer) const noexcept {
        const auto *found = subscribers_.find(observer);
        return found != nullptr ? found->get() : nullptr;
    }
    [[nodiscard]] Topic *topic_of(const Key &cell) const noexcept {
        Topic *const *found = topics_.find(shape_of(cell).brick_of(cell));
        return found != nullptr ? *found : nullptr;
    }
    [[nodiscard]] bool sees(const Subscriber &subscriber, const Key &cell) const noexcept;

    // Looks at the bricks that have changed. Calls on_unseen(share, cells) for cells of entities that a share loses.
    using OnUnseen = std::function<void(Share &, const Mask &)>;
    void catch_up(const OnUnseen &on_unseen);
    // After a packet: takes the shares that have no more news off the list.
    void tidy(Subscriber &subscriber);

    [[nodiscard]] Stamp next_stamp() noexcept { return ++stamp_; }

    // For whoever has changed how much memory a topic takes.
    void recount(Topic &topic) noexcept;
    template <class Change>
    void change_parcel(Parcel &parcel, Change &&change) {
        const std::size_t before = parcel.bytes();
        change();
        counted_bytes_ += parcel.bytes() - before;
    }
    [[nodiscard]] Parcel &open_parcel(Topic &topic, std::uint32_t slot);
    void drop_parcel(Topic &topic, std::uint32_t slot) noexcept;
    [[nodiscard]] std::size_t bytes() const noexcept;

private:
    [[nodiscard]] BrickShape shape_of(const Key &cell) const noexcept {
        return BrickShape(chunks_.layer(cell.layer).cell_size);
    }
    void expect(BrickId id, std::size_t stage) const noexcept;
    void look_at(BrickId id, const OnUnseen &on_unseen);
    void refresh(Topic &topic, const OnUnseen &on_unseen);
    void add_claims(Topic &topic);
    [[nodiscard]] Share *share_for(const interest::Claim &claim, Topic &topic);
    [[nodiscard]] Subscriber *claimant(const interest::Claim &claim, const Key &brick) const noexcept;
    [[nodiscard]] Topic &add_topic(const interest::Brick &brick);
    void remove_share(Share &share);
    void leave_topic(const Share &share);

    const content::Origins &origins_;
    world::Chunks &chunks_;
    FlatMap<std::uint64_t, std::unique_ptr<Subscriber>, NumberHash> subscribers_;
    FlatMap<Key, Topic *, KeyHash> topics_;
    std::vector<Topic *> by_brick_; // May be stale.
    std::vector<BrickId> changed_;
    // A topic is emptied and used again, so a pointer to one never dangles.
    std::vector<std::unique_ptr<Topic>> all_topics_;
    std::vector<Topic *> spare_topics_;
    Stamp stamp_ = 0;
    std::size_t share_count_ = 0, counted_bytes_ = 0;
};

} // namespace ows::subscriptions
