#pragma once

#include "features/scopes/locked_scope.hpp"

#include <owstream/regions.h>

namespace ows::scopes {

// Runs a kernel over the resident regions and commits its edits, or throws and changes nothing. Returns how many
// regions there were. Call it outside the world lock.
std::uint32_t run_passes(const LockedScope::Target &target, const ows_run_desc &run, double timeout_s);

} // namespace ows::scopes
