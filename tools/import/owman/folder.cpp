#include "import/owman/folder.hpp"

#include "common/failure.hpp"
#include "common/file.hpp"
#include "common/source_text.hpp"
#include "common/text.hpp"

#include <system_error>
#include <tuple>
#include <utility>

namespace ows::tools::owman {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t max_world_file_bytes = uint64_t{256} << 20U;

bool is_present(const fs::path &path) {
    std::error_code ignored;
    return fs::exists(path, ignored);
}

// Stops when `visit` returns false.
template <class Visit>
void for_each_entry(const fs::path &folder, Visit visit) {
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
        if (!visit(*entry, to_name(entry->path().filename()))) return;
    if (error) refuse("{} cannot be listed: {}.", to_name(folder), error.message());
}

// The numbers of cell_X_Y.xml, or of the template cell_N.xml. None for any other name.
std::vector<int64_t> numbers_in(const std::string &file_name) {
    const std::string name = lower(file_name);
    if (!name.starts_with("cell_") || !name.ends_with(".xml")) return {};
    std::vector<int64_t> numbers;
    for (const std::string_view part : split(std::string_view(name).substr(5, name.size() - 9), '_')) {
        const auto number = to_integer(part);
        if (!number || numbers.size() == 2) return {};
        numbers.push_back(*number);
    }
    return numbers;
}

std::optional<Cell> cell_named(const fs::path &folder, const std::string &name) {
    const std::vector<int64_t> numbers = numbers_in(name);
    if (numbers.size() != 2) return std::nullopt;
    if (!std::in_range<int32_t>(numbers[0]) || !std::in_range<int32_t>(numbers[1]))
        refuse("{} is beyond the range of a cell's coordinates, which have 32 bits.", to_name(folder / to_path(name)));
    return Cell{static_cast<int32_t>(numbers[0]), static_cast<int32_t>(numbers[1])};
}

std::string usual_name(const Cell &cell) { return fmt::format("cell_{}_{}.xml", cell[0], cell[1]); }

enum class Content : uint8_t { entities, empty_cell, other };

// Judged by the first tags, without parsing: the file may be cut or malformed, which the import then reports.
Content content_of(std::string start) {
    const std::string text = without_utf16(std::move(start));
    // Another format may quote a tag. Only blanks and a byte order mark come before XML.
    if (text.find_first_not_of(" \t\r\n\xEF\xBB\xBF") != text.find('<')) return Content::other;
    bool in_cell = false;
    for (size_t at = text.find('<'); at != std::string::npos; at = text.find('<', at)) {
        if (text.compare(++at, 3, "!--") == 0) at = text.find("-->", at);
        if (at == std::string::npos) break;
        const std::string tag = text.substr(at, text.find_first_of(" \t\r\n/>", at + 1) - at);
        if (tag == "entity") return Content::entities;
        if (tag == "cell") in_cell = true;
        if (tag != "cell" && tag.find_first_of("?!-/") != 0) return Content::other;
    }
    return in_cell ? Content::empty_cell : Content::other;
}

// Other games name their files cell_X_Y.xml too, and those are packed as they are.
bool holds_owman_cells(const fs::path &folder) {
    size_t entries = 0;
    std::vector<Content> seen;
    for_each_entry(folder, [&](const fs::directory_entry &entry, const std::string &name) {
        std::error_code ignored;
        if (!numbers_in(name).empty() && entry.is_regular_file(ignored)) {
            InputFile file(to_name(entry.path()));
            seen.push_back(content_of(file.read(0, static_cast<size_t>(std::min<uint64_t>(file.size(), 4096)))));
        }
        return ++entries < 10000 && seen.size() < 100;
    });
    const auto has = [&](Content content) { return std::ranges::find(seen, content) != seen.end(); };
    return !seen.empty() && (has(Content::entities) || !has(Content::other) ||
                             is_present(folder / "main_character.xml") || is_present(folder / "../init_file.xml"));
}

bool has_placed_cells(const fs::path &folder) {
    bool found = false;
    for_each_entry(folder, [&](const fs::directory_entry &, const std::string &name) {
        found = numbers_in(name).size() == 2;
        return !found;
    });
    return found;
}

fs::path world_folder_in(const fs::path &input, Feedback &feedback) {
    if (has_placed_cells(input)) return input;
    std::vector<std::string> worlds;
    bool has_templates = false;
    for_each_entry(input, [&](const fs::directory_entry &entry, const std::string &name) {
        std::error_code ignored;
        if (entry.is_directory(ignored) && has_placed_cells(entry.path())) worlds.push_back(name);
        has_templates = has_templates || name == "cell_templates" || numbers_in(name).size() == 1;
        return true;
    });
    std::ranges::sort(worlds);
    if (worlds.empty())
        refuse("{} has no OWMAN cells, named cell_X_Y.xml, in it or in a subfolder.{}", to_name(input),
               has_templates ? " Files named cell_N.xml are templates, which have no place in a world: copy them to "
                               "such names, or pack one by itself."
                             : "");
    if (worlds.size() == 1) return input / to_path(worlds[0]);
    if (std::erase(worlds, "world_folder") == 0)
        refuse("{} holds several OWMAN worlds: {}. Give one of those folders.", to_name(input), listed(worlds));
    feedback.warn(fmt::format("{}: took world_folder, and left out the cells in {}.", to_name(input), listed(worlds)));
    return input / "world_folder";
}

// Where names such as cell_01_2.xml and cell_1_2.xml mean one cell, keeps the one that OWMAN reads.
void keep_one_for_each_cell(Folder &folder, Tally &left_out) {
    std::vector<CellFile> &files = folder.cells;
    std::ranges::sort(files, {}, [](const CellFile &file) { return std::tie(file.cell, file.name); });
    auto kept = files.begin();
    for (auto first = files.begin(), last = first; first != files.end(); first = last) {
        last = std::find_if(first, files.end(), [&](const CellFile &file) { return file.cell != first->cell; });
        const auto chosen =
            last - first == 1 ? first : std::ranges::find(first, last, usual_name(first->cell), &CellFile::name);
        if (chosen == last)
            refuse("{}: {} and {} are the same cell. Remove one.", to_name(folder.world), first->name, first[1].name);
        for (auto twin = first; twin != last; ++twin)
            if (twin != chosen) left_out.add(twin->name);
        std::iter_swap(kept++, chosen);
    }
    files.erase(kept, files.end());
}

void list_cells(Folder &folder, const std::string &output, Feedback &feedback) {
    const std::string output_name = to_name(to_path(output).filename());
    Tally left_out;
    for_each_entry(folder.world, [&](const fs::directory_entry &entry, const std::string &name) {
        feedback.progress("Listing", folder.cells.size(), 0);
        std::error_code ignored;
        const bool is_output = name == output_name && fs::equivalent(entry.path(), to_path(output), ignored);
        if (const auto cell = cell_named(folder.world, name)) {
            folder.cells.push_back({*cell, name});
        } else if (!is_output && !name.starts_with(".owstream-") &&
                   !is_one_of(name, {"init_file.xml", "main_character.xml", "next_entity_id.xml", "window_size.xml",
                                     "world_file.txt", "img", "sprites"})) {
            left_out.add(name);
        }
        return true;
    });
    keep_one_for_each_cell(folder, left_out);
    if (left_out.count() > 0)
        feedback.warn(fmt::format("{}: left out {} that OWMAN does not read as a cell_X_Y.xml: {}.",
                                  to_name(folder.world), counted(left_out.count(), "file"), left_out.text()));
}

// world_file.txt is "x y" pairs. Returns them sorted.
std::vector<Cell> read_world_file(const std::string &name) {
    constexpr std::string_view blanks = " \t\r\n";
    const SourceText source(name, read_whole(name, max_world_file_bytes));
    const std::string_view text = source.text();
    std::vector<Cell> cells;
    size_t count = 0;
    for (size_t at = text.find_first_not_of(blanks); at != std::string_view::npos; ++count) {
        const std::string_view word = text.substr(at, text.find_first_of(blanks, at) - at);
        const auto number = to_integer(word);
        if (!number || !std::in_range<int32_t>(*number))
            refuse("{}: {} is not a cell's coordinate. The file is pairs of x and y.", source.place(at), excerpt(word));
        if (count % 2 == 0) cells.emplace_back();
        cells.back()[count % 2] = static_cast<int32_t>(*number);
        at = text.find_first_not_of(blanks, at + word.size());
    }
    if (count % 2 != 0) refuse("{}: the last x has no y.", source.place(text.find_last_not_of(blanks)));
    std::ranges::sort(cells);
    cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
    return cells;
}

void compare_with_world_file(const Folder &folder, Feedback &feedback) {
    const std::string name = folder.find("world_file.txt");
    if (name.empty()) return;
    const std::vector<Cell> cells = read_world_file(name);
    Tally missing;
    Tally unlisted;
    for (const Cell &cell : cells)
        if (!std::ranges::binary_search(folder.cells, cell, {}, &CellFile::cell)) missing.add(usual_name(cell));
    for (const CellFile &file : folder.cells)
        if (!std::ranges::binary_search(cells, file.cell)) unlisted.add(file.name);
    if (missing.count() > 0)
        feedback.warn(
            fmt::format("{} lists {} with no file: {}.", name, counted(missing.count(), "cell"), missing.text()));
    if (unlisted.count() > 0)
        feedback.warn(fmt::format("{} does not list {}, imported all the same: {}.", name,
                                  counted(unlisted.count(), "cell"), unlisted.text()));
}

} // namespace

