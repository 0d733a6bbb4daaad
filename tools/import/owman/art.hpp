#pragma once

#include "import/owman/folder.hpp"
#include "import/owman/values.hpp"

#include <map>
#include <set>

namespace ows::tools::owman {

// A world's sprites and pictures, as assets. One that is missing is a warning, once, and no asset.
class Art {
public:
    Art(const Folder &folder, std::string output, Feedback &feedback)
        : folder_(folder), output_(std::move(output)), feedback_(feedback) {}

    // The names of the assets that a <graphics> element needs.
    std::vector<std::string> needed_by(const Document &document, const pugi::xml_node &graphics);
    void keep_resident(const std::vector<std::string> &names) { resident_.insert(names.begin(), names.end()); }

    // Adds those that no entity has named, which the game may still ask for.
    void add_other_sprites();
    void write(PackWriter &writer) const;

private:
    struct Asset {
        std::string file; // Empty if it is missing.
        std::string json; // A sprite's bytes. A picture's are its file's.
        std::vector<std::string> needs;
    };

    // Each returns the asset's name, or nothing if it is missing.
    std::optional<std::string> picture(const Document &document, const pugi::xml_node &element);
    std::optional<std::string> sprite(const Document &document, const pugi::xml_node &element);

    Asset read_sprite(const std::string &file);
    std::set<std::string> read_textures(const Document &document, const pugi::xml_node &root, Asset &asset);

    const Folder &folder_;
    std::string output_;
    Feedback &feedback_;
    std::map<std::string, Asset> assets_;
    std::set<std::string> resident_;
};

} // namespace ows::tools::owman
