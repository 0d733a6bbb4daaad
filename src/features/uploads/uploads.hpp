#pragma once

#include "base/flat_map.hpp"
#include "world/chunks.hpp"
#include "world/feature.hpp"

#include <algorithm>
#include <cstdint>

namespace ows::uploads {

// Has a layer's chunks wait for the host after their load, and learns how long that takes, for reading ahead.
class Uploads final : public world::Feature {
public:
    explicit Uploads(world::Chunks &chunks) noexcept : chunks_(chunks) {}

    void enable(std::uint8_t layer) noexcept { chunks_.layer(layer).is_usable_at_load = false; }

    void begin_update(double played_s) override { now_s_ = played_s; }

    void on_transition(world::Transition &transition, ows_event &event) override {
        if (chunks_.layer(event.key.layer).is_usable_at_load) return;
        if (transition.kind == world::Transition::Kind::load) loaded_at_s_[transition.id] = now_s_;
        if (transition.kind == world::Transition::Kind::evict) loaded_at_s_.erase(transition.id);
    }

    // It rises slowly, since a first window's uploads queue for far longer than those of play.
    void on_usable(ChunkId id) override {
        constexpr double longest_s = 5;
        const double *loaded_at_s = loaded_at_s_.find(id);
        if (loaded_at_s == nullptr) return;
        const double took_s = std::min(now_s_ - *loaded_at_s, longest_s);
        double &learnt_s = chunks_.layer(chunks_.bricks()[brick_of(id)].key.layer).upload_s;
        learnt_s += (took_s - learnt_s) * (learnt_s == 0 ? 1 : took_s < learnt_s ? 0.1 : 0.05);
        loaded_at_s_.erase(id);
    }

    [[nodiscard]] world::MemoryUse memory() const noexcept override { return {loaded_at_s_.bytes()}; }

private:
    world::Chunks &chunks_;
    FlatMap<ChunkId, double, NumberHash> loaded_at_s_;
    double now_s_ = 0;
};

} // namespace ows::uploads
