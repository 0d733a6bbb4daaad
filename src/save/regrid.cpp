#include "save/regrid.hpp"

#include "format/entity_body.hpp"
#include "format/entity_levels.hpp"
#include "grid/place.hpp"

namespace ows::save {
namespace {

constexpr std::uint64_t entities_between_reports = 4096;

bool has_any_chunk(const SavedBrick &brick) noexcept {
    return std::ranges::any_of(brick.cells, [](const SavedCell &cell) { return cell.chunk != SavedCell::Chunk::none; });
}

Vec3 cell_size_in(const SavedNames &names, const Key &cell) noexcept {
    return scaled(names.layers[cell.layer].cell_size, 1U << cell.lod);
}

bool has_levels(const SavedNames::Layer &layer) noexcept {
    return entities::is_by_bounds(layer.format, layer.parameters);
}

} // namespace

Regrid::Regrid(Reader &save, std::span<const SavedNames::Layer> wanted) : old_names_(save.names()), names_(old_names_) {
    for (std::size_t number = 0; number < names_.layers.size(); ++number) {
        SavedNames::Layer &layer = names_.layers[number];
        const auto now = std::ranges::find(wanted, layer.name, &SavedNames::Layer::name);
        if (now == wanted.end() || layer.format != entities::layer_format || now->format != layer.format) continue;
        layers_[number] = now->cell_size != layer.cell_size || now->parameters != layer.parameters;
        layer = *now;
    }
    if (layers_.none()) return;
    for (const Key &key : save.brick_keys()) {
        if (!layers_[key.layer] || !has_any_chunk(save.brick(key, old_names_.shape_of(key)))) continue;
        layers_.reset(key.layer);
        names_.layers[key.layer] = old_names_.layers[key.layer];
    }
}

Key Regrid::cell_at(Key grid, const Vec3 &position) const noexcept {
    const Vec3 size = cell_size_in(names_, grid);
    const auto along = [&](std::size_t axis) {
        const double exact = size[axis] > 0 ? std::floor(position[axis] / size[axis]) : 0;
        return static_cast<std::int32_t>(
            std::clamp(exact, static_cast<double>(lowest_cell), static_cast<double>(highest_cell)));
    };
    return {along(0), along(1), along(2), grid.space, grid.layer, grid.lod};
}

Key Regrid::cell_in_middle_of(const Key &old) const noexcept {
    const Vec3 size = cell_size_in(old_names_, old);
    return cell_at({0, 0, 0, old.space, old.layer, 0},
                   {(old.x + 0.5) * size[0], (old.y + 0.5) * size[1], (old.z + 0.5) * size[2]});
}

Key Regrid::cell_of(const Changes::Entity &entity, const World &world) const {
    Key grid = entity.cell.value_or(Key{});
    if (entity.body.empty()) return cell_in_middle_of(grid);
    Vec3 position = entity.position;
    // One that has left the map stays with a cell that is on it.
    const bool is_off_map = !entities::lies_in(position, grid, cell_size_in(old_names_, grid));
    const pack::SpaceInfo *map = is_off_map && world.find_space ? world.find_space(names_.spaces[grid.space]) : nullptr;
    const SavedNames::Layer &layer = names_.layers[grid.layer];
    for (std::size_t axis = 0; map != nullptr && axis < 3; ++axis) {
        // The bounds are products of cell sizes, so allow for their rounding.
        const double slack = 1e-6 * layer.cell_size[axis];
        if (map->min[axis] + slack < map->max[axis] - slack)
            position[axis] = std::clamp(position[axis], map->min[axis] + slack, map->max[axis] - slack);
    }
    std::vector<std::string_view> names;
    const entities::View view = entities::decode_body(entity.body, names);
    grid.lod = has_levels(layer) ? entities::level_for(view.bounds, view.distance, layer.cell_size) : std::uint8_t{0};
    return cell_at(grid, position);
}

Changes::Entity Regrid::moved(Changes::Entity entity, const World &world) const {
    if (changes(entity.cell)) entity.cell = cell_of(entity, world);
    if (entity.origin && changes(entity.origin)) entity.origin = cell_in_middle_of(*entity.origin);
    return entity;
}

// The old cells and the new ones share their keys, so all entities are taken out before any is put back. Last, those
// that came from the packs get the cell that has them now, under which their bases are checked.
void Regrid::run(Store &store, const World &world, const OnProgress &on_progress) const {
    std::unique_ptr<Reader> old = store.read();
    Transfer transfer(&store, old_names_);
    transfer.take_from(*old, {}, [](const Damage &) {});
    const std::uint64_t total = 3 * old->summary().entities;
    std::uint64_t done = 0;
    const auto advance = [&] {
        if (done++ % entities_between_reports == 0 && on_progress) on_progress(std::min(done - 1, total), total);
    };
    const auto for_each_affected = [&](const std::function<void(const EntityHome &)> &visit) {
        const auto each = [&](const EntityHome &home) {
            if (changes(home.cell) || changes(home.origin)) visit(home);
            advance();
        };
        old->for_each_home(each, nullptr);
    };
    const auto is_sought = [&](const EntityHome &home) {
        return entities::is_authored(home.id) && changes(home.origin) && !home.is_data_only();
    };

    for_each_affected([&](const EntityHome &home) { transfer.forget_entity(home.id); });
    for (std::size_t layer = 0; layer < names_.layers.size(); ++layer) {
        if (layers_[layer]) transfer.regrid(static_cast<std::uint8_t>(layer), names_.layers[layer]);
    }
    std::uint64_t sought = 0;
    for_each_affected([&](const EntityHome &home) {
        transfer.put_entity(moved(transfer.read_entity(home), world));
        sought += is_sought(home) ? 1 : 0;
    });
    const auto on_packed = [&](const Key &cell, std::uint64_t id) {
        const std::optional<EntityHome> home = old->home_of(id);
        if (!home || !is_sought(*home)) return true;
        Changes::Entity entity = moved(transfer.read_entity(*home), world);
        entity.origin = cell;
        if (home->is_destroyed && home->cell == home->origin) entity.cell = cell;
        transfer.put_entity(entity);
        advance();
        return --sought > 0;
    };
    if (sought > 0 && world.for_each_packed) world.for_each_packed(on_packed);
    if (on_progress) on_progress(total, total);
    old.reset();
    transfer.commit(0);
}

} // namespace ows::save
