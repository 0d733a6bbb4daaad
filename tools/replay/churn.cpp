#include "replay/churn.hpp"

#include <algorithm>
#include <cmath>

namespace ows::tools {
namespace {

std::vector<ows_entity> active_entities(const World &world) {
    constexpr uint32_t batch = 256;
    std::vector<ows_entity> entities;
    uint64_t cursor = 0;
    for (uint32_t count = batch; count > 0;) {
        const size_t known = entities.size();
        entities.resize(known + batch);
        check(ows_entity_list(world.get(), &cursor, &entities[known], batch, &count, nullptr));
        entities.resize(known + count);
    }
    std::sort(entities.begin(), entities.end(), [](const ows_entity &a, const ows_entity &b) { return a.id < b.id; });
    return entities;
}

} // namespace

// The standard's distributions differ between platforms, so only the engine is used.
uint64_t Churn::stir(const World &world) {
    std::vector<ows_entity> entities = active_entities(world);
    owed_ += share_ * static_cast<double>(entities.size());
    const size_t count = std::min(static_cast<size_t>(owed_), entities.size());
    owed_ -= static_cast<double>(count);
    if (count == 0) return 0;

    std::vector<uint64_t> ids;
    std::vector<double> positions;
    for (size_t i = 0; i < count; ++i) {
        std::swap(entities[i], entities[i + static_cast<size_t>(random_() % (entities.size() - i))]);
        const ows_entity &entity = entities[i];
        ids.push_back(entity.id);
        for (size_t axis = 0; axis < 3; ++axis) {
            const double cells = std::ldexp(static_cast<double>(random_() >> 11), -52) - 1;
            positions.push_back(entity.position[axis] + cells * world.layers()[entity.cell.layer].cell_size[axis]);
        }
    }
    ows_error error{};
    const ows_status status =
        ows_entity_move(world.get(), ids.data(), positions.data(), static_cast<uint32_t>(count), &error);
    if (status == OWS_ERROR_BUDGET) return 0;
    check(status, error);
    return count;
}

} // namespace ows::tools
