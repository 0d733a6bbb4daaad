#pragma once

#include "base/slot_map.hpp"
#include "interest/reach.hpp"
#include "interest/window.hpp"

#include <map>
#include <span>
#include <string>

namespace ows::interest {

// What the host has asked for.
struct ObserverSpec {
    std::uint16_t space = 0;
    Vec3 position{};
    std::vector<Reach> reach; // One for each layer.
    std::string name{};       // May be empty.
};

// What the host has done to an observer, beyond moving it.
struct News {
    bool added = false;
    bool teleported = false; // Added, too.
    bool jumped = false;     // Teleported, or described anew.
    bool turned = false;

    [[nodiscard]] bool any() const noexcept { return jumped || turned; }
    void include(const News &later) noexcept {
        *this = {added || later.added, teleported || later.teleported, jumped || later.jumped, turned || later.turned};
    }
};

struct Observer {
    std::uint64_t handle = 0;
    News news; // Since the last update.
    bool is_dirty = false;
    bool is_removed = false;
    // Within this distance of where it was last merged, no window of it changes. Kept by Merger.
    double clearance = 0;
    Vec3 merged_at{};
    double shortest_side = 0; // Among the cells of the layers that it wants.
    ObserverSpec spec;
    double jump_distance = 0; // A move that leaves all its windows behind.
    std::vector<Reach> asked; // Its reaches before the layers' states cut them, or none if none does.

    // The rest is kept by Merger.
    News unmerged;
    bool is_in_burst = false;
    bool has_stale_margins = false;
    std::vector<Window> windows; // Each layer at level 0, then each at level 1, and so on.
    Vec3 anchor{};
    Vec3 margins_at{};
    double margins_due_s = 0;
    struct Views {
        std::optional<Frustum> latest, ranked;
    };
    std::unique_ptr<Views> views;

    [[nodiscard]] const std::vector<Reach> &asked_reach() const noexcept { return asked.empty() ? spec.reach : asked; }
    // True if its windows are those of its spec.
    [[nodiscard]] bool is_merged() const noexcept { return !is_dirty && !is_in_burst; }
};

// The observers of a world, and a list of those that the host has changed. One that stands still is never visited.
class Observers {
public:
    Observers(double hysteresis_cells, std::uint64_t handle_salt) noexcept
        : hysteresis_cells_(hysteresis_cells), all_(handle_salt) {}

    // These check their arguments and throw.
    std::uint64_t add(ObserverSpec spec);
    void set(std::uint64_t handle, ObserverSpec spec);
    void move(std::uint64_t handle, const Vec3 &position);
    void teleport(std::uint64_t handle, std::uint16_t space, const Vec3 &position);
    void set_view(std::uint64_t handle, const std::optional<Frustum> &view);
    void remove(std::uint64_t handle);
    void remove_all();
    // From now on nobody requires a preloaded layer, or wants one that is off.
    void set_layer_state(std::uint8_t layer, std::uint32_t state);

    // Throws unless the windows of a spec are within the limits. Returns about how many bricks they hold.
    double check(const ObserverSpec &spec) const;
    [[nodiscard]] double hysteresis_cells() const noexcept { return hysteresis_cells_; }
    // The hysteresis distance in a layer.
    [[nodiscard]] double margin_of(const Reach &reach) const noexcept;

    // Null for a stale handle, where `get` throws.
    [[nodiscard]] const Observer *find(std::uint64_t handle) const noexcept {
        const Observer *observer = all_.find(handle);
        return observer != nullptr && !observer->is_removed ? observer : nullptr;
    }
    [[nodiscard]] const Observer &get(std::uint64_t handle) const;
    // Appends what a sentence calls it: its name in quotes, or else "#" and the low bits of its handle.
    void append_label(std::string &text, std::uint64_t handle) const;
    [[nodiscard]] std::size_t count() const noexcept { return count_; }
    [[nodiscard]] std::size_t bytes() const noexcept { return all_.bytes(); }

    // Calls visit(observer) for each that has not been removed.
    template <class Visit>
    void for_each(Visit &&visit) const {
        all_.for_each([&](std::uint64_t, const Observer &observer) {
            if (!observer.is_removed) visit(observer);
        });
    }

    // Those that have changed since the last update, removed ones too.
    [[nodiscard]] std::span<Observer *const> dirty() const noexcept { return dirty_; }

    // Puts them in an order that the order of the host's calls has no part in, so that a replay gives the same result.
    void sort_dirty();

    // ---- For Merger.
    void clear_dirty() noexcept { dirty_.clear(); }
    // Removed ones too.
    [[nodiscard]] Observer *find_any(std::uint64_t handle) noexcept { return all_.find(handle); }
    void erase(std::uint64_t handle) noexcept { all_.erase(handle); }

private:
    [[nodiscard]] Observer &at(std::uint64_t handle) { return const_cast<Observer &>(get(handle)); }
    void mark(Observer &observer);
    void describe(Observer &observer, ObserverSpec spec) const;

    const double hysteresis_cells_;
    SlotMap<Observer> all_;
    std::vector<Observer *> dirty_;
    bool is_in_order_ = true;
    std::size_t count_ = 0;
    std::map<std::uint8_t, std::uint32_t> layer_states_; // Of those that are not on.
};

} // namespace ows::interest
