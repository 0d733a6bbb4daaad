// Stands in for save_file.cpp in a build without SQLite.

#include "base/error.hpp"
#include "save/save_file.hpp"

namespace ows::save {

bool saves_are_built() noexcept { return false; }

std::unique_ptr<SaveFile> open_save(const std::string & /*path*/, const std::string & /*snapshot*/,
                                    const std::string & /*world_name*/) {
    throw Error(OWS_ERROR_UNSUPPORTED,
                "This build of owstream has no saves. Install SQLite, and build it with -Dsaves=enabled.");
}

} // namespace ows::save
