#include "import/owman/art.hpp"

#include "common/failure.hpp"
#include "common/file.hpp"
#include "common/text.hpp"

#include <system_error>

namespace ows::tools::owman {
namespace {

std::string file_named_by(const Document &document, const pugi::xml_node &element) {
    const std::string name = replace_all(Document::text(element), "\\", "/");
    if (name.empty() || name.size() > OWS_MAX_NAME_BYTES - 16)
        refuse("{}: <{}> must name a file, in up to {} bytes.", document.place(element), element.name(),
               OWS_MAX_NAME_BYTES - 16);
    return name;
}

// The children of a list such as <textures>, which may be absent, and holds one kind of element.
std::vector<pugi::xml_node> items_of(const Document &document, const pugi::xml_node &list, std::string_view item) {
    std::vector<pugi::xml_node> items = document.elements(list);
    for (const pugi::xml_node &element : items)
        if (element.name() != item)
            refuse("{}: <{}> holds only <{}>, and this is <{}>.", document.place(element), list.name(), item,
                   element.name());
    return items;
}

void append_animation(const Document &document, const pugi::xml_node &animation, const std::set<std::string> &textures,
                      std::string &json) {
    json += '{';
    document.append_members(animation, {"frame"}, json);
    append_key("frames", json);
    json += '[';
    for (const pugi::xml_node &frame : animation.children("frame")) {
        const pugi::xml_node texture = document.required_child(frame, "tex");
        if (!textures.contains(Document::text(texture)))
            refuse("{}: no <tex> in <textures> has the id {}.", document.place(texture),
                   excerpt(Document::text(texture)));
        json += json.back() == '[' ? "{" : ",{";
        document.append_members(frame, {}, json);
        json += '}';
    }
    json += "]}";
}

} // namespace

std::vector<std::string> Art::needed_by(const Document &document, const pugi::xml_node &graphics) {
    std::vector<std::string> names;
    if (const pugi::xml_node element = document.child(graphics, "sprite"); !element.empty())
        if (auto name = sprite(document, element)) names.push_back(std::move(*name));
    if (const pugi::xml_node element = document.child(graphics, "texture"); !element.empty())
        if (auto name = picture(document, element)) names.push_back(std::move(*name));
    return names;
}

std::optional<std::string> Art::picture(const Document &document, const pugi::xml_node &element) {
    const std::string file = file_named_by(document, element);
    const auto [asset, is_new] = assets_.try_emplace("img/" + file);
    if (is_new) {
        for (const std::string &place : {asset->first, file, "sprites/" + file})
            if (asset->second.file.empty()) asset->second.file = folder_.find(place);
        if (asset->second.file.empty())
            feedback_.warn(fmt::format("{}: the picture {} is missing from {}.", document.place(element), file,
                                       to_name(folder_.game / "img")));
    }
    return asset->second.file.empty() ? std::nullopt : std::optional(asset->first);
}

std::optional<std::string> Art::sprite(const Document &document, const pugi::xml_node &element) {
    const auto [asset, is_new] = assets_.try_emplace("sprites/" + file_named_by(document, element));
    if (is_new) {
        if (const std::string file = folder_.find(asset->first + ".xml"); !file.empty())
            asset->second = read_sprite(file);
        else
            feedback_.warn(fmt::format("{}: the sprite {}/{}.xml is missing.", document.place(element),
                                       to_name((folder_.game / "sprites").parent_path()), asset->first));
    }
    return asset->second.file.empty() ? std::nullopt : std::optional(asset->first);
}

// Returns their ids.
std::set<std::string> Art::read_textures(const Document &document, const pugi::xml_node &root, Asset &asset) {
    std::set<std::string> ids;
    asset.json += R"("textures":{)";
    for (const pugi::xml_node &texture : items_of(document, document.child(root, "textures"), "tex")) {
        const std::string id(trim(texture.attribute("id").value()));
        if (id.empty() || !ids.insert(id).second)
            refuse("{}: each <tex> in <textures> needs an id of its own.", document.place(texture));
        append_key(id, asset.json);
        asset.json += json_string("img/" + file_named_by(document, texture));
        if (auto name = picture(document, texture)) asset.needs.push_back(std::move(*name));
    }
    asset.json += '}';
    return ids;
}

Art::Asset Art::read_sprite(const std::string &file) {
    const Document document(file, output_);
    const pugi::xml_node root = document.required_child(document.top(), "sprite");
    Asset asset{file, "{", {}};
    const std::set<std::string> textures = read_textures(document, root, asset);
    asset.json += R"(,"animations":[)";
    for (const pugi::xml_node &animation : items_of(document, document.child(root, "animations"), "anim")) {
        if (asset.json.back() != '[') asset.json += ',';
        append_animation(document, animation, textures, asset.json);
    }
    asset.json += ']';
    document.append_members(root, {"textures", "animations"}, asset.json);
    asset.json += '}';
    return asset;
}

void Art::add_other_sprites() {
    std::set<std::string> names;
    for (const std::filesystem::path &base : {folder_.world, folder_.game}) {
        std::error_code absent;
        for (const auto &entry : std::filesystem::directory_iterator(base / "sprites", absent))
            if (const std::string stem = to_name(entry.path().stem());
                entry.path().extension() == ".xml" && !stem.starts_with('.'))
                names.insert("sprites/" + stem);
    }
    for (const std::string &name : names) {
        const std::string file = folder_.find(name + ".xml");
        if (file.empty() || assets_.contains(name)) continue;
        assets_[name] = read_sprite(file);
    }
}

void Art::write(PackWriter &writer) const {
    for (const auto &[name, asset] : assets_) {
        if (asset.file.empty()) continue;
        protect_input(asset.file, output_);
        writer.add_asset(name, asset.json.empty() ? read_whole(asset.file, OWS_MAX_CHUNK_BYTES) : asset.json,
                         asset.needs, resident_.contains(name));
    }
}

} // namespace ows::tools::owman
