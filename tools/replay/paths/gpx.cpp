#include "common/text.hpp"
#include "common/xml.hpp"
#include "replay/paths/path_table.hpp"

namespace ows::tools {
namespace {

bool is_element(const pugi::xml_node &node, std::string_view name) {
    const std::string_view full = node.name();
    return full.substr(full.find(':') + 1) == name;
}

std::vector<pugi::xml_node> elements(const pugi::xml_node &parent, std::string_view name) {
    std::vector<pugi::xml_node> found;
    for (const pugi::xml_node &child : parent.children())
        if (is_element(child, name)) found.push_back(child);
    return found;
}

std::string element_text(const pugi::xml_node &parent, std::string_view name) {
    const auto found = elements(parent, name);
    return std::string(found.empty() ? "" : trim(found[0].text().get()));
}

// The points of each segment of each track, or else of each route.
std::vector<std::vector<pugi::xml_node>> gpx_segments(const pugi::xml_node &root) {
    std::vector<std::vector<pugi::xml_node>> segments;
    for (const auto &track : elements(root, "trk"))
        for (const auto &segment : elements(track, "trkseg")) segments.push_back(elements(segment, "trkpt"));
    std::erase_if(segments, [](const auto &points) { return points.empty(); });
    if (segments.empty())
        for (const auto &route : elements(root, "rte")) segments.push_back(elements(route, "rtept"));
    return segments;
}

} // namespace

PathTable read_gpx(const std::string &file, std::string text, const PathOptions &options, Feedback &feedback) {
    const XmlFile xml(file, std::move(text));
    const pugi::xml_node root =
        xml.document().find_child([](const pugi::xml_node &node) { return node.type() == pugi::node_element; });
    if (is_element(root, "kml")) refuse_gps_format(file, "KML", "kml");
    if (is_element(root, "TrainingCenterDatabase")) refuse_gps_format(file, "TCX", "gtrnctr");
    if (!is_element(root, "gpx")) refuse("{} is XML, but not GPX: its root is {}.", file, excerpt(root.name()));

    PathTable table = track_table(file, "GPX", options, feedback);
    for (const auto &points : gpx_segments(root))
        for (const pugi::xml_node &point : points) {
            const auto angle = [&](const char *name) { return std::string(trim(point.attribute(name).value())); };
            table.add(xml.line(point), {element_text(point, "time"), angle("lon"), angle("lat"),
                                        element_text(point, "ele"), "", "", point == points[0] ? "1" : ""});
        }
    if (table.size() == 0) refuse("{} has no track or route points. Waypoints alone are not a path.", file);
    return table;
}

} // namespace ows::tools
