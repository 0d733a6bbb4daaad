#pragma once

#include "core/window.hpp"

namespace ows::core {

// What the host has asked for.
struct ObserverSpec {
    std::uint16_t space = 0;
    Vec3 position{};
    Shape shape = Shape::sphere;
    int priority = 0;
    std::vector<Reach> reach; // One for each layer.
};

struct Observer {
    ObserverSpec spec;

    // What has happened to the spec since the windows were last brought into line with it.
    bool moved = true;
    bool jumped = true; // Not by walking: it was added, teleported or described anew.
    bool removed = false;

    std::vector<Window> windows; // One for each layer.
    Vec3 anchor{};
    UrgentQueue queue; // Cells of its windows that need a start.

    // True if its windows hold the key with at least this need.
    [[nodiscard]] bool holds(const Key &key, Need need) const noexcept {
        if (key.layer >= windows.size()) return false;
        const Window &window = windows[key.layer];
        const Spans &spans = need == Need::required && !window.all_required ? window.required : window.wanted;
        return key.space == window.grid.space && spans.contains(key.x, key.y, key.z);
    }

    // How urgent a key is to this observer; least_urgent outside its windows.
    [[nodiscard]] Urgency urgency_of(const Key &key) const noexcept {
        if (!holds(key, Need::wanted)) return least_urgent;
        const Window &window = windows[key.layer];
        return window.urgency_at(window.need_at(key.x, key.y, key.z), spec.priority, key.x, key.y, key.z);
    }
};

} // namespace ows::core
