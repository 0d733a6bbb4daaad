#include "cli/save_options.hpp"

#include "common/table/dates.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "common/world.hpp"

#include <cmath>
#include <limits>
#include <set>

namespace ows::tools {
namespace {

// The axis that the flat layers leave unsliced, or z if none is flat. The others have no say, so that a Y-up world
// may have voxels too.
size_t up_axis(const Arguments &arguments, const std::vector<std::string> &saves, Feedback &feedback) {
    std::set<size_t> of_all;
    for (const std::string &save : saves) {
        const World world({.save = save}, feedback, World::Damage::refuses);
        for (const ows_layer_info &layer : world.layers()) {
            const std::span size(layer.cell_size);
            if (std::ranges::count(size, 0.0) != 1) continue;
            const auto axis = static_cast<size_t>(std::ranges::find(size, 0.0) - size.begin());
            if (arguments.text("--layer") == layer.name) return axis;
            of_all.insert(axis);
        }
    }
    if (of_all.size() > 1)
        refuse("The layers of {} do not agree on which axis is up. Give --box X0,Y0,Z0,X1,Y1,Z1.", saves[0]);
    return of_all.empty() ? 2 : *of_all.begin();
}

} // namespace

Parameter save_parameter() {
    return {"SAVE", "", "A save or a snapshot: a file, or a postgresql:// URL", Parameter::required};
}

std::string path_argument(const Arguments &arguments, const std::string &key) {
    if (arguments.has(key) && arguments.text(key).empty()) refuse("{} needs a path.", key);
    return arguments.text(key);
}

Parameter dry_run_parameter() { return {"--dry-run", "", "Say what would happen, and write nothing", Parameter::flag}; }

Parameters choice_parameters() {
    return {
        {"--box", "X0,Y0,X1,Y1",
         "Only the cells that overlap this box, in world units, at any height\n"
         "Or X0,Y0,Z0,X1,Y1,Z1. The least corner comes first"},
        {"--space", "NAME", "Only this space. Default: all"},
        {"--layer", "NAME", "Only this layer. Default: all"},
    };
}

std::array<double, 6> box_option(const Arguments &arguments, const std::vector<std::string> &saves,
                                 Feedback &feedback) {
    const std::string text = arguments.text("--box");
    const std::vector<double> numbers = parse_numbers("--box", text, 4, 6);
    if (numbers.size() == 5) refuse("--box takes X0,Y0,X1,Y1 or X0,Y0,Z0,X1,Y1,Z1, and {} has 5.", excerpt(text));
    const size_t count = numbers.size() / 2;
    for (size_t i = 0; i < count; ++i) {
        if (numbers[i] > numbers[count + i])
            refuse("--box takes its least corner and then its greatest, but in {}, {} is above {}.", excerpt(text),
                   numbers[i], numbers[count + i]);
    }
    const size_t up = count == 2 ? up_axis(arguments, saves, feedback) : 2;
    const auto axes = sliced_axes_first({up != 0, up != 1, up != 2});
    constexpr double endless = std::numeric_limits<double>::infinity();
    std::array<double, 6> box{-endless, -endless, -endless, endless, endless, endless};
    for (size_t i = 0; i < count; ++i) {
        box[axes[i]] = numbers[i];
        box[axes[i] + 3] = numbers[count + i];
    }
    return box;
}

int64_t older_than_option(const Arguments &arguments) {
    const std::string text = arguments.text("--older-than");
    const std::optional<double> seconds = read_date(trim(text));
    if (!seconds)
        refuse("--older-than: {} is not a date, such as 2025-03-31, 2025-03-31T18:30 or 2025-03-31T18:30+02:00.",
               excerpt(text));
    // To the library, 0 is no condition at all.
    if (*seconds < 1) refuse("--older-than must be after the start of 1970, and is {}.", text);
    return static_cast<int64_t>(*seconds);
}

} // namespace ows::tools
