#pragma once

// The three ways in which something asks for the cells of one brick.

#include "grid/frustum.hpp"
#include "grid/mask.hpp"
#include "grid/place.hpp"
#include "interest/urgency.hpp"

#include <memory>
#include <optional>
#include <vector>

namespace ows::interest {

// Where a window's distances are measured from. It follows the observer in steps, so that a tremble reorders nothing.
struct Anchor {
    Place place;
    Urgency base = 0; // The observer's priority and the window's level.
    Measure measure = Measure::distance;
    // Not 0 under a coarser level or a proxy. Siblings come and go together, so all are measured as their parent, and
    // so is `place`.
    int levels_up = 0;
    // Wanted cells up to this far are the next to be required, so they go ahead of other layers' optional ones.
    float apron = 0;
    std::optional<Frustum> view;
    Vec3 eye{};
    std::uint64_t observer = 0; // Its handle, which may have gone stale.
};

enum class Part : std::uint8_t { required, wanted, kept };

// One window's cells.
struct Claim {
    Mask required, wanted;
    Mask kept; // Within the hysteresis distance.
    std::shared_ptr<const Anchor> anchor;
    std::uint32_t next_free = no_id;
};

// One forecast's cells, each with the time at which it may come to be required.
struct Outlook {
    static constexpr std::uint8_t unlikely_bit = 128;

    // Seven bits cover from a fiftieth of a second to twenty minutes.
    [[nodiscard]] static std::uint8_t time_code(double time_s) noexcept {
        constexpr float first_s = 0.02F;
        const auto bounded_s = static_cast<float>(std::clamp(time_s, 0.0, 1200.0));
        return static_cast<std::uint8_t>(steps_of(bounded_s + first_s) - steps_of(first_s));
    }
    [[nodiscard]] Urgency urgency_at(std::uint8_t code) const noexcept {
        const Urgency likely = measured(base, Measure::time, code % unlikely_bit);
        if (code < pressing_code) return with_need(likely, Need::wanted);
        return code >= unlikely_bit ? unlikely(likely) : likely;
    }

    Mask cells;
    Mask early; // Those that are to be delivered now, since the host needs the time until then.
    Urgency base = 0;
    std::uint32_t next_free = no_id;
    std::uint8_t soonest = 0xFF;
    std::uint8_t pressing_code = 0; // Sooner cells go ahead of the optional cells of windows, as those of an apron do.
    std::array<std::uint8_t, brick_cells> times{};
};

// Cells that a feature wants, each at an urgency of its own.
struct Demand {
    Mask cells, required;
    Mask firm; // These are never displaced.
    std::array<Urgency, brick_cells> urgencies{};
};

// Values whose indices stay as they are. One that is removed is left as an empty value, until its place is taken.
template <class T>
class StableList {
public:
    std::uint32_t add() {
        if (first_free_ == no_id) {
            values_.emplace_back();
            first_free_ = static_cast<std::uint32_t>(values_.size() - 1);
        }
        ++count_;
        return std::exchange(first_free_, values_[first_free_].next_free);
    }

    void remove(std::uint32_t index) noexcept {
        values_[index] = {};
        values_[index].next_free = std::exchange(first_free_, index);
        if (--count_ > 0) return;
        values_.clear();
        first_free_ = no_id;
    }

    [[nodiscard]] T &operator[](std::uint32_t index) noexcept { return values_[index]; }
    [[nodiscard]] auto begin() const noexcept { return values_.begin(); }
    [[nodiscard]] auto end() const noexcept { return values_.end(); }
    [[nodiscard]] std::size_t bytes() const noexcept { return values_.capacity() * sizeof(T); }

private:
    std::vector<T> values_;
    std::uint32_t first_free_ = no_id;
    std::uint32_t count_ = 0;
};

} // namespace ows::interest
