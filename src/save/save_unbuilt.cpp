// Stands in for src/save/sqlite in a build without SQLite.

#include "save/sqlite/opening.hpp"

namespace ows::save {
namespace {

[[noreturn]] void refuse_unbuilt() {
    throw Error(OWS_ERROR_UNSUPPORTED,
                "This build of owstream has no saves. Install SQLite, and build it with -Dsaves=enabled.");
}

} // namespace

bool saves_are_built() noexcept { return false; }
std::unique_ptr<Store> open_file(const OpenOptions &) { refuse_unbuilt(); }
StoreInfo inspect_file(const std::string &, const OnDamage &) { refuse_unbuilt(); }
void compact_file(const std::string &, bool, const OnProgress &) { refuse_unbuilt(); }
std::unique_ptr<Store> open_scratch_store(const std::string &, const std::string &) { refuse_unbuilt(); }

} // namespace ows::save
