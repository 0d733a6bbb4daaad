#include "import/names/doubts.hpp"

#include "common/text.hpp"
#include "import/names/usual.hpp"

namespace ows::tools {
namespace {

constexpr int32_t max_web_zoom = 30;

// In lower case. The digits of ".r16" or ".b3dm" are no number.
std::string without_extension(std::string_view path) {
    std::string text = lower(path);
    const size_t dot = text.find_last_of("./");
    if (dot != std::string::npos && text[dot] == '.' && is_lower_letter(text[dot + 1])) text.resize(dot);
    return text;
}

// The word before the number that starts at `at`: "lod" in "a_lod_2".
std::string_view word_before(std::string_view text, size_t at) {
    while (at > 0 && (text[at - 1] == '_' || text[at - 1] == '-')) --at;
    size_t begin = at;
    while (begin > 0 && is_lower_letter(text[begin - 1])) --begin;
    return text.substr(begin, at - begin);
}

bool is_word_for_level(std::string_view word) { return is_one_of(word, {"lod", "mip", "zoom", "z"}); }

// The numbers in a file's name that its naming does not account for.
struct DroppedNumbers {
    std::string digits;        // All of them, each followed by a space.
    bool stands_alone = false; // One is not the start of a word such as "3d" or "4k".
    bool has_label = false;    // One is called a level or an axis.

    explicit DroppedNumbers(const NamedFile &file) {
        const std::string stem = without_extension(file.path);
        const size_t name_at = file_name_at(stem);
        for (const auto &[begin, end] : digit_runs(stem)) {
            if (begin < name_at || (begin >= file.cell.begin && begin < file.cell.end)) continue;
            digits.append(stem, begin, end - begin).append(" ");
            stands_alone = stands_alone || !is_lower_letter(stem[end]);
            const std::string_view word = word_before(stem, begin);
            has_label = has_label || is_word_for_level(word) || is_one_of(word, {"x", "y"});
        }
    }
};

// A number that is the same in every name tells no two files apart. It matters only as a level or as one more axis.
const NamedFile *file_that_drops_a_number(std::span<const NamedFile> files, bool axes_are_stated) {
    std::string seen;
    for (const NamedFile &file : files) {
        const DroppedNumbers dropped(file);
        if (dropped.digits.empty()) continue;
        if (seen.empty()) seen = dropped.digits;
        const bool may_be_axis = dropped.stands_alone && !axes_are_stated && !file.cell.says_its_axes();
        if (dropped.digits != seen || dropped.has_label || may_be_axis) return &file;
    }
    return nullptr;
}

// Zoom n of a web map or a quadtree has 2^n tiles a side.
bool numbers_fit_zooms(std::span<const NamedFile> files) {
    int32_t deepest = 0;
    int32_t furthest = 0;
    for (const NamedFile &file : files) {
        const auto [zoom, x, y] = file.cell.numbers;
        if (std::min({zoom, x, y}) < 0 || zoom > max_web_zoom || std::max(x, y) >= (1 << zoom)) return false;
        deepest = std::max(deepest, zoom);
        furthest = std::max({furthest, x, y});
    }
    return furthest > deepest;
}

bool first_of_three_may_be_level(std::span<const NamedFile> files, bool axes_are_stated) {
    const auto is_bare_triple = [](const NamedFile &file) {
        return !file.cell.says_its_axes() && file.cell.count == 3;
    };
    if (!std::ranges::all_of(files, is_bare_triple)) return false;
    const NamedFile &first = files[0];
    const std::string path = lower(first.path);
    const std::string_view word = word_before(path, first.cell.begin);
    if (is_word_for_level(word)) return true;
    if (axes_are_stated) return false;
    const auto varies = [&](size_t at) {
        return std::ranges::any_of(
            files, [&](const NamedFile &file) { return file.cell.numbers[at] != first.cell.numbers[at]; });
    };
    // Worlds are often one cell tall, and seldom one cell wide.
    const bool is_one_wide = !varies(0) && (first.cell.numbers[0] == 0 ? varies(1) && varies(2) : files.size() > 1);
    return word == "level" || is_one_wide || numbers_fit_zooms(files);
}

// The path with `fields` in the place of its last numbers.
std::string pattern_with(std::string_view path, std::span<const DigitRun> runs,
                         std::initializer_list<std::string_view> fields) {
    std::string pattern(path);
    size_t at = runs.size();
    for (size_t left = fields.size(); left > 0; --left) {
        auto [begin, end] = runs[--at];
        // A dash that follows a word or a number parts it from this one.
        const std::string_view before = path.substr(0, begin);
        if (before.ends_with('-') &&
            (begin == 1 || std::string_view("-_.,/ ([").find(before[begin - 2]) != before.npos))
            --begin;
        pattern.replace(begin, end - begin, std::data(fields)[left - 1]);
    }
    return "'" + pattern.substr(file_name_at(path.substr(0, runs[at].begin))) + "'";
}

} // namespace

void doubt_numbers(std::span<const NamedFile> files, bool axes_are_stated, const std::string &folder,
                   Feedback &feedback) {
    if (files.empty() || files[0].cell.naming == Naming::pattern) return;
    if (const NamedFile *file = file_that_drops_a_number(files, axes_are_stated)) {
        const std::string_view used = std::string_view(file->path).substr(0, file->cell.end).substr(file->cell.begin);
        feedback.warn(fmt::format("{}: names such as {} hold a number that is dropped, since only {} is read.{}",
                                  folder, file->path, excerpt(used),
                                  pattern_advice(file->path.substr(file_name_at(file->path)))));
    } else if (first_of_three_may_be_level(files, axes_are_stated)) {
        const std::string &path = files[0].path;
        feedback.warn(fmt::format("{}: in names such as {}, the first number may be a level, and is not read as one.{}",
                                  folder, path, pattern_advice(path.substr(file_name_at(path)))));
    }
}

std::string pattern_advice(std::string_view path) {
    const std::vector<DigitRun> runs = digit_runs(without_extension(path));
    const auto with = [&](std::initializer_list<std::string_view> fields) { return pattern_with(path, runs, fields); };
    std::string offer;
    if (runs.size() == 2)
        offer = with({"{x}", "{y}"});
    else if (runs.size() == 3)
        offer = fmt::format("{}, {} or {}", with({"{x}", "{y}", "{z}"}), with({"{lod}", "{x}", "{y}"}),
                            with({"{zoom}", "{x}", "{y}"}));
    else if (runs.size() > 3)
        offer = fmt::format("{} or {}", with({"{lod}", "{x}", "{y}", "{z}"}), with({"{zoom}", "{x}", "{y}", "{z}"}));
    return fmt::format(" Say what the numbers mean with --pattern{}{}.", offer.empty() ? "" : ", such as ", offer);
}

std::string pattern_advice(const std::vector<std::string> &paths) {
    // The dashes that are left in the path with the fewest are no signs.
    const std::string *best = nullptr;
    for (const std::string &path : paths)
        if ((best == nullptr || std::ranges::count(path, '-') < std::ranges::count(*best, '-')) &&
            digit_runs(without_extension(path)).size() >= 2)
            best = &path;
    return best == nullptr ? "" : pattern_advice(*best);
}

} // namespace ows::tools
