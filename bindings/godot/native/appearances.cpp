#include "appearances.hpp"

#include "values.hpp"

#include <algorithm>
#include <map>

namespace owsgd {
namespace {

constexpr char name_separator = 31;

class Columns {
public:
    void add(const ows_entity &entity) {
        ids_.push_back(entity.id);
        numbers_.insert(numbers_.end(), std::begin(entity.position), std::end(entity.position));
        numbers_.insert(numbers_.end(), std::begin(entity.bounds_min), std::end(entity.bounds_min));
        numbers_.insert(numbers_.end(), std::begin(entity.bounds_max), std::end(entity.bounds_max));
        numbers_.push_back(entity.distance);
        data_.append(std::string_view(static_cast<const char *>(entity.data), entity.size));
        ends_.push_back(data_.size());
        kinds_.push_back(kind_of(entity));
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const auto relative = static_cast<float>(entity.position[axis] - numbers_[axis]);
            low_[axis] = std::min(low_[axis], relative + entity.bounds_min[axis]);
            high_[axis] = std::max(high_[axis], relative + entity.bounds_max[axis]);
        }
    }

    [[nodiscard]] Dictionary describe(Vector4i cell) const {
        const Texts names;
        for (const std::string &name : names_) names.call("push_back", {name});
        return make_dictionary({
            {"cell", cell},
            {"ids", std::span(ids_)},
            {"numbers", std::span(numbers_)},
            {"data", make_bytes(data_.data(), data_.size())},
            {"ends", std::span(ends_)},
            {"kinds", std::span(kinds_)},
            {"names", names},
            {"bounds", Aabb{{low_[0], low_[1], low_[2]}, {high_[0] - low_[0], high_[1] - low_[1], high_[2] - low_[2]}}},
        });
    }

private:
    std::int32_t kind_of(const ows_entity &entity) {
        std::string name = entity.type;
        for (const char *asset : std::span(entity.assets, entity.asset_count)) (name += name_separator) += asset;
        const auto index = static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin());
        if (index == names_.size()) names_.push_back(std::move(name));
        return static_cast<std::int32_t>(index);
    }

    std::vector<std::uint64_t> ids_;
    std::vector<double> numbers_;
    std::string data_;
    std::vector<std::uint64_t> ends_;
    std::vector<std::int32_t> kinds_;
    std::vector<std::string> names_;
    std::array<float, 3> low_{};
    std::array<float, 3> high_{};
};

std::vector<ows_entity> by_id(std::span<const ows_entity> entities) {
    std::vector<ows_entity> sorted(entities.begin(), entities.end());
    std::ranges::sort(sorted, {}, &ows_entity::id);
    return sorted;
}

} // namespace

Array from_appearances(std::span<const ows_entity> entities) {
    std::map<Vector4i, Columns> cells;
    for (const ows_entity &entity : by_id(entities)) cells[from_key(entity.cell)].add(entity);
    Array list;
    for (const auto &[cell, columns] : cells) list.call("push_back", {columns.describe(cell)});
    return list;
}

Array from_disappearances(std::span<const ows_entity> entities) {
    std::map<std::pair<Vector4i, bool>, std::vector<std::uint64_t>> sorts;
    for (const ows_entity &entity : by_id(entities)) {
        const bool lasts = (entity.flags & (OWS_ENTITY_DESTROYED | OWS_ENTITY_REPLACED)) == 0;
        sorts[{from_key(entity.cell), lasts}].push_back(entity.id);
    }
    Array list;
    for (const auto &[sort, ids] : std::as_const(sorts)) {
        list.call("push_back",
                  {make_dictionary({{"cell", sort.first}, {"lasts", sort.second}, {"ids", std::span(ids)}})});
    }
    return list;
}

} // namespace owsgd
