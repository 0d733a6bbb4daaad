// Stands in for the rest of this folder in a build without libpq.

#include "save/postgres/opening.hpp"

namespace ows::save::postgres {
namespace {

[[noreturn]] void refuse_database() {
    throw Error(OWS_ERROR_UNSUPPORTED,
                "This build of owstream keeps saves only in files. For PostgreSQL, install libpq, "
                "and build it with -Dpostgres=enabled.");
}

} // namespace

std::unique_ptr<Store> open(const OpenOptions &) { refuse_database(); }
StoreInfo inspect(const std::string &) { refuse_database(); }
void compact(const std::string &, bool, const OnProgress &) { refuse_database(); }
void replace(const std::string &, Reader &, const OnDamage &, const OnProgress &) { refuse_database(); }

} // namespace ows::save::postgres
