#pragma once

#include "features/regions/regions.hpp"

#include <owstream/regions.h>

namespace ows::scopes {

// Runs a kernel over the resident regions and commits its edits, or throws and changes nothing. Returns how many
// regions there were. Call it outside the world lock.
std::uint32_t run_passes(regions::Regions &regions, runtime::SaveEdits &edits, const ows_run_desc &run,
                         double timeout_s);

} // namespace ows::scopes
