#include "features/subscriptions/subscriptions.hpp"

namespace ows::subscriptions {

Subscriptions::Subscriptions(const pack::Schema &schema, const content::Origins &origins,
                             const interest::Observers &observers, world::Chunks &chunks, entities::Entities *entities,
                             io::Payloads &payloads, exec::Executor &executor)
    : observers_(observers), chunks_(chunks), topics_(origins, chunks),
      parcels_(schema, chunks, topics_, payloads, executor),
      entities_(entities != nullptr ? std::make_unique<EntityNews>(*entities, topics_) : nullptr), outbox_(schema),
      sender_(topics_, parcels_, entities_.get(), outbox_), plan_(schema, sender_, outbox_) {}

void Subscriptions::subscribe(const interest::Observer &observer, const std::bitset<256> &layers) {
    topics_.unsubscribe(observer.handle);
    topics_.subscribe(observer, layers);
}

ows_packet Subscriptions::poll(const interest::Observer &observer, std::size_t most_bytes) {
    // The entities go first, since a cell that is no longer seen takes along those that are in it now.
    if (entities_ != nullptr) entities_->catch_up();
    topics_.catch_up([this](const Share &share, const Mask &cells) { entities_->note_unseen(share, cells); });

    Subscriber &subscriber = *topics_.subscriber(observer.handle);
    outbox_.begin(subscriber);
    if (most_bytes > 0)
        subscriber.sequence == 0 ? outbox_.add_layers() : plan_.fill(subscriber, observer.spec.position, most_bytes);
    ows_packet packet = outbox_.finish();
    parcels_.end_poll();
    topics_.tidy(subscriber);
    if (subscriber.sequence == 0 || !subscriber.pending.empty() || !subscriber.departures.empty())
        packet.flags = OWS_PACKET_MORE;
    return packet;
}

void Subscriptions::begin_update(double /*played_s*/) {
    for (const interest::Observer *observer : observers_.dirty()) {
        if (observer->is_removed) topics_.unsubscribe(observer->handle);
    }
}

void Subscriptions::on_transition(world::Transition &transition, ows_event &event) {
    if (transition.kind == world::Transition::Kind::fail || event.key.layer == asset_layer) return;
    // The brick is settled only when its turn of events ends, and the host may poll before that.
    chunks_.feed().note(brick_of(transition.id), residency::ChangeFeed::bit(residency::ChangeFeed::subscribers));
    parcels_.note(transition, event.key);
}

} // namespace ows::subscriptions
