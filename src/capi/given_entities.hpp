#pragma once

#include "capi/world.hpp"
#include "features/entities/entities.hpp"

namespace ows::capi {

// The host's entities, checked, with the names that they point to.
class GivenEntities {
public:
    GivenEntities(const ows_entity *given, std::uint32_t count) {
        const std::span<const ows_entity> all = read_array(given, count, "entities");
        std::size_t names = 0;
        for (const ows_entity &entity : all) names += read_array(entity.assets, entity.asset_count, "assets").size();
        names_.reserve(names);
        for (const ows_entity &entity : all) entities_.push_back({read(entity), entity.cell.space, entity.cell.layer});
    }

    [[nodiscard]] std::span<const entities::Given> all() const noexcept { return entities_; }
    [[nodiscard]] std::span<const std::string_view> asset_names() const noexcept { return names_; }

    void check_against(const ows_world &world, bool with_layer) const {
        for (const entities::Given &entity : entities_) {
            read_space(world, entity.space);
            require(!with_layer || world.origins().layer(entity.layer).has_rows,
                    "An entity's cell.layer must be an entity layer.");
        }
        for (const std::string_view name : names_) asset_number(world, name);
    }

private:
    entities::View read(const ows_entity &entity) {
        check_reserved(entity, "ows_entity");
        entities::View view;
        view.id = entity.id;
        view.position = std::to_array(entity.position);
        std::ranges::copy(entity.bounds_max, std::ranges::copy(entity.bounds_min, view.bounds.begin()).out);
        check_positions(view.position);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const float low = view.bounds[axis];
            const float high = view.bounds[axis + 3];
            require(std::isfinite(low) && std::isfinite(high) && low <= high,
                    "An entity's bounds must be finite, with min not above max.");
        }
        if (entity.type != nullptr && *entity.type != '\0') view.type = view_name(entity.type, "An entity's type");
        require(entity.asset_count <= 65535, "An entity needs at most 65,535 assets.");
        const std::size_t first = names_.size();
        for (const char *name : std::span(entity.assets, entity.asset_count))
            names_.push_back(view_name(name, "An asset's name"));
        view.assets = std::span(names_).subspan(first);
        view.data = read_content(entity.data, entity.size, OWS_MAX_SAVED_BYTES / 2, "An entity's data");
        require(std::isfinite(entity.distance) && entity.distance >= 0,
                "An entity's distance must be finite, and not negative.");
        view.distance = entity.distance;
        return view;
    }

    std::vector<entities::Given> entities_;
    std::vector<std::string_view> names_;
};

} // namespace ows::capi
