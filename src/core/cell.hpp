#pragma once

#include "core/urgency.hpp"
#include "grid/brick.hpp"

namespace ows::core {

using BrickId = std::uint32_t;
// A brick's id times brick_cells, plus a slot. It means one key until that brick is forgotten.
using ChunkId = std::uint32_t;
constexpr std::uint32_t no_id = 0xFFFFFFFF;

constexpr BrickId brick_of(ChunkId id) noexcept { return id / brick_cells; }
constexpr std::uint32_t slot_of(ChunkId id) noexcept { return id % brick_cells; }
constexpr ChunkId chunk_id(BrickId brick, std::uint32_t slot) noexcept { return (brick * brick_cells) + slot; }

// What the library has of a cell's newest bytes.
enum class Content : std::uint8_t { unlocated, absent, missing, loading, preparing, loaded, unavailable, corrupt };

// What the host has of them.
enum class Shown : std::uint8_t { no, current, outdated };

// Memory that may be given up, each kind in a list of its own, oldest first.
enum class Shelf : std::uint8_t {
    none,
    cache,     // Not delivered, and wanted by nobody.
    foreseen,  // Not delivered, and in a forecast.
    lingering, // Delivered, and waiting out the hysteresis in time.
    margin,    // Delivered, and within the hysteresis in distance.
    evicting,  // Delivered, with its evict due.
    locked,    // The same, once the locks on it have ended.
    count
};

// What few cells have. They lie together so that one comparison finds that a cell has none.
struct Quirks {
    bool from_source : 1 = false;  // Its size is unknown until it arrives.
    bool unprepared : 1 = false;   // Loaded, but the host has used up what prepare made of it.
    bool cost_taken : 1 = false;   // `cost` is in the budget now.
    bool displaced : 1 = false;    // It makes room for a more urgent chunk; nothing saves it.
    bool failure_told : 1 = false; // The host has had the event for this failure.
    bool pinned : 1 = false;       // The host holds edits to it.
    bool locked : 1 = false;       // Another thread is using it.
    bool is_asset : 1 = false;
    bool has_needs : 1 = false;   // Its newest bytes need assets...
    bool holds_needs : 1 = false; // ...which it holds...
    bool blocked : 1 = false;     // ...and waits for.
    bool shows_needs : 1 = false; // Its delivered bytes hold assets.
    std::uint8_t unused : 4 = 0;
};

struct Cell : Quirks {
    Content content = Content::unlocated;
    Shown shown = Shown::no;
    Shelf shelf = Shelf::none;

    bool given_up : 1 = false; // Its hysteresis was cut short; being wanted again saves it.
    bool promised : 1 = false; // The scheduling pass under way has seen to its room.
    bool written : 1 = false;  // Its newest bytes are what the host has given.
    bool holds_brick : 1 = false;
    bool marked : 1 = false; // For a pass that must see each cell once. Clear between passes.

    std::uint16_t started_tick = 0; // When its load started, in 256ths of a second, wrapping.

    // How many windows hold it: their required parts, themselves, their margins and their forecasts.
    std::uint16_t required = 0, wanted = 0, kept = 0, foreseen = 0;

    std::uint32_t size = 0;
    std::uint32_t cost = 0; // The host's own, as last declared.
    ChunkId previous = 0, next = 0;
    Urgency urgency = 0; // When its load was asked for. While it lingers: the microsecond at which that ends.

    // Most cells are plain, and each step of their life has a short cut.
    [[nodiscard]] bool is_plain(Content with, Shown and_shown) const noexcept {
        const auto quirks = std::bit_cast<std::uint16_t>(static_cast<const Quirks &>(*this));
        return (quirks | cost) == 0 && content == with && shown == and_shown;
    }
    [[nodiscard]] bool failed() const noexcept {
        return content == Content::unavailable || content == Content::corrupt;
    }
    [[nodiscard]] bool in_flight() const noexcept {
        return content == Content::loading || content == Content::preparing;
    }
    // The host should get these bytes, and has not.
    [[nodiscard]] bool owed() const noexcept {
        return shown == Shown::no
                   ? wanted > 0
                   : shown == Shown::outdated && shelf != Shelf::evicting && !pinned && !(locked && displaced);
    }
    [[nodiscard]] bool awaited() const noexcept { return foreseen > 0 && shown == Shown::no; }
    [[nodiscard]] bool deserted() const noexcept {
        return content == Content::loading && wanted == 0 && kept == 0 && foreseen == 0;
    }
    [[nodiscard]] bool admitted() const noexcept {
        return content == Content::loaded && !unprepared && (cost == 0 || cost_taken);
    }
    [[nodiscard]] bool needs_start() const noexcept {
        return content == Content::missing ? owed() || awaited() : content == Content::loaded && owed() && !admitted();
    }
    [[nodiscard]] bool has_event() const noexcept {
        return owed() && ((admitted() && !blocked) || (failed() && !failure_told));
    }
    // What giving it up would free.
    [[nodiscard]] std::uint64_t held_bytes() const noexcept {
        const bool has_bytes = in_flight() || content == Content::loaded || shown == Shown::outdated;
        return std::uint64_t{has_bytes ? size : 0} + (cost_taken ? cost : 0);
    }
};

} // namespace ows::core
