#pragma once

#include "features/subscriptions/packet_plan.hpp"

namespace ows::subscriptions {

// What each client of a server sees: owns the parts, and passes the engine's hooks on to them.
//
// Only a chunk's change is followed as it happens, since its old bytes are about to go. All else is read from lists of
// changes when the host polls, so an update costs no more for having subscribers.
class Subscriptions final : public world::Feature {
public:
    // `entities` is null in a world without any.
    Subscriptions(const pack::Schema &schema, const content::Origins &origins, const interest::Observers &observers,
                  world::Chunks &chunks, entities::Entities *entities, io::Payloads &payloads,
                  exec::Executor &executor);

    // In place of any subscription that the observer has.
    void subscribe(const interest::Observer &observer, const std::bitset<256> &layers);
    void unsubscribe(std::uint64_t observer) { topics_.unsubscribe(observer); }
    [[nodiscard]] bool is_subscribed(std::uint64_t observer) const noexcept {
        return topics_.subscriber(observer) != nullptr;
    }
    // The observer is subscribed.
    [[nodiscard]] ows_packet poll(const interest::Observer &observer, std::size_t most_bytes);

    void begin_update(double played_s) override;
    void on_transition(world::Transition &transition, ows_event &event) override;
    [[nodiscard]] world::MemoryUse memory() const noexcept override {
        return {topics_.bytes() + (entities_ ? entities_->bytes() : 0) + outbox_.bytes() + plan_.bytes()};
    }

private:
    const interest::Observers &observers_;
    world::Chunks &chunks_;
    Topics topics_;
    Parcels parcels_;
    std::unique_ptr<EntityNews> entities_;
    Outbox outbox_;
    CellSender sender_;
    PacketPlan plan_;
};

} // namespace ows::subscriptions
