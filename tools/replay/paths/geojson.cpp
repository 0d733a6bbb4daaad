// Reads the lines of GeoJSON (RFC 7946). Features that are points are records like any others, and json.cpp reads them.

#include "common/table/json_text.hpp"
#include "common/text.hpp"
#include "replay/paths/path_table.hpp"

#include <map>
#include <utility>

namespace ows::tools {
namespace {

using JsonMembers = std::map<std::string, std::string_view>;

JsonMembers members_of(std::string_view object) {
    JsonMembers members;
    if (object.starts_with('{'))
        for_each_json_part(object, [&](const std::string &key, std::string_view value) { members[key] = trim(value); });
    return members;
}

// The values of a list, however it nests, without their quotes. A null is empty.
void add_json_values(std::string_view value, std::vector<std::string> &values) {
    if (value.starts_with('['))
        for_each_json_part(value,
                           [&](const std::string &, std::string_view item) { add_json_values(trim(item), values); });
    else
        values.push_back(value == "null" ? "" : replace_all(value, "\"", ""));
}

struct GeoLine {
    std::string_view coordinates;
    std::string_view properties;
};

struct GeoContent {
    std::vector<GeoLine> lines;
    size_t points = 0;
    size_t polygons = 0;

    void add(std::string_view value, std::string_view properties) {
        if (value.starts_with('['))
            return for_each_json_part(value, [&](const std::string &, std::string_view item) {
                if (item.starts_with('{')) add(item, properties);
            });
        JsonMembers members = members_of(value);
        const std::string_view type = members["type"];
        if (is_one_of(type, {R"("LineString")", R"("MultiLineString")", R"("MultiPoint")"}))
            lines.push_back({members["coordinates"], properties});
        points += type == R"("Point")" ? 1 : 0;
        polygons += type.ends_with(R"(Polygon")") ? 1 : 0;
        for (const char *key : {"features", "geometries", "geometry"})
            if (members.contains(key))
                add(members[key], members.contains("properties") ? members["properties"] : properties);
    }
};

// The format has no times. These are the places where converters put them.
std::vector<std::string> times_of(std::string_view properties) {
    JsonMembers members = members_of(properties);
    members.merge(members_of(members["coordinateProperties"]));
    std::vector<std::string> times;
    for (const char *key : {"coordTimes", "times", "timestamps", "time"})
        if (times.empty() && members[key].starts_with('[')) add_json_values(members[key], times);
    return times;
}

// A fourth number of a position is its time.
void add_positions(std::string_view list, const std::vector<std::string> &times, size_t first_row, PathTable &table) {
    bool is_first = true;
    for_each_json_part(list, [&](const std::string &, std::string_view item) {
        if (item.find('[', 1) != std::string_view::npos) return add_positions(item, times, first_row, table);
        std::vector<std::string> parts;
        add_json_values(item, parts);
        parts.resize(4);
        if (table.size() - first_row < times.size()) parts[3] = times[table.size() - first_row];
        if (parts[2].empty() && !table.columns.geographic) parts[2] = "0";
        table.add(table.size() + 1,
                  {parts[3], parts[0], parts[1], parts[2], "", "", std::exchange(is_first, false) ? "1" : ""});
    });
}

} // namespace

std::optional<PathTable> read_geojson_lines(const std::string &file, std::string &text, const PathOptions &options,
                                            Feedback &feedback) {
    if (options.array == "features" || text.find(R"("coordinates")") == std::string_view::npos) return std::nullopt;
    mend_json(text);
    limit_json_depth(file, text, 1);
    GeoContent content;
    content.add(std::string_view(text).substr(std::min(text.find_first_of("[{"), text.size())), {});
    if (content.lines.empty() && content.points == 0 && content.polygons > 0)
        refuse("{} is GeoJSON with polygons alone. A path is a LineString, or features that are points.", file);
    if (content.lines.empty()) return std::nullopt;
    check_json(file, text, 1);
    PathTable table = track_table(file, "GeoJSON", options, feedback);
    table.place_noun = "point";
    for (const GeoLine &line : content.lines) {
        const std::vector<std::string> times = times_of(line.properties);
        const size_t first_row = table.size();
        add_positions(line.coordinates, times, first_row, table);
        if (!times.empty() && times.size() != table.size() - first_row)
            refuse("{}: the line from point {} has {} and {}.", file, first_row + 1,
                   counted(table.size() - first_row, "point"), counted(times.size(), "time"));
    }
    if (content.points + content.polygons > 0)
        feedback.warn(fmt::format("{}: its lines are the path, and {} and {} are left out. To read the points, give "
                                  "--array features.",
                                  file, counted(content.points, "point"), counted(content.polygons, "polygon")));
    return table;
}

} // namespace ows::tools
