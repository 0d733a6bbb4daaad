#pragma once

#include "features/visibility/visible_chunks.hpp"
#include "features/visibility/visible_entities.hpp"
#include "grid/depth_order.hpp"

namespace ows::visibility {

// What a world's queries search, and their scratch. It is made by the first, so a world that never asks pays nothing.
class Visibility final : public world::Feature {
public:
    Visibility(const world::Chunks &world_chunks, const pack::Schema &schema, const content::Origins &origins) noexcept
        : chunks(world_chunks, schema, origins) {}

    void on_transition(world::Transition &transition, ows_event & /*event*/) override { chunks.note(transition.id); }
    [[nodiscard]] world::MemoryUse memory() const noexcept override {
        return {chunks.bytes() + entities.bytes() + bytes_of(finds.values) + bytes_of(finds.depths)};
    }

    VisibleChunks chunks;
    VisibleEntities entities;
    Finds finds;
    DepthOrder order;
};

} // namespace ows::visibility
