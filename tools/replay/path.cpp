#include "replay/path.hpp"

#include "common/file.hpp"
#include "common/text.hpp"
#include "replay/path_table.hpp"

namespace ows::tools {
namespace {

constexpr uint64_t max_path_file_bytes = uint64_t{512} << 20;

// UTF-8 with plain spaces, minus signs and line ends. Other 8-bit encodings pass through: numbers are ASCII in all.
std::string decode_text(std::string text) {
    text = without_utf16(std::move(text));
    constexpr std::array<std::array<std::string_view, 2>, 7> replacements{{
        {"\xEF\xBB\xBF", ""},  // Byte-order marks, also where files were joined.
        {"\xC2\xA0", " "},     // No-break space.
        {"\xE2\x80\xAF", " "}, // Narrow no-break space.
        {"\xE2\x88\x92", "-"}, // Minus sign.
        {"\r\r\n", "\n"},
        {"\r\n", "\n"},
        {"\r", "\n"},
    }};
    for (const auto &[from, to] : replacements)
        if (text.find(from) != std::string::npos) text = replace_all(text, from, to);
    while (!text.empty() && (text.back() == '\0' || text.back() == '\x1A')) text.pop_back();
    return text;
}

// Blanks the fence round text that was copied from Markdown, keeping the lines' numbers.
std::string without_fence(std::string text) {
    if (!text.starts_with("```")) return text;
    text.erase(0, text.find('\n'));
    if (const size_t end = text.rfind("\n```"); end != std::string::npos && trim(text).ends_with("\n```"))
        text.erase(end + 1);
    return text;
}

bool looks_like_json(std::string_view text) {
    text = trim(text);
    while (text.starts_with("//") && text.find('\n') != std::string_view::npos)
        text = trim(text.substr(text.find('\n')));
    if (text.starts_with('{') || text.starts_with("/*")) return true;
    // A preamble may start with "[Section]" or "[12:00:01]".
    const std::string_view line = trim(text.substr(0, text.find('\n')));
    if (!line.starts_with('[')) return false;
    const std::string_view rest = trim(line.substr(1));
    return rest.empty() || rest.find_first_of("{[]") == 0 || (rest.ends_with(']') && to_number(split(rest, ',')[0]));
}

PathTable read_table(const std::string &file, const PathOptions &options, Feedback &feedback) {
    const std::string text = without_fence(decode_text(read_whole(file, max_path_file_bytes)));
    if (trim(text).empty()) refuse("{} is empty.", file);
    const std::string_view start = std::string_view(text).substr(0, 4096);
    if (start.starts_with("PK\3\4")) refuse("{} is a workbook or a zip archive. Save the path as CSV.", file);
    if (std::count_if(start.begin(), start.end(), [](char c) { return static_cast<unsigned char>(c) < '\t'; }) > 8)
        refuse("{} is not text. A path is delimited text, JSON or GPX.", file);

    if (is_recording(file, text)) return read_recording(file, text, options, feedback);
    if (looks_like_json(text)) return read_json(file, text, options, feedback);
    if (!options.array.empty()) refuse("{} is not JSON, so --array does not apply.", file);
    if (trim(text).starts_with('<')) return read_gpx(file, text, options, feedback);
    return read_delimited(file, text, options, feedback);
}

} // namespace

Path read_path(const std::string &file, const PathOptions &options, Feedback &feedback) {
    return build_path(read_table(file, options, feedback), options, feedback);
}

} // namespace ows::tools
