#include "import/manifest.hpp"

#include "common/failure.hpp"
#include "common/file.hpp"
#include "common/strict_json.hpp"
#include "common/text.hpp"

#include <system_error>

namespace ows::tools {
namespace {

constexpr uint64_t max_manifest_bytes = uint64_t{256} << 20;

std::vector<std::string> read_needs(const StrictValue &value, const StrictValue &root) {
    std::vector<std::string> names;
    for (const StrictValue &item : value.items()) {
        names.push_back(item.text());
        if (!root.json.contains("assets") || !root.json["assets"].contains(names.back()))
            refuse("{}: there is no asset named {}. Names must match exactly, in case and in how accents are encoded.",
                   item.place, excerpt(names.back()));
    }
    return names;
}

FolderManifest::Asset read_asset(const StrictValue &value, const StrictValue &root) {
    FolderManifest::Asset asset;
    if (!value.json.is_string()) value.allow({"file", "needs", "resident"});
    const std::string file = value.json.is_string() ? value.text() : value.at("file").text();
    asset.file = to_path(root.place).parent_path() / to_path(typed_path(file));
    if (std::error_code ignored; !std::filesystem::is_regular_file(asset.file, ignored))
        refuse("{}: there is no file {}.", value.place, to_name(asset.file));
    if (value.json.contains("needs")) asset.needs = read_needs(value.at("needs"), root);
    if (value.has("resident")) asset.resident = value.at("resident").flag();
    return asset;
}

// The library would find a circle too, but only when all is read, and without the name of the file.
void refuse_circles(const std::map<std::string, FolderManifest::Asset> &assets, const std::string &place) {
    std::map<std::string_view, bool> is_cleared; // False while the walk is among what an asset needs.
    std::vector<std::pair<const std::string *, size_t>> walk;
    const auto enter = [&](const std::string &name) {
        const auto [mark, is_new] = is_cleared.try_emplace(name, false);
        if (is_new)
            walk.emplace_back(&name, 0);
        else if (!mark->second)
            refuse("{}: {} needs {}, which closes a circle of needs. Remove one of them.", place,
                   excerpt(*walk.back().first), excerpt(name));
    };
    for (const auto &[first, asset] : assets)
        for (enter(first); !walk.empty();) {
            auto &[name, next] = walk.back();
            if (const auto &needs = assets.at(*name).needs; next < needs.size()) {
                enter(needs[next++]);
            } else {
                is_cleared[*name] = true;
                walk.pop_back();
            }
        }
}

// Returns the space.
uint32_t read_portal_end(const StrictValue &portal, const std::string &end, const SpaceNumberer &number_of,
                         double *position) {
    const StrictValue numbers = portal.at(end);
    numbers.expect(numbers.json.size() == 3, "[x, y, z]");
    for (const StrictValue &number : numbers.items()) *position++ = number.number();
    return portal.has(end + "_space") ? number_of(portal.at(end + "_space")) : 0;
}

void read_spaces(const StrictValue &value, const std::string &folder, FolderManifest &manifest) {
    if (value.json.size() >= OWS_MAX_SPACES)
        refuse("{}: a world has at most {} spaces, with \"main\".", value.place, grouped(OWS_MAX_SPACES));
    for (const StrictValue &item : value.items()) {
        const std::string name = item.text();
        std::error_code ignored;
        item.expect(name.find_first_of("/\\") == std::string::npos && !name.starts_with('.') &&
                        std::filesystem::is_directory(to_path(folder) / to_path(name), ignored),
                    "a subfolder of " + folder);
        manifest.spaces.push_back(name);
        const auto number = static_cast<uint16_t>(manifest.spaces.size());
        item.expect(name != "main" && manifest.space_numbers.emplace(name, number).second, "a new space");
    }
}

std::string find_manifest(const ImportRequest &request) {
    if (const std::string named = request.options.text("--manifest"); !named.empty())
        return named == "none" ? "" : named;
    const std::string folder = typed_path(request.input);
    const bool unnamed = folder == "." || folder.ends_with("..");
    std::string beside = (unnamed ? to_name(std::filesystem::canonical(to_path(folder))) : folder) + ".manifest.json";
    const std::string inside = folder + "/manifest.json";
    const bool has_inside = std::filesystem::exists(to_path(inside));
    if (!std::filesystem::exists(to_path(beside))) return has_inside ? inside : "";
    if (has_inside) refuse("Both {} and {} could be the manifest. Choose with --manifest.", beside, inside);
    return beside;
}

} // namespace

std::string typed_path(const std::string &written) {
    std::string path = to_name(to_path(replace_all(written, "\\", "/")).lexically_normal());
    if (path.size() > 1 && path.ends_with('/')) path.pop_back();
    return path;
}

std::map<std::string, FolderManifest::Asset> read_listed_assets(const StrictValue &root) {
    std::map<std::string, FolderManifest::Asset> assets;
    if (!root.has("assets")) return assets;
    const StrictValue list = root.at("assets");
    for (const std::string &name : list.keys()) assets[name] = read_asset(list.at(name), root);
    refuse_circles(assets, list.place);
    return assets;
}

ows_portal read_listed_portal(const StrictValue &value, const SpaceNumberer &number_of) {
    value.allow({"from", "to", "from_space", "to_space", "radius"});
    ows_portal portal{};
    portal.from_space = read_portal_end(value, "from", number_of, portal.from);
    portal.to_space = read_portal_end(value, "to", number_of, portal.to);
    if (value.has("radius")) {
        portal.radius = value.at("radius").number();
        value.at("radius").expect(portal.radius > 0, "a number above 0");
    }
    return portal;
}

uint16_t FolderManifest::space_number(const std::string &name) const {
    const auto found = space_numbers.find(name);
    return found != space_numbers.end() ? found->second : uint16_t{0};
}

FolderManifest read_manifest(const ImportRequest &request) {
    FolderManifest manifest;
    manifest.file = find_manifest(request);
    if (manifest.file.empty()) return manifest;
    const nlohmann::json json = read_strict_json(manifest.file, max_manifest_bytes);
    const StrictValue root{json, manifest.file};
    root.allow({"assets", "chunks", "spaces", "portals"});
    manifest.assets = read_listed_assets(root);
    if (json.contains("chunks"))
        for (const std::string &name : root.at("chunks").keys())
            for (std::string &need : read_needs(root.at("chunks").at(name), root))
                manifest.chunk_needs[typed_path(name)].push_back(std::move(need));
    if (json.contains("spaces")) read_spaces(root.at("spaces"), request.input, manifest);
    const SpaceNumberer number_of = [&](const StrictValue &space) {
        const uint16_t number = manifest.space_number(space.text());
        space.expect(number != 0 || space.text() == "main", R"("main" or one of "spaces")");
        return number;
    };
    if (json.contains("portals"))
        for (const StrictValue &item : root.at("portals").items())
            manifest.portals.push_back(read_listed_portal(item, number_of));
    return manifest;
}

void pack_manifest(const FolderManifest &manifest, PackWriter &writer, Feedback &feedback) {
    try {
        for (const std::string &space : manifest.spaces) writer.add_space(space);
        for (const ows_portal &portal : manifest.portals) writer.add_portal(portal);
        for (const auto &[name, asset] : manifest.assets) {
            feedback.progress("Reading assets", writer.totals().assets, manifest.assets.size());
            writer.add_asset(name, read_whole(to_name(asset.file), OWS_MAX_CHUNK_BYTES), asset.needs, asset.resident);
        }
    } catch (const Failure &failure) {
        refuse("{}: {}", manifest.file, failure.what());
    }
}

} // namespace ows::tools
