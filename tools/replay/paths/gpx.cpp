#include "common/text.hpp"
#include "replay/paths/path_table.hpp"

#include <pugixml.hpp>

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

std::string_view element_text(const pugi::xml_node &parent, std::string_view name) {
    const auto found = elements(parent, name);
    return found.empty() ? std::string_view() : trim(found[0].text().get());
}

// Turns rising offsets into line numbers.
class LineCounter {
public:
    explicit LineCounter(std::string_view text) : text_(text) {}

    size_t line_of(ptrdiff_t offset) {
        for (; at_ < text_.size() && static_cast<ptrdiff_t>(at_) < offset; ++at_)
            if (text_[at_] == '\n') ++line_;
        return line_;
    }

private:
    std::string_view text_;
    size_t at_ = 0;
    size_t line_ = 1;
};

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

PathTable read_gpx(const std::string &file, std::string_view text, const PathOptions &options, Feedback &feedback) {
    pugi::xml_document document;
    LineCounter lines(text);
    const auto parsed = document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
    if (!parsed)
        refuse("{}, line {}: this is not well-formed XML: {}.", file, lines.line_of(parsed.offset),
               parsed.description());
    const pugi::xml_node root = document.document_element();
    if (!is_element(root, "gpx")) refuse("{} is XML, but not GPX: its root is {}.", file, excerpt(root.name()));
    if (!options.columns.empty()) feedback.warn(fmt::format("{} is GPX, so --columns does not apply to it.", file));

    PathTable table;
    table.file = file;
    table.format = "GPX";
    table.times_optional = true;
    table.columns.geographic = true;
    constexpr std::array names{"time", "lon", "lat", "ele"};
    for (size_t role = 0; role < names.size(); ++role) table.columns.of[role] = {role, names[role]};
    for (const auto &points : gpx_segments(root))
        for (const pugi::xml_node &point : points)
            table.add(lines.line_of(point.offset_debug()),
                      {element_text(point, "time"), trim(point.attribute("lon").value()),
                       trim(point.attribute("lat").value()), element_text(point, "ele"), "", "",
                       point == points[0] ? "1" : ""});
    if (table.size() == 0) refuse("{} has no track or route points. Waypoints alone are not a path.", file);
    return table;
}

} // namespace ows::tools
