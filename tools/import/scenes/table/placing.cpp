#include "import/scenes/table/placing.hpp"

#include "common/table/names.hpp"
#include "common/text.hpp"

#include <cmath>
#include <numbers>

namespace ows::tools::scenes {
namespace {

// Empty if the option is not given.
std::string choice_option(const Arguments &options, const char *option,
                          std::initializer_list<std::string_view> choices) {
    std::string given = lower(options.text(option));
    if (options.has(option) && !is_one_of(given, choices))
        refuse("{} is one of {}, not {}.", option, listed({choices.begin(), choices.end()}, choices.size()),
               excerpt(options.text(option)));
    return given;
}

} // namespace

RowPlacer::RowPlacer(const ObjectRows &rows, const Arguments &options, DecimalMark mark, const Vec3 &cell_size)
    : rows_(rows), columns_(rows.columns()), mark_(mark), up_(cell_size[1] > 0 && cell_size[2] == 0 ? 2 : 1),
      order_(choice_option(options, "--rotation-order", {"xyz", "xzy", "yxz", "yzx", "zxy", "zyx"})) {
    // Roll, then pitch, then yaw is the one order that those names have.
    const bool has_yaw = columns_.has(Use::yaw, Use::roll);
    is_order_stated_ = has_yaw || !order_.empty();
    if (order_.empty()) order_ = has_yaw && up_ == 1 ? "zxy" : "xyz";
    const std::string quaternion_order = choice_option(options, "--quaternion", {"xyzw", "wxyz"});
    // Columns that have letters say their own order.
    w_first_ = quaternion_order == "wxyz" && (columns_.quaternion_is_numbered || !columns_[Use::qw]);
    is_w_stated_ = !quaternion_order.empty();
    choose_angle_unit(options);
}

void RowPlacer::choose_angle_unit(const Arguments &options) {
    std::string stated = choice_option(options, "--angles", {"degrees", "radians"});
    for (Use use = Use::rx; use <= Use::rotation && !options.has("--angles"); use = use + 1)
        if (const auto &column = columns_[use]) stated += " " + rows_.name(*column) + " " + rows_.unit(*column);
    for (const std::string &word : words_of(stated)) {
        in_radians_ = in_radians_ || is_one_of(word, {"rad", "radians"});
        is_unit_stated_ = is_unit_stated_ || in_radians_ || is_one_of(word, {"deg", "degrees"});
    }
}

void RowPlacer::refuse_field(const ObjectRow &row, Use use, std::string_view wanted) const {
    const std::string_view field = row.field(columns_[use]);
    const std::string column = excerpt(rows_.name(*columns_[use]));
    rows_.fail_with_advice(row.place, field.empty()
                                          ? fmt::format("there is no value for {}.", column)
                                          : fmt::format("{} under {} is not {}.", excerpt(field), column, wanted));
}

double RowPlacer::number(const ObjectRow &row, Use use, std::optional<double> if_empty) const {
    const std::string_view field = row.field(columns_[use]);
    const auto value = field.empty() ? if_empty : read_decimal(field, mark_);
    if (value) return *value;
    const char *with_mark = mark_ == DecimalMark::comma ? "a number in a file with decimal commas (see --decimal)"
                                                        : "a number in a file with decimal points (see --decimal)";
    const bool has_other_mark = read_decimal(field, DecimalMark::point) || read_decimal(field, DecimalMark::comma);
    refuse_field(row, use, has_other_mark ? with_mark : "a number");
}

// A rotation or a scale in one field: none, one, three or four numbers. Two would be one with a decimal comma.
std::vector<double> RowPlacer::whole(const ObjectRow &row, Use use) const {
    const std::string_view field = row.field(columns_[use]);
    if (field.empty()) return {};
    std::vector<double> numbers = read_vector(field);
    return numbers.size() > 2 ? numbers : std::vector{number(row, use, std::nullopt)};
}

// Two coordinates go to the two axes that are not up.
Vec3 RowPlacer::position(const ObjectRow &row) const {
    std::vector<double> given;
    if (columns_[Use::position]) {
        given = read_vector(row.field(columns_[Use::position]));
        if (given.size() != 2 && given.size() != 3) refuse_field(row, Use::position, "a position such as (1, 2, 3)");
    } else {
        for (const Use use : {Use::x, Use::y, Use::z})
            if (columns_[use]) given.push_back(number(row, use, std::nullopt));
    }
    if (given.size() == 2) given.insert(given.begin() + static_cast<ptrdiff_t>(up_), 0);
    return {given[0], given[1], given[2]};
}

Vec3 RowPlacer::scale(const ObjectRow &row) const {
    const std::vector<double> given = whole(row, Use::scale);
    if (given.size() == 4) refuse_field(row, Use::scale, "one number or three");
    Vec3 result{};
    for (size_t axis = 0; axis < 3; ++axis)
        result[axis] = number(row, Use::sx + axis, 1) * number(row, Use::pscale, 1) *
                       (given.empty() ? 1 : given[axis % given.size()]);
    return result;
}

Quaternion RowPlacer::quaternion(const ObjectRow &row, Quaternion parts) const {
    if (w_first_) std::rotate(parts.begin(), parts.begin() + 1, parts.end());
    const auto unit = unit_quaternion(parts);
    if (!unit) rows_.fail_with_advice(row.place, "its rotation is a quaternion of no length.");
    return *unit;
}

Quaternion RowPlacer::from_angles(Vec3 angles, size_t place) {
    if (!first_with_two_angles_ && std::ranges::count(angles, 0.0) < 2) first_with_two_angles_ = place;
    for (double &angle : angles) {
        largest_angle_ = std::max(largest_angle_, std::abs(angle));
        has_fractional_angle_ = has_fractional_angle_ || angle != std::floor(angle);
        if (!in_radians_) angle *= std::numbers::pi / 180;
    }
    return euler_quaternion(angles, order_);
}

Quaternion RowPlacer::rotation(const ObjectRow &row) {
    const auto is_empty = [&](Use use) { return row.field(columns_[use]).empty(); };
    if (!std::ranges::all_of(std::array{Use::qx, Use::qy, Use::qz, Use::qw}, is_empty)) {
        Quaternion parts{};
        for (size_t part = 0; part < 4; ++part) parts[part] = number(row, Use::qx + part, std::nullopt);
        return quaternion(row, parts);
    }
    const std::vector<double> given = whole(row, Use::rotation);
    if (given.size() == 4) return quaternion(row, {given[0], given[1], given[2], given[3]});
    Vec3 angles{};
    for (size_t axis = 0; axis < 3; ++axis)
        angles[axis] = given.size() == 3 ? given[axis] : number(row, Use::rx + axis, 0);
    // The axes of pitch and roll follow that of yaw: X and Z where Y is up, and Y and X where Z is.
    angles[up_] += given.size() == 1 ? given[0] : number(row, Use::yaw, 0);
    angles[(up_ + 2) % 3] += number(row, Use::pitch, 0);
    angles[(up_ + 1) % 3] += number(row, Use::roll, 0);
    return from_angles(angles, row.place);
}

void RowPlacer::place(const ObjectRow &row, Object &object) {
    const Vec3 origin = position(row);
    object.pose = Pose{rotation(row), scale(row)};
    object.transform = Transform::of(origin, *object.pose);
    if (!row.field(columns_[Use::distance]).empty()) object.distance = number(row, Use::distance, std::nullopt);
}

void RowPlacer::tell_assumptions(Feedback &feedback) const {
    const std::string &file = rows_.file();
    if (first_with_two_angles_ && !is_order_stated_)
        feedback.warn(fmt::format(
            "{}, {} turns about several axes. They were taken in the order X, Y, Z, as in Houdini, Blender and Maya. "
            "Confirm that with --rotation-order xyz, or give zxy for Godot and Unity.",
            file, rows_.place_text(*first_with_two_angles_)));
    if (has_fractional_angle_ && largest_angle_ < 6.3 && !is_unit_stated_)
        feedback.warn(fmt::format("{}: the angles were read as degrees, but none is above {:.3g}. Say which they are "
                                  "with --angles radians or --angles degrees.",
                                  file, largest_angle_));
    if (columns_.quaternion_order_is_open && !is_w_stated_)
        feedback.warn(fmt::format("{}: the parts of the quaternions were read as x, y, z, w. Confirm that with "
                                  "--quaternion xyzw, or give wxyz.",
                                  file));
}

} // namespace ows::tools::scenes
