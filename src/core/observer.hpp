#pragma once

#include "core/motion.hpp"
#include "core/route.hpp"
#include "core/window.hpp"
#include "grid/frustum.hpp"

namespace ows::core {

// What the host has asked for.
struct ObserverSpec {
    std::uint16_t space = 0;
    Vec3 position{};
    Shape shape = Shape::sphere;
    int priority = 0;
    std::vector<Reach> reach; // One for each layer.
    double jump_distance = 0; // Set by Interest: a move that leaves all its windows behind.
    double least_margin = 0;  // Likewise: its narrowest hysteresis distance.
};

// The cells that an observer is expected to require, each counted in Cell::foreseen.
struct Forecast {
    std::vector<Ranked> cells;
    std::vector<BrickId> bricks; // Held.
    StartQueue queue;            // Those of the cells that need a start.

    // What it was made for.
    Vec3 position{}, velocity{};
    double made_at_s = 0;
    double lookahead_s = 0;
    double slack = 0;
    bool at_rest = true;
    bool stale = true;
    double may_warn_at_s = 0;
};

struct Observer {
    ObserverSpec spec;

    // What has happened since the windows were last brought into line with the spec.
    bool moved = true;
    bool jumped = true;     // Its ranking is void: it was added, teleported or described anew.
    bool teleported = true; // Added, too.
    bool added = true;
    bool turned = false;
    bool removed = false;
    bool listed = true; // In the list of those to merge.

    std::vector<Window> windows; // Each layer at level 0, then each at level 1, and so on.
    Vec3 anchor{};
    // Where its margins were last worked out, and when they must be again if it has moved since.
    Vec3 margins_at{};
    double margins_due_s = 0;
    StartQueue queue;                // Cells of its windows that need a start.
    bool queue_may_be_stale = false; // Its windows have moved since some were queued.

    std::optional<Frustum> view, ranked_view; // The latest, and the one that the ranking goes by.
    // Where required chunks compete for room, distance alone decides, so that turning round evicts none of them.
    bool view_orders_required = true;

    Motion motion;
    Route route;
    Forecast forecast;

    // Null if it has none for the key's layer, level and space.
    [[nodiscard]] const Window *window_of(const Key &key) const noexcept {
        const std::size_t index = (key.lod * spec.reach.size()) + key.layer;
        const bool has =
            key.layer < spec.reach.size() && index < windows.size() && windows[index].grid.space == key.space;
        return has ? &windows[index] : nullptr;
    }

    // True if its windows hold the key with at least this need.
    [[nodiscard]] bool holds(const Key &key, Need need) const noexcept {
        const Window *window = window_of(key);
        return window != nullptr &&
               (need == Need::required ? window->required_part() : window->wanted).contains(key.x, key.y, key.z);
    }

    // How urgent a cell of one of its windows is to load, or with `to_keep` to stay in memory.
    [[nodiscard]] Urgency urgency_at(const Window &window, std::int64_t x, std::int64_t y, std::int64_t z,
                                     bool to_keep = false) const noexcept {
        return by_view(RankedRow(window, spec.priority, y, z).at(x), window, x, y, z, to_keep);
    }
    // The same, from its urgency by distance.
    [[nodiscard]] Urgency by_view(Urgency urgency, const Window &window, std::int64_t x, std::int64_t y, std::int64_t z,
                                  bool to_keep = false) const noexcept {
        if (!ranked_view || (need_of(urgency) == Need::required && (to_keep || !view_orders_required))) return urgency;
        return is_underfoot(urgency) || window.is_in_view(*ranked_view, anchor, x, y, z) ? urgency : unlikely(urgency);
    }
    // least_urgent outside its windows.
    [[nodiscard]] Urgency urgency_of(const Key &key) const noexcept {
        return holds(key, Need::wanted) ? urgency_at(*window_of(key), key.x, key.y, key.z) : least_urgent;
    }
};

} // namespace ows::core
