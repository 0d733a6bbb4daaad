#pragma once

#include "base/slot_map.hpp"
#include "core/crossings.hpp"

namespace ows::core {

// The observers, and the merging of their windows into counts in the cells.
class Interest {
public:
    Interest(const Policy &policy, const std::vector<Layer> &layers, Bricks &bricks, Chunks &chunks, Locating &locating,
             std::uint64_t handle_salt)
        : policy_(policy), layers_(layers), bricks_(bricks), chunks_(chunks), locating_(locating),
          observers_(handle_salt), crossings_(bricks, chunks) {}

    // These check their arguments and throw. What they change takes effect in merge.
    std::uint64_t add(ObserverSpec spec);
    void set(std::uint64_t handle, const ObserverSpec &spec);
    void move(std::uint64_t handle, const Vec3 &position);
    void teleport(std::uint64_t handle, std::uint16_t space, const Vec3 &position);
    void set_view(std::uint64_t handle, const std::optional<Frustum> &view);
    void remove(std::uint64_t handle);
    void remove_all();

    // Null for a stale handle, where `get` throws.
    [[nodiscard]] const Observer *find(std::uint64_t handle) const noexcept {
        const Observer *observer = observers_.find(handle);
        return observer != nullptr && !observer->removed ? observer : nullptr;
    }
    [[nodiscard]] const Observer &get(std::uint64_t handle) const;
    // For what the windows do not depend on.
    [[nodiscard]] Observer &at(std::uint64_t handle);
    [[nodiscard]] std::size_t count() const noexcept { return count_; }

    void merge(double time_s);
    // Puts the cells of stirred bricks that need a start into the queues of the observers that want them.
    void requeue();
    // Has required chunks go by distance alone. True if that may have changed a queue.
    bool ignore_views_of_required();

    template <class Visit>
    void for_each(Visit &&visit) {
        observers_.for_each([&](std::uint64_t, Observer &observer) { visit(observer); });
    }
    template <class Visit>
    void for_each_with_handle(Visit &&visit) {
        observers_.for_each(visit);
    }

private:
    Observer &edit(std::uint64_t handle);
    void check_position(const ObserverSpec &spec, const Vec3 &position) const;
    void check(const ObserverSpec &spec) const;
    void describe(Observer &observer, ObserverSpec spec) const;
    [[nodiscard]] double margin_of(const Layer &layer) const noexcept;

    [[nodiscard]] bool renews_margins(Observer &observer, double time_s) const noexcept;
    void apply(Observer &observer, bool with_margins);
    [[nodiscard]] bool follow(Observer &observer);
    void rerank(Observer &observer);
    void shape_next(const Observer &observer, std::size_t index, bool with_margins);
    void shift(Observer &observer, Window &window);
    void requeue(Observer &observer, const Window &window, const Brick &brick);
    void expect(std::size_t place) noexcept;

    const Policy &policy_;
    const std::vector<Layer> &layers_;
    Bricks &bricks_;
    Chunks &chunks_;
    Locating &locating_;
    SlotMap<Observer> observers_;
    Crossings crossings_;
    std::size_t count_ = 0;
    std::vector<std::uint64_t> changed_;
    Window next_; // Scratch, which trades its arrays with the window that it replaces.
    Spans coarse_;
    const Window nowhere_{};
};

} // namespace ows::core
