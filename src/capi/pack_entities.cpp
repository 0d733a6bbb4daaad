// The call of entities.h that writes to a pack.

#include "capi/given_entities.hpp"
#include "capi/pack.hpp"

#include <bit>

namespace ows::capi {
namespace {

void add_entity_cell(ows_pack &pack, const Key &cell, const GivenEntities &given) {
    std::vector<entities::View> views;
    views.reserve(given.all().size());
    for (const entities::Given &entity : given.all()) views.push_back(entity.view);
    // Room first, so that nothing can fail once the entities are in.
    pack.entity_ids.reserve(std::bit_ceil(pack.entity_ids.size() + views.size()));
    pack.entity_writer().add(cell, views);
    for (const entities::View &view : views) pack.entity_ids.push_back(view.id);
}

} // namespace
} // namespace ows::capi

using namespace ows::capi;

ows_status ows_pack_add_entities(ows_pack *pack, const ows_key *cell, const ows_entity *entities, uint32_t count,
                                 ows_error *error) {
    return guarded(error, [&] {
        add_entity_cell(non_null(pack, "pack"), non_null(cell, "cell"), GivenEntities(entities, count));
    });
}
