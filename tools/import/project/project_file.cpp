#include "import/project/project_file.hpp"

#include "common/file.hpp"
#include "common/strict_json.hpp"
#include "common/text.hpp"

#include <set>

namespace ows::tools::project {
namespace {

constexpr uint64_t max_project_bytes = uint64_t{4} << 20U;
constexpr size_t max_project_inputs = 10000;
constexpr size_t max_project_portals = 65535;

std::vector<std::string> project_keys() {
    return {"inputs", "name", "metadata", "spaces", "portals", "assets", "slice", "compression"};
}

// Looks through the keys of the outermost object, and keeps no value.
class InputsFinder final : public JsonKeyVisitor {
public:
    [[nodiscard]] bool is_project() const { return is_project_; }

    bool start_array(size_t) override { return depth_++ > 0; }
    bool end_array() override { return end_object(); }
    bool start_object(size_t) override { return ++depth_ > 0; }
    bool end_object() override { return --depth_ > 0; }

    bool key(string_t &name) override {
        if (depth_ > 1) return true;
        is_project_ = name == "inputs";
        has_other_keys_ = has_other_keys_ || std::ranges::count(known_, name) == 0;
        return !is_project_;
    }

    // A slip before "inputs" is best reported by the reader of projects, unless some key tells of another format.
    bool parse_error(size_t, const std::string &, const nlohmann::json::exception &) override {
        is_project_ = depth_ > 0 && !has_other_keys_;
        return false;
    }

private:
    std::vector<std::string> known_ = project_keys();
    size_t depth_ = 0;
    bool has_other_keys_ = false;
    bool is_project_ = false;
};

std::vector<Input> read_inputs(const StrictValue &list, const ImportRequest &request) {
    std::vector<Input> inputs;
    std::set<std::string> names;
    for (const StrictValue &item : list.items(max_project_inputs)) {
        inputs.push_back(read_input(item, request));
        if (!names.insert(inputs.back().name).second)
            refuse(R"({}: an earlier input is also called {}. Give this one a "name" of its own, from which its )"
                   "entities get their ids.",
                   item.place, excerpt(inputs.back().name));
    }
    list.expect(!inputs.empty(), "at least one input");
    return inputs;
}

void read_portals(const StrictValue &list, Project &project) {
    const SpaceNumberer note = [&](const StrictValue &name) {
        project.portal_spaces.push_back({name.text(), name.place});
        return static_cast<uint32_t>(project.portal_spaces.size() - 1);
    };
    for (const StrictValue &item : list.items(max_project_portals))
        project.portals.push_back(read_listed_portal(item, note));
}

std::map<std::string, std::string> read_output_options(const StrictValue &root) {
    std::map<std::string, std::string> options;
    if (root.has("name")) options["--name"] = read_name(root.at("name"));
    if (root.has("slice")) options["--slice"] = std::to_string(root.at("slice").whole_number(1, INT32_MAX));
    if (root.has("compression")) options["--compression"] = std::to_string(root.at("compression").whole_number(0, 22));
    return options;
}

} // namespace

bool is_project(const InputGlance &glance, const ImportRequest &request) {
    const std::string start = without_utf16(glance.start);
    const size_t first = start.find_first_not_of("\xEF\xBB\xBF \t\r\n");
    if (first == std::string::npos) return false;
    // A project that follows a Markdown fence or a "#" comment is best refused by the reader of projects.
    const bool has_preamble = start[first] == '`' || start[first] == '#';
    if (!has_preamble && start[first] != '{' && start[first] != '/') return false;
    InputFile file(request.input);
    const std::string text = without_utf16(file.read(0, static_cast<size_t>(std::min(file.size(), max_project_bytes))));
    if (text.find(R"("inputs")") == std::string::npos) return false;
    const std::string_view object = std::string_view(text).substr(has_preamble ? text.find("\n{") + 1 : 0);
    InputsFinder finder;
    nlohmann::json::sax_parse(object, &finder, nlohmann::json::input_format_t::json, true, true);
    return finder.is_project();
}

Project read_project(const ImportRequest &request) {
    const nlohmann::json json = read_strict_json(request.input, max_project_bytes);
    const StrictValue root{json, request.input};
    root.allow(project_keys());
    Project project;
    project.inputs = read_inputs(root.at("inputs"), request);
    project.output_options = read_output_options(root);
    if (root.has("metadata")) project.metadata = json.at("metadata").dump();
    project.assets = read_listed_assets(root);
    if (root.has("spaces"))
        for (const StrictValue &item : root.at("spaces").items(OWS_MAX_SPACES - 1))
            project.spaces.push_back(read_name(item));
    if (root.has("portals")) read_portals(root.at("portals"), project);
    return project;
}

} // namespace ows::tools::project
