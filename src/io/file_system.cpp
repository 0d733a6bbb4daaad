#include "io/file_system.hpp"

#include "base/messages.hpp"

namespace ows::io {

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

std::string path_beside(const std::string &path, const std::string &name) {
    return path.substr(0, path.find_last_of("/\\") + 1) + name;
}

} // namespace ows::io
