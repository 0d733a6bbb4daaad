#include "import/owman/values.hpp"

#include "common/failure.hpp"
#include "common/file.hpp"
#include "common/text.hpp"

#include <cstring>

namespace ows::tools::owman {
namespace {

constexpr uint64_t max_document_bytes = uint64_t{256} << 20U;
constexpr size_t max_element_depth = 64;

std::string read_document(const std::string &name, const std::string &output) {
    if (name.ends_with(std::string_view(output).substr(output.find_last_of("/\\") + 1))) protect_input(name, output);
    return read_whole(name, max_document_bytes);
}

bool is_element(const pugi::xml_node &node) { return node.type() == pugi::node_element; }

bool must_be_number(const pugi::xml_node &element) {
    return is_one_of(element.parent().name(), {"graphics", "physics", "frame", "rect"}) &&
           is_one_of(element.name(), {"width", "height", "priority", "radius", "mass", "time", "x", "y", "w", "h"});
}

// Of the numbers that C reads, JSON lacks "+1", "01", ".5" and "5.".
bool is_json_number(std::string_view text) {
    if (!to_number(text)) return false;
    if (text.starts_with('-')) text.remove_prefix(1);
    const auto digit_at = [&](size_t at) { return at < text.size() && is_digit(text[at]); };
    const size_t point = text.find('.');
    return digit_at(0) && (text[0] != '0' || !digit_at(1)) && (point == std::string_view::npos || digit_at(point + 1));
}

void append_string(std::string_view text, std::string &json) {
    if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; }))
        json.append(1, '"').append(text).append(1, '"');
    else
        json += json_string(text);
}

} // namespace

void append_key(std::string_view name, std::string &json) {
    if (json.back() != '{') json += ',';
    append_string(name, json);
    json += ':';
}

Document::Document(const std::string &name, const std::string &output) : file_(name, read_document(name, output)) {
    if (top().first_child().empty()) refuse("{}, line 1: there is no XML element in it.", name);
}

std::vector<pugi::xml_node> Document::elements(const pugi::xml_node &parent) const {
    std::vector<pugi::xml_node> found;
    for (pugi::xml_node node = parent.first_child(); !node.empty(); node = node.next_sibling()) {
        if (!is_element(node))
            refuse("{}: the text {} stands where an XML element should.", place(node), excerpt(trim(node.value())));
        found.push_back(node);
    }
    return found;
}

pugi::xml_node Document::child(const pugi::xml_node &parent, const char *name) const {
    const pugi::xml_node found = parent.child(name);
    if (const pugi::xml_node second = found.next_sibling(name); !second.empty())
        refuse("{}: this is a second <{}>. Remove one.", place(second), name);
    return found;
}

pugi::xml_node Document::required_child(const pugi::xml_node &parent, const char *name) const {
    const pugi::xml_node found = child(parent, name);
    if (found.empty())
        refuse("{}: {} has no <{}>.", place(parent),
               is_element(parent) ? fmt::format("this <{}>", parent.name()) : "the file", name);
    return found;
}

std::string Document::text(const pugi::xml_node &element) {
    std::string whole;
    for (pugi::xml_node part = element.first_child(); !part.empty(); part = part.next_sibling()) whole += part.value();
    return std::string(trim(whole));
}

double Document::number(const pugi::xml_node &element) const {
    const std::string written = text(element);
    const auto value = to_number(written);
    if (!value)
        refuse("{}: <{}> is {}, which is not a number such as -12.5.", place(element), element.name(),
               excerpt(written));
    return *value;
}

void Document::append_members(const pugi::xml_node &parent, Names except, std::string &json, size_t depth) const {
    if (depth > max_element_depth) refuse("{}: elements are nested deeper than {}.", place(parent), max_element_depth);
    for (pugi::xml_attribute attribute = parent.first_attribute(); !attribute.empty();
         attribute = attribute.next_attribute()) {
        const bool clashes = !parent.child(attribute.name()).empty();
        append_key(std::string(clashes ? "@" : "") + attribute.name(), json);
        append_string(attribute.value(), json);
    }
    if (parent.find_child(is_element).empty()) {
        if (text(parent).empty()) return;
        append_key("#text", json);
        append_text(parent, json);
        return;
    }
    std::vector<pugi::xml_node> children = elements(parent);
    const auto by_name = [](const pugi::xml_node &a, const pugi::xml_node &b) {
        return std::strcmp(a.name(), b.name()) < 0;
    };
    std::ranges::sort(children, {}, [](const pugi::xml_node &node) {
        return std::pair(std::string_view(node.name()), node.offset_debug());
    });
    for (auto first = children.begin(), last = first; first != children.end(); first = last) {
        last = std::upper_bound(first, children.end(), *first, by_name);
        if (is_one_of(first->name(), except)) continue;
        append_key(first->name(), json);
        if (last - first > 1) json += '[';
        for (auto element = first; element != last; ++element) {
            if (element != first) json += ',';
            append_value(*element, json, depth);
        }
        if (last - first > 1) json += ']';
    }
}

void Document::append_value(const pugi::xml_node &element, std::string &json, size_t depth) const {
    if (element.first_attribute().empty() && element.find_child(is_element).empty()) {
        append_text(element, json);
        return;
    }
    json += '{';
    append_members(element, {}, json, depth + 1);
    json += '}';
}

void Document::append_text(const pugi::xml_node &element, std::string &json) const {
    const std::string written = text(element);
    if (is_json_number(written) && !is_one_of(element.name(), {"texture", "sprite", "tex"}))
        json += written;
    else if (must_be_number(element))
        json += fmt::format("{}", number(element));
    else
        append_string(written, json);
}

} // namespace ows::tools::owman
