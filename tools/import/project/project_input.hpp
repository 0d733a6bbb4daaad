#pragma once

#include "common/world.hpp"
#include "import/manifest.hpp"

#include <filesystem>

namespace ows::tools::project {

// Ids below this survive a reader that has only doubles.
constexpr uint64_t exact_id_limit = uint64_t{1} << 53U;

// One item of a project's "inputs".
struct Input {
    std::string name;  // No other input has it. By default it is `path`.
    std::string path;  // As the project has it.
    std::string place; // For messages: the project's file, and this input.
    const Importer *importer = nullptr;
    ImportRequest request;

    std::string space = "main"; // What its own "main" becomes.
    std::string layer_prefix;
    uint32_t state = OWS_LAYER_ON;
    Vec3 offset{};
    uint64_t id_base = 0; // Below `exact_id_limit`.

    // What is left of the offset for the writer to add, since an importer that takes --offset adds it itself.
    [[nodiscard]] Vec3 shift() const { return request.options.has("--offset") ? Vec3{} : offset; }
    // The id in the pack of the entity that its importer calls `own`. No two of its entities get the same one.
    [[nodiscard]] uint64_t entity_id(uint64_t own) const;
};

// Reads the item and finds its importer. `project` is the request for the project itself.
Input read_input(const StrictValue &item, const ImportRequest &project);

// The name of a world, a space, a layer or an input.
std::string read_name(const StrictValue &value);

} // namespace ows::tools::project