void Tally::add(std::string item) {
    constexpr size_t most_named = 20;
    ++count_;
    first_.insert(std::ranges::upper_bound(first_, item), std::move(item));
    if (first_.size() > most_named) first_.pop_back();
}

std::string Tally::text() const {
    return listed(first_, first_.size()) + (count_ > first_.size() ? ", among others" : "");
}

std::string Folder::find(const std::string &name) const {
    for (const fs::path &folder : {world, game}) {
        // Joined as text, as OWMAN does, so that a name which starts with a slash stays within the folder.
        const fs::path path = to_path(to_name(folder) + "/" + name).lexically_normal();
        std::error_code ignored;
        if (fs::is_regular_file(path, ignored)) return to_name(path);
    }
    return {};
}

Folder list_folder(const ImportRequest &request, Feedback &feedback) {
    const fs::path input = to_path(request.input);
    Folder folder;
    folder.is_whole = fs::is_directory(input);
    folder.world = folder.is_whole ? world_folder_in(input, feedback) : (input.parent_path() / ".").lexically_normal();
    folder.game = (folder.world / "..").lexically_normal();
    if (folder.is_whole) {
        list_cells(folder, request.output, feedback);
        compare_with_world_file(folder, feedback);
    } else {
        const std::string name = to_name(input.filename());
        folder.cells.push_back({cell_named(folder.world, name).value_or(Cell{}), name});
    }
    return folder;
}

bool recognises(const InputGlance &glance, const ImportRequest &request) {
    if (request.options.has("--as-is") || (glance.is_folder && request.options.has("--pattern"))) return false;
    if (!glance.is_folder) return content_of(glance.start) != Content::other;
    const fs::path input = to_path(request.input);
    std::error_code ignored;
    return is_present(input / "init_file.xml") || holds_owman_cells(input) ||
           (fs::is_directory(input / "world_folder", ignored) && holds_owman_cells(input / "world_folder"));
}

} // namespace ows::tools::owman
