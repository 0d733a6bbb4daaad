#include "herd.hpp"

#include "land.hpp"

#include <owstream/entities.h>

#include <cmath>
#include <span>
#include <vector>

void Herd::on_event(const ows_event &event) {
    if (event.kind != OWS_EVENT_ENTITIES_APPEAR && event.kind != OWS_EVENT_ENTITIES_DISAPPEAR) return;
    for (const ows_entity &mob : std::span(static_cast<const ows_entity *>(event.data), event.count)) {
        if (event.kind == OWS_EVENT_ENTITIES_DISAPPEAR) {
            positions_.erase(mob.id);
        } else if ((mob.flags & OWS_ENTITY_FOREIGN) == 0) {
            positions_[mob.id] = std::to_array(mob.position);
        }
    }
}

// Each ambles round a circle of its own.
void Herd::walk(ows_world *world, double time_s) {
    constexpr double speed = 3;
    std::vector<std::uint64_t> ids;
    std::vector<double> all;
    ids.reserve(positions_.size());
    for (auto &[id, at] : positions_) {
        const double heading = static_cast<double>(id % 628) / 100 + (time_s / 5);
        at[0] += speed * tick_s * std::cos(heading);
        at[1] += speed * tick_s * std::sin(heading);
        at[2] = ground_height(at[0], at[1]);
        ids.push_back(id);
        all.insert(all.end(), at.begin(), at.end());
    }
    check(ows_entity_move(world, ids.data(), all.data(), static_cast<std::uint32_t>(ids.size()), &last_error));
}
