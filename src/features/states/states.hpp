#pragma once

#include "features/shows/shows.hpp"
#include "interest/observers.hpp"
#include "pack/schema.hpp"
#include "save/journal.hpp"
#include "world/chunks.hpp"
#include "world/feature.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace ows::states {

// The record that holds a layer's state.
[[nodiscard]] inline std::string state_record(const std::string &layer) { return "owstream.state " + layer; }
// The state that a layer starts in, given that record's bytes, which may be null.
[[nodiscard]] std::uint32_t first_state(const pack::LayerInfo &layer, const format::Bytes *record) noexcept;

// Keeps layers on, preloaded or off for the whole world, and switches them all at once.
//
// A layer that is to come on is preloaded first. The switch waits for the cells that the windows held once they had
// taken it in, and not for those that come later, or a moving observer could put it off for ever.
class States final : public world::Feature {
public:
    using ByLayer = std::map<std::uint8_t, std::uint32_t>;

    States(world::Chunks &chunks, interest::Observers &observers, shows::Shows &shows, const pack::Schema &schema,
           save::Journal &journal, world::Notices &notices) noexcept
        : chunks_(chunks), observers_(observers), shows_(shows), schema_(schema), journal_(journal), notices_(notices) {
    }

    // Puts the layers that it has not seen yet in their first states.
    void adopt_layers();
    // For a layer that it has adopted.
    [[nodiscard]] std::optional<std::uint32_t> state_of(std::size_t layer) const noexcept {
        return layer < now_.size() ? std::optional(now_[layer]) : std::nullopt;
    }

    // Saves the states, and switches when it can. An event with the ticket follows.
    void start(const ByLayer &states, std::uint64_t ticket);

    // ---- For a switch that is part of a larger change. `jump` also ends one that the host has started.
    void prepare(const ByLayer &states);
    [[nodiscard]] bool is_prepared() { return !has_more_to_load(); }
    void jump(const ByLayer &states);

    void begin_update(double played_s) override;
    void wind_down() override;
    [[nodiscard]] bool holds_up_waits() const noexcept override;

private:
    [[nodiscard]] ByLayer with_proxies(ByLayer states) const;
    [[nodiscard]] std::uint32_t streamed_state(std::uint8_t layer) const noexcept;
    void restream();
    void list_awaited();
    [[nodiscard]] bool has_more_to_load();

    world::Chunks &chunks_;
    interest::Observers &observers_;
    shows::Shows &shows_;
    const pack::Schema &schema_;
    save::Journal &journal_;
    world::Notices &notices_;

    std::vector<std::uint32_t> now_;
    ByLayer asked_, prepared_;
    std::vector<std::uint64_t> tickets_;
    std::vector<std::uint64_t> unmerged_;                      // Observers.
    std::optional<std::vector<std::pair<Key, Mask>>> awaited_; // By brick, once no observer is unmerged.
};

} // namespace ows::states
