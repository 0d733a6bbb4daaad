#pragma once

#include "capi/world.hpp"

#include <bitset>

namespace ows::capi {

// Checks an observer's description. `with_levels` gets the layers of which it asks for several, whatever they have.
[[nodiscard]] interest::ObserverSpec read_observer(const ows_world &world, const ows_observer_desc *given,
                                                   std::bitset<256> &with_levels);

} // namespace ows::capi
