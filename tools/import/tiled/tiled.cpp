// Imports a map or a world from Tiled.

#include "import/tiled/map.hpp"

namespace ows::tools {

void import_tiled(const ImportRequest &request, PackWriter &writer, Feedback &feedback) {
    using maps::Node;
    maps::MapWorld world(request, feedback);
    tiled::MapReader reader(world, request.layer);
    const std::string &input = world.files().input();
    Node metadata = Node::of_object();
    {
        const Node document = tiled::read_document(world.files(), input);
        if (document.text_or("type") == "world" || document.has("maps") || document.has("patterns")) {
            for (const tiled::PlacedMap &placed : tiled::world_maps(document, world))
                reader.read(tiled::read_document(world.files(), placed.file), placed, false);
            metadata.overlay(tiled::with_plain_properties(document.only({"properties"}), input));
        } else {
            reader.read(document, {input, {}}, true);
        }
    }
    metadata.set("editor", "tiled");
    world.write(std::move(metadata), writer);
}

} // namespace ows::tools
