#pragma once

#include "grid/place.hpp"
#include "grid/spans.hpp"
#include "grid/vector.hpp"

#include <array>
#include <cstdint>
#include <memory>
#include <optional>

namespace ows::interest {

// All that makes a window more than a plain sphere or box with levels that double.
struct WindowForm {
    // A distance along each axis counts this many times.
    Vec3 stretch{1, 1, 1};
    // By level, over the radius.
    std::array<double, OWS_MAX_LODS> scales{};
    // If it is set, the distance from this range of the unsliced axis counts too.
    std::optional<std::array<double, 2>> ground;
    // If they are set, the levels hold different things, each of which reaches this far out of its cell.
    std::optional<std::array<double, OWS_MAX_LODS>> margins;
    // Level 0 comes and goes in whole cells of so many levels up.
    int grain = 0;
    // Another layer hands over to this one in the distance.
    bool is_proxy = false;
};

// What an observer wants of one layer. A negative radius takes in nothing.
struct Reach {
    double radius = -1;
    double required = -1;
    std::uint32_t levels = 1;
    std::int16_t priority = 0;
    Shape shape = Shape::sphere;
    Vec3 cell_size{};                         // The layer's.
    std::shared_ptr<const WindowForm> form{}; // Null for most.

    // True if each level is a coarser picture of the one before.
    [[nodiscard]] bool has_detail() const noexcept { return levels > 1 && (form == nullptr || !form->margins); }
    // The levels that readiness counts.
    [[nodiscard]] std::uint32_t required_levels() const noexcept { return has_detail() ? 1 : levels; }
    [[nodiscard]] bool is_all_required() const noexcept { return required == radius && !has_detail(); }
    // True if its radii stay the same wherever the observer is.
    [[nodiscard]] bool is_rigid() const noexcept { return form == nullptr || !form->ground; }

    // A level's required cells, and its wanted ones, come and go in whole cells of so many levels up.
    [[nodiscard]] int required_grain(std::uint32_t lod) const noexcept {
        return form != nullptr && lod == 0 ? form->grain : 0;
    }
    [[nodiscard]] int wanted_grain(std::uint32_t lod) const noexcept {
        return has_detail() && lod + 1 < levels ? 1 : required_grain(lod);
    }

    // A position among the cells of a level, in the stretched units that the radii are in.
    [[nodiscard]] Place place_at(const Vec3 &position, std::uint32_t lod) const noexcept {
        const Place place = place_of(position, scaled(cell_size, 1U << lod));
        return form == nullptr ? place : stretched(place);
    }
    // A level's radii on its grid. `margin` widens the first, in the units of level 0.
    [[nodiscard]] double wanted_at(const Vec3 &position, std::uint32_t lod, double margin = 0) const noexcept {
        if (radius < 0) return -1;
        const double scale = 1U << lod;
        return form == nullptr ? (radius + margin) * scale
                               : formed(radius * form->scales[lod], margin * scale, position, lod);
    }
    [[nodiscard]] double required_at(const Vec3 &position, std::uint32_t lod) const noexcept {
        return form == nullptr || required < 0 ? required : formed(required, 0, position, lod);
    }
    // The required part, grown as the level's window is.
    [[nodiscard]] double scaled_required_at(const Vec3 &position, std::uint32_t lod) const noexcept {
        if (required < 0) return required;
        return form == nullptr ? required * (1U << lod) : formed(required * form->scales[lod], 0, position, lod);
    }
    // How many units of those radii one unit of a move can be.
    [[nodiscard]] double most_stretch() const noexcept { return form == nullptr ? 1 : std::ranges::max(form->stretch); }
    // The size of a level's cells in those units.
    [[nodiscard]] Vec3 stretched_size(std::uint32_t lod) const noexcept;

    // Gives `spans` the cells of a level under those, `grain` levels up, that lie within `distance`.
    void draw(Spans &spans, Spans &scratch, const Vec3 &position, std::uint32_t lod, int grain, double distance) const;
    void draw_required(Spans &spans, Spans &scratch, const Vec3 &position, std::uint32_t lod) const {
        draw(spans, scratch, position, lod, required_grain(lod), required_at(position, lod));
    }

private:
    [[nodiscard]] Place stretched(Place place) const noexcept;
    [[nodiscard]] double formed(double distance, double margin, const Vec3 &position, std::uint32_t lod) const noexcept;
};

} // namespace ows::interest
