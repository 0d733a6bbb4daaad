// Finds the maps of a .world file.

#include "common/file.hpp"
#include "common/text.hpp"
#include "import/maps/watched_iterator.hpp"
#include "import/tiled/map.hpp"

#include <regex>
#include <system_error>

namespace ows::tools::tiled {
namespace {

constexpr size_t max_pattern_bytes = 256;
constexpr size_t max_pattern_steps = 1'000'000;

// A regular expression whose two groups are a map's x and y.
class NamePattern {
public:
    explicit NamePattern(const Node &source) : source_(source) {
        if (source.text().size() > max_pattern_bytes)
            source.fail("the pattern is longer than {} bytes.", max_pattern_bytes);
        // The matcher recurses for each repeat, even of nothing.
        for (const char *repeat : {"){", "}{", "?{", "*{", "+{"})
            if (source.text().find(repeat) != std::string::npos)
                source.fail("in the pattern {}, a count in braces may follow only a character or a class.",
                            excerpt(source.text()));
        try {
            regex_.assign(source.text());
        } catch (const std::regex_error &error) {
            source.fail("{} cannot be read as a regular expression: {}", excerpt(source.text()), error.what());
        }
        if (regex_.mark_count() != 2)
            source.fail("the pattern {} needs two groups in brackets, for x and y.", excerpt(source.text()));
    }

    std::optional<Point> match(const std::string &name) {
        using Iterator = maps::WatchedIterator<NamePattern>;
        steps_ = 0;
        std::match_results<Iterator> groups;
        if (!std::regex_search(Iterator{name.data(), this}, Iterator{name.data() + name.size(), this}, groups, regex_))
            return std::nullopt;
        Point point{};
        for (size_t axis = 0; axis < 2; ++axis) {
            const std::string text = groups[axis + 1].str();
            const auto number = to_integer(text.starts_with('+') ? text.substr(1) : text);
            if (!number) source_.fail("in {}, the pattern finds {} for a number.", excerpt(name), excerpt(text));
            point[axis] = static_cast<double>(*number);
        }
        return point;
    }

    // Some patterns backtrack without end, and some do so without reading a character.
    void saw(const char *) {}
    void compared() {
        if (++steps_ > max_pattern_steps)
            source_.fail("the pattern {} takes too long: more than {} steps.", excerpt(source_.text()),
                         grouped(max_pattern_steps));
    }

private:
    const Node &source_;
    std::regex regex_;
    size_t steps_ = 0;
};

std::set<std::string> files_beside(const MapFiles &files) {
    std::set<std::string> names;
    for (const auto &entry : std::filesystem::directory_iterator(to_path(files.path("."))))
        if (std::error_code ignored; entry.is_regular_file(ignored)) names.insert(to_name(entry.path().filename()));
    return names;
}

// Tiled's patterns match any part of a name, so they also find a map's backups and its other side files.
bool is_side_file(const std::string &name) {
    return name.starts_with('.') || name.ends_with('~') ||
           is_one_of(lower(to_name(to_path(name).extension())),
                     {".bak", ".orig", ".swp", ".tmp", ".meta", ".import", ".png", ".ows"});
}

} // namespace

std::vector<PlacedMap> world_maps(const Node &document, MapWorld &world) {
    const MapFiles &files = world.files();
    std::vector<PlacedMap> placed;
    std::set<std::string> seen{files.input()};
    const auto add = [&](const std::string &file, const Point &origin, const Node &source) {
        seen.insert(file);
        if (files.exists(file, source, "map", ", and is left out")) placed.push_back({file, origin});
    };
    document["maps"].each([&](const Node &map) {
        add(MapFiles::resolve(files.input(), map.need("fileName").text()),
            {map.number_or("x", 0), map.number_or("y", 0)}, map["fileName"]);
    });
    document["patterns"].each([&](const Node &given) {
        NamePattern pattern(given.need("regexp"));
        bool matched = false;
        for (const std::string &name : files_beside(files)) {
            const std::optional<Point> at = pattern.match(name);
            matched = matched || at;
            if (!at || seen.contains(name)) continue;
            if (is_side_file(name))
                world.feedback().warn(fmt::format("{}: left out {}, which is no map.", given.place(), excerpt(name)));
            else
                add(name,
                    {((*at)[0] * given.number_or("multiplierX", 1)) + given.number_or("offsetX", 0),
                     ((*at)[1] * given.number_or("multiplierY", 1)) + given.number_or("offsetY", 0)},
                    given);
        }
        if (!matched)
            world.feedback().warn(fmt::format("{}: no file beside it matches the pattern {}.", given["regexp"].place(),
                                              excerpt(given["regexp"].text())));
    });
    if (placed.empty()) refuse("{} has no map that is there.", files.path(files.input()));
    return placed;
}

} // namespace ows::tools::tiled
