#pragma once

#include "base/flat_map.hpp"
#include "content/origins.hpp"
#include "features/shows/curtains.hpp"
#include "features/shows/detail.hpp"
#include "features/shows/proxies.hpp"
#include "pack/schema.hpp"
#include "world/chunks.hpp"
#include "world/feature.hpp"

#include <bitset>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace ows::shows {

// Turns loads, uploads and evicts into shows and hides, by the rules of detail, of proxies and of layers' states.
//
// All that one cause changes is a swap, which is delivered in one update. A chunk stays, as far as memory allows, while
// the coarser one that is to take its place is being uploaded.
class Shows final : public world::Feature {
public:
    // Hears of cells of rows, which have no events of their own for this.
    using OnCell = std::function<void(const Key &cell, bool is_swap)>;

    Shows(world::Chunks &chunks, const pack::Schema &schema, const content::Origins &origins, OnCell on_cell)
        : chunks_(chunks), origins_(origins), on_cell_(std::move(on_cell)), detail_(chunks, schema, curtains_) {}

    // From now on the layer has show and hide events, beginning with its resident chunks.
    void enable(std::uint8_t layer);
    [[nodiscard]] bool is_enabled(std::size_t layer) const noexcept { return is_enabled_[layer]; }
    // Before any chunk of its layers loads.
    void add_proxy(const Proxies::Link &link);
    [[nodiscard]] const Proxies &proxies() const noexcept { return proxies_; }
    void hide_layer(std::uint8_t layer, bool is_hidden);

    // For an enabled layer: as it will be once the swaps that are due have been delivered.
    [[nodiscard]] bool is_shown(const Key &key) const noexcept { return curtains_.should_show(key); }

    void on_transition(world::Transition &transition, ows_event &event) override;
    void on_usable(ChunkId id) override;
    [[nodiscard]] bool has_event() override;
    bool next_event(ows_event &event) override;
    [[nodiscard]] bool is_mid_swap() override { return has_event(); }
    void revise_shutdown_events(std::deque<ows_event> &events) override;
    [[nodiscard]] world::MemoryUse memory() const noexcept override;

private:
    void reconsider(const Key &coarser, std::uint8_t finer_layer);
    void arrive(ChunkId id, const Key &key);
    void set_usable(const Key &key, bool is_usable);
    [[nodiscard]] std::optional<Key> coarser_of(const Key &key) const noexcept;
    void prolong_finer(const Key &key, bool is_prolonged);
    void take_absences();

    world::Chunks &chunks_;
    const content::Origins &origins_;
    const OnCell on_cell_;
    std::bitset<256> is_enabled_;
    Curtains curtains_;
    Detail detail_;
    Proxies proxies_{chunks_, curtains_};
    std::vector<Curtains::Change> fresh_, swaps_;
    std::size_t next_ = 0;
    bool is_switching_ = false;         // The next changes have those of a layer's state.
    FlatMap<Key, bool, KeyHash> drawn_; // Between their show and their hide.
};

} // namespace ows::shows
