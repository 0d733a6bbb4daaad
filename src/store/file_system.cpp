#include "store/file_system.hpp"

#include "store/messages.hpp"
#include "store/slicing.hpp"

namespace ows::store {

MainFile FileSystem::open_pack(const std::string &path) {
    for (const std::string &main_path : {path, path + (path.ends_with('/') ? "" : "/") + index_file_name}) {
        try {
            return {main_path, open(main_path)};
        } catch (const Error &failure) {
            if (failure.status() != OWS_ERROR_ABSENT) throw;
        }
    }
    throw Error(OWS_ERROR_ABSENT, "There is no pack at " + in_quotes(path) +
                                      ". Give the path of a pack, or of a folder that holds " + index_file_name + ".");
}

} // namespace ows::store
