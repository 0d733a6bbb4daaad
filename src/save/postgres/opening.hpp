#pragma once

// The functions of save/store.hpp, for a save in PostgreSQL. In a build without libpq they throw OWS_ERROR_UNSUPPORTED.

#include "save/store.hpp"

namespace ows::save::postgres {

// `options` have no snapshot.
std::unique_ptr<Store> open(const OpenOptions &options);
StoreInfo inspect(const std::string &url);
void compact(const std::string &url, bool is_dry_run, const OnProgress &on_progress);
// Makes the save at `url` hold what `source` does, in one transaction. It must be of the same world, if there is one.
void replace(const std::string &url, Reader &source, const OnDamage &on_damage, const OnProgress &on_progress);

} // namespace ows::save::postgres
