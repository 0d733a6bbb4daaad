#pragma once

// The functions of save/store.hpp, for a save that is a file.

#include "save/store.hpp"

namespace ows::save {

std::unique_ptr<Store> open_file(const OpenOptions &options);
StoreInfo inspect_file(const std::string &path, const OnDamage &on_loss);
void compact_file(const std::string &path, bool is_dry_run, const OnProgress &on_progress);

} // namespace ows::save
