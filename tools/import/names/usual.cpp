#include "import/names/usual.hpp"

#include "common/text.hpp"
#include "import/names/pattern.hpp"

namespace ows::tools {
namespace {

// A number in a name, with its sign. `begin` is where its label starts, if it has one.
struct NameNumber {
    size_t begin = 0;
    size_t end = 0;
    std::string_view text;
    size_t axis = 0;
    bool is_row_or_column = false;
};

NamedCell cell_of_numbers(Naming naming, std::span<const NameNumber> numbers) {
    NamedCell cell;
    cell.naming = naming;
    cell.begin = static_cast<uint16_t>(numbers.front().begin);
    cell.end = static_cast<uint16_t>(numbers.back().end);
    for (size_t axis = 0; axis < 3; ++axis)
        if (const auto number = std::ranges::find(numbers, axis, &NameNumber::axis); number != numbers.end())
            cell.add(axis, number->text);
    return cell;
}

NameNumber unsigned_number(std::string_view name, DigitRun run, size_t axis) {
    return {run.begin, run.end, name.substr(run.begin, run.end - run.begin), axis};
}

NameNumber signed_number(std::string_view name, DigitRun run, size_t axis) {
    if (name.substr(0, run.begin).ends_with('-')) --run.begin;
    return unsigned_number(name, run, axis);
}

std::string_view text_between(std::string_view name, const NameNumber &first, const NameNumber &second) {
    return name.substr(first.end, second.begin - first.end);
}

bool starts_a_part(std::string_view name, const NameNumber &number) {
    return number.begin == 0 || name[number.begin - 1] == '_';
}

// Up to three numbers that end with the run `last`, and that are whole parts of the name between underscores.
std::vector<NameNumber> parts_that_are_numbers(std::string_view name, std::span<const DigitRun> runs, size_t last) {
    std::vector<NameNumber> numbers;
    for (size_t at = last + 1; at-- > 0 && numbers.size() < 3;) {
        const NameNumber number = signed_number(name, runs[at], 0);
        if (!starts_a_part(name, number) || (at != last && text_between(name, number, numbers[0]) != "_")) break;
        numbers.insert(numbers.begin(), number);
    }
    return numbers;
}

NamedCell cell_in_written_order(Naming naming, std::span<NameNumber> numbers) {
    for (size_t axis = 0; axis < numbers.size(); ++axis) numbers[axis].axis = axis;
    return cell_of_numbers(naming, numbers);
}

std::optional<NameNumber> labelled_number(std::string_view name, DigitRun run) {
    constexpr std::array<std::pair<std::string_view, size_t>, 7> labels{
        {{"x", 0}, {"y", 1}, {"z", 2}, {"col", 0}, {"c", 0}, {"row", 1}, {"r", 1}}};
    NameNumber number = signed_number(name, run, 0);
    std::string_view before = name.substr(0, number.begin);
    if (before.ends_with('_')) before.remove_suffix(1);
    for (const auto &[label, axis] : labels) {
        if (!before.ends_with(label)) continue;
        number.begin = before.size() - label.size();
        number.axis = axis;
        number.is_row_or_column = label[0] < 'x';
        // "tilex0" has a label, and "arc0" has none.
        if (number.is_row_or_column && number.begin > 0 && is_lower_letter(name[number.begin - 1])) break;
        return number;
    }
    return std::nullopt;
}

} // namespace

std::vector<DigitRun> digit_runs(std::string_view text) {
    std::vector<DigitRun> runs;
    for (size_t at = 0; at < text.size(); ++at) {
        if (!is_digit(text[at])) continue;
        if (runs.empty() || runs.back().end != at) runs.push_back({at, at});
        ++runs.back().end;
    }
    return runs;
}

std::optional<NamedCell> read_engine_name(std::string_view name) {
    static const std::array patterns{NamePattern("r.{x}.{y}.mca"), NamePattern("r.{x}.{y}.mcr"),
                                     NamePattern("terrain3d{x}{y}.res"), NamePattern("terrain3d{x}{y}.tres")};
    for (const NamePattern &pattern : patterns)
        if (auto found = pattern.match(name)) {
            found->cell.naming = Naming::engine;
            return found->cell;
        }
    return std::nullopt;
}

// Both the prefix and the extension may hold dots, so the numbers are the first that a dot follows.
std::optional<NamedCell> read_plain_name(std::string_view name) {
    const std::vector<DigitRun> runs = digit_runs(name);
    for (size_t last = 1; last < runs.size(); ++last) {
        if (runs[last].end < name.size() && name[runs[last].end] != '.') continue;
        std::vector<NameNumber> numbers = parts_that_are_numbers(name, runs, last);
        if (numbers.size() >= 2) return cell_in_written_order(Naming::plain, numbers);
    }
    return std::nullopt;
}

std::optional<NamedCell> read_labelled_name(std::string_view name, size_t most) {
    std::vector<NameNumber> numbers;
    for (const DigitRun &run : digit_runs(name))
        if (const auto number = labelled_number(name, run)) numbers.push_back(*number);
    const auto is_followed = [&](size_t at) {
        return at + 1 < numbers.size() && numbers[at].is_row_or_column == numbers[at + 1].is_row_or_column &&
               text_between(name, numbers[at], numbers[at + 1]).find_first_not_of("-_., ") == std::string_view::npos;
    };
    for (size_t at = numbers.size(); at-- > 0;) {
        if (!is_followed(at) || (numbers[at].axis == 0) == (numbers[at + 1].axis == 0)) continue;
        const bool has_z = most == 3 && numbers[at + 1].axis == 1 && is_followed(at + 1) && numbers[at + 2].axis == 2;
        return cell_of_numbers(Naming::labelled, std::span(numbers).subspan(at, has_z ? 3 : 2));
    }
    return std::nullopt;
}

std::optional<NamedCell> read_loose_name(std::string_view name) {
    const std::vector<DigitRun> runs = digit_runs(name);
    for (size_t last = runs.size(); last-- > 1;)
        if (std::vector<NameNumber> numbers = parts_that_are_numbers(name, runs, last); numbers.size() >= 2)
            return cell_in_written_order(Naming::loose, std::span(numbers).last(2));
    for (size_t last = runs.size(); last-- > 1;) {
        const std::array pair{unsigned_number(name, runs[last - 1], 0), unsigned_number(name, runs[last], 1)};
        const std::string_view rest = name.substr(pair[1].end);
        if (is_one_of(text_between(name, pair[0], pair[1]), {"-", "_"}) && rest.size() > 1 && rest[0] == '.' &&
            !is_digit(rest[1]))
            return cell_of_numbers(Naming::loose, pair);
    }
    return std::nullopt;
}

} // namespace ows::tools
