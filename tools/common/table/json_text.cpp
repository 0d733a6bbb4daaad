#include "common/table/json_text.hpp"

#include "common/failure.hpp"
#include "common/text.hpp"

#include <nlohmann/json.hpp>

namespace ows::tools {
namespace {

size_t line_at(std::string_view text, size_t offset) {
    const std::string_view before = text.substr(0, offset);
    return static_cast<size_t>(std::count(before.begin(), before.end(), '\n'));
}

// Calls `visit` with the offset of each character that is outside a string or a comment, and of each opening quote.
template <class Visit>
void for_each_mark(std::string_view text, Visit visit) {
    bool in_string = false;
    for (size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (in_string) {
            if (c == '\\') ++at;
            in_string = c != '"' && c != '\n';
        } else if (c == '/' && text.substr(at, 2) == "//") {
            // These end such a comment for the parser too.
            at = std::min(text.find_first_of(std::string_view("\n\r\0", 3), at), text.size());
        } else if (c == '/' && text.substr(at, 2) == "/*") {
            at = std::min(text.find("*/", at + 2), text.size()) + 1;
        } else {
            in_string = c == '"';
            visit(at, c);
        }
    }
}

constexpr bool is_json_blank(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }

std::string key_of(std::string_view quoted) {
    if (quoted.size() >= 2 && quoted.find_first_of("\"\\", 1) == quoted.size() - 1)
        return std::string(quoted.substr(1, quoted.size() - 2));
    if (!quoted.starts_with('"')) return "";
    const auto key = nlohmann::json::parse(quoted, nullptr, false, true);
    return key.is_string() ? key.get<std::string>() : "";
}

} // namespace

void limit_json_depth(const std::string &file, std::string_view text, size_t first_line) {
    size_t depth = 0;
    for_each_mark(text, [&](size_t at, char c) {
        if ((c == '[' || c == '{') && ++depth > max_json_depth)
            refuse("{}, line {}: the JSON nests deeper than {}.", file, first_line + line_at(text, at), max_json_depth);
        if ((c == ']' || c == '}') && depth > 0) --depth;
    });
}

void check_json(const std::string &file, std::string_view text, size_t first_line) {
    const auto reason = [](std::string_view what, std::string_view after) {
        return std::string(what.substr(what.find(after) + after.size(), 200));
    };
    limit_json_depth(file, text, first_line);
    if (nlohmann::json::accept(text, true)) return;
    try {
        // Only parsing tells what is wrong. The callback discards every value.
        std::ignore = nlohmann::json::parse(text, [](auto &&...) { return false; }, true, true);
    } catch (const nlohmann::json::parse_error &error) {
        refuse("{}, line {}: this is not valid JSON: {}.", file,
               first_line + line_at(text, std::max<size_t>(error.byte, 1) - 1), reason(error.what(), ": "));
    } catch (const nlohmann::json::exception &error) {
        refuse("{}, from line {}: {}.", file, first_line, reason(error.what(), "] "));
    }
}

void mend_json(std::string &text) {
    std::string mended;
    size_t copied = 0;
    for_each_mark(text, [&](size_t at, char c) {
        if (c == 'N' || c == 'I' || c == '-')
            for (const std::string_view word : {"NaN", "Infinity", "-Infinity"})
                if (at >= copied && text.compare(at, word.size(), word) == 0) {
                    mended.append(text, copied, at - copied).append("null");
                    copied = at + word.size();
                }
        if (c == '(' || c == ')') text[at] = c == '(' ? '[' : ']';
        if (c != ',') return;
        const size_t next = text.find_first_not_of(" \t\n", at + 1);
        if (next != std::string::npos && (text[next] == ']' || text[next] == '}')) text[at] = ' ';
    });
    if (copied > 0) text = std::move(mended.append(text, copied));
}

char json_opening(std::string_view text) {
    for (text = trim(text); text.starts_with("//") || text.starts_with("/*"); text = trim(text)) {
        const std::string_view end = text[1] == '/' ? "\n" : "*/";
        const size_t found = text.find(end, 2);
        text.remove_prefix(found == std::string_view::npos ? text.size() : found + end.size());
    }
    return text.empty() ? '\0' : text[0];
}

void for_each_json_part(std::string_view container,
                        const std::function<void(const std::string &key, std::string_view value)> &visit) {
    size_t depth = 0;
    size_t start = 0; // 0 between two parts.
    std::string key;
    // The parser takes a zero byte for the end of the text.
    for_each_mark(container.substr(0, container.find('\0')), [&](size_t at, char c) {
        const bool closes = c == ']' || c == '}';
        if (depth == 1 && (closes || c == ',' || c == ':')) {
            if (start != 0 && c == ':') key = key_of(container.substr(start, at - start));
            if (start != 0 && c != ':') visit(key, container.substr(start, at - start));
            start = 0;
        } else if (depth == 1 && start == 0 && !is_json_blank(c)) {
            start = at;
        }
        if (c == '[' || c == '{') ++depth;
        if (closes && depth > 0) --depth;
    });
}

std::string compact_json(std::string_view value) { return nlohmann::json::parse(value, nullptr, true, true).dump(); }

} // namespace ows::tools
