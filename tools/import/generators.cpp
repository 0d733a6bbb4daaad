#include "import/generators.hpp"

#include "common/failure.hpp"
#include "common/text.hpp"

namespace ows::tools {

const Generator &find_generator(std::string_view kind) {
    static constexpr std::array<Generator, 3> generators{
        {{"entities", generate_entities}, {"terrain", generate_terrain}, {"voxels", generate_voxels}}};
    std::vector<std::string> kinds;
    for (const Generator &generator : generators) {
        if (generator.kind == kind) return generator;
        kinds.emplace_back(generator.kind);
    }
    refuse("{} is not a kind of world. Choose from: {}.", excerpt(kind), listed(kinds));
}

} // namespace ows::tools
