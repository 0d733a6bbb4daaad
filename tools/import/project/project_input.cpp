#include "import/project/project_input.hpp"

#include "common/file.hpp"
#include "common/strict_json.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "import/project/fingerprint.hpp"
#include "import/project/project_file.hpp"

namespace ows::tools::project {
namespace {

// It leaves room for the names of the input's records.
constexpr size_t max_project_name_bytes = 400;
constexpr size_t max_option_values = 1024;

// The keys of an input that are not options of a format.
constexpr std::array own_keys{"path", "name", "layer", "layer-prefix", "space", "state", "cell-size", "id-base"};

// An input's members, by the first name of each. A key may have "_" for "-", and may be an option's other name.
using Members = std::map<std::string, StrictValue>;

Members read_members(const StrictValue &item, const Parameters &options) {
    std::vector<std::string> known(own_keys.begin(), own_keys.end());
    for (const Parameter &option : options) known.push_back(option.key().substr(2));
    Members members;
    for (const std::string &written : item.keys()) {
        std::string key = replace_all(written, "_", "-");
        for (const Parameter &option : options)
            if (std::ranges::count(split(option.names, ','), "--" + key) > 0) key = option.key().substr(2);
        if (std::ranges::count(known, key) == 0) item.refuse_key(written, known);
        if (!members.emplace(key, item.at(written)).second)
            refuse("{}: {} is given twice, in two spellings.", item.place, excerpt(key));
    }
    return members;
}

std::string beside(const std::string &project_file, const std::string &written) {
    const std::string name = to_name(to_path(project_file).parent_path() / to_path(typed_path(written)));
    return name == "-" ? "./-" : name; // A reader would take "-" for standard input.
}

std::string single_value(const StrictValue &value) {
    value.expect(value.json.is_number() || value.json.is_string(), "a number, or text in quotes");
    if (value.json.is_string()) return value.text();
    return value.json.is_number_float() ? fmt::format("{}", value.number()) : value.json.dump();
}

// The value as it would be typed on the command line, where a list has commas.
std::string typed_value(const StrictValue &value) {
    if (!value.json.is_array()) return single_value(value);
    value.expect(!value.json.empty(), "at least one value");
    std::string text;
    for (const StrictValue &item : value.items(max_option_values))
        text += (text.empty() ? "" : ",") + single_value(item);
    return text;
}

std::vector<std::string> option_values(const Parameter &option, const StrictValue &value,
                                       const ImportRequest &project) {
    if (option.use == Parameter::flag) return std::vector<std::string>(value.flag() ? 1 : 0, "true");
    const bool is_list = option.use == Parameter::repeated && value.json.is_array();
    std::vector<std::string> texts;
    for (const StrictValue &item : is_list ? value.items(max_option_values) : std::vector{value}) {
        const bool is_path = is_one_of(option.value, {"FILE", "FOLDER"}) && item.text() != "none";
        texts.push_back(is_path ? beside(project.input, item.text()) : typed_value(item));
        if (is_path) at_place(item.place, [&] { protect_input(texts.back(), project.output); });
    }
    return texts;
}

std::vector<double> read_cell_size(const StrictValue &value) {
    std::vector<double> sizes = parse_numbers(value.place, typed_value(value), 1, 3);
    value.expect(std::ranges::min(sizes) >= 0 && std::ranges::max(sizes) > 0,
                 "sizes above 0, or 0 for an axis that is not sliced");
    return sizes;
}

uint32_t read_state(const StrictValue &value) {
    if (value.json == "preloaded") return OWS_LAYER_PRELOADED;
    if (value.json == "off") return OWS_LAYER_OFF;
    value.expect(value.json == "on", R"("on", "preloaded" or "off")");
    return OWS_LAYER_ON;
}

// Reads all but the path, the name and the offset.
void read_settings(const StrictValue &value, const std::string &key, Input &input) {
    if (key == "layer") input.request.layer = read_name(value);
    if (key == "layer-prefix") input.layer_prefix = read_name(value);
    if (key == "space") input.space = read_name(value);
    if (key == "state") input.state = read_state(value);
    if (key == "cell-size") input.request.cell_size = read_cell_size(value);
    if (key == "id-base") input.id_base = value.whole_number(0, exact_id_limit - 1);
}

// Returns the offset as an option, for an importer that takes one.
std::vector<std::string> read_options(const StrictValue &item, const ImportRequest &project, Input &input) {
    static const Parameters options = format_parameters();
    const Members members = read_members(item, options);
    for (const auto &[key, value] : members) read_settings(value, key, input);
    for (const Parameter &option : options)
        if (const auto given = members.find(option.key().substr(2)); given != members.end() && given->first != "offset")
            input.request.options.set(option.key(), option_values(option, given->second, project));
    const auto offset = members.find("offset");
    if (offset == members.end()) return {};
    const std::string typed = typed_value(offset->second);
    std::ranges::copy(parse_numbers(offset->second.place, typed, 2, 3), input.offset.begin());
    return {typed};
}

bool takes_offset(const Input &input) {
    const Importer &importer = *input.importer;
    return std::ranges::count(importer.options, "--offset") > 0 &&
           (importer.takes_offset == nullptr || importer.takes_offset(input.request));
}

} // namespace

uint64_t Input::entity_id(uint64_t own) const {
    if (own == 0 || own >= exact_id_limit) return own == 0 ? 0 : own ^ id_base;
    return ((own - 1 + id_base) % (exact_id_limit - 1)) + 1;
}

std::string read_name(const StrictValue &value) {
    std::string name = value.text();
    value.expect(name.size() <= max_project_name_bytes, fmt::format("at most {} bytes", max_project_name_bytes));
    return name;
}

Input read_input(const StrictValue &item, const ImportRequest &project) {
    item.expect(item.json.is_string() || item.json.is_object(), R"(a path in quotes, or an object with a "path")");
    // A misspelt "path" is better called unknown than missing.
    if (item.json.is_object() && !item.has("path")) read_members(item, format_parameters());
    const StrictValue path = item.json.is_string() ? item : item.at("path");
    Input input;
    input.path = typed_path(path.text());
    input.name = item.has("name") ? read_name(item.at("name")) : typed_path(read_name(path));
    input.place = fmt::format("{}, input {}", project.input, json_string(input.name));
    // It is below 2^52, so that the small ids of a map or a table do not wrap round.
    input.id_base = fingerprint(input.name)[0] % (exact_id_limit / 2);
    input.request.output = project.output;
    std::vector<std::string> offset;
    if (item.json.is_object()) offset = read_options({item.json, input.place}, project, input);
    at_place(input.place, [&] {
        input.request.input = beside(project.input, input.path);
        protect_input(input.request.input, project.output);
        input.importer = &find_importer(input.request);
        if (input.importer->run == import_project)
            refuse("{} is a project too, and a project cannot hold another. List its inputs here.",
                   input.request.input);
        if (!offset.empty() && takes_offset(input)) input.request.options.set("--offset", offset);
    });
    // One name then means one file, whichever input has reached it.
    if (std::ranges::count(input.importer->options, "--asset-root") > 0 && !input.request.options.has("--asset-root"))
        input.request.options.set("--asset-root", {beside(project.input, ".")});
    return input;
}

} // namespace ows::tools::project
