#include "import/tiled/document.hpp"

#include "common/text.hpp"

namespace ows::tools::tiled {
namespace {

// A class is an object of values, and a list holds objects with a type and a value.
Node plain_value(const Node &value) {
    std::vector<Node> parts;
    if (value.is(Node::Kind::object)) {
        for (const Node &member : value.members()) parts.push_back(plain_value(member).named(member.key()));
        return Node::of_object(std::move(parts));
    }
    if (!value.is(Node::Kind::list)) return value;
    value.each([&](const Node &item) {
        parts.push_back(plain_value(item.is(Node::Kind::object) && item.has("value") ? item["value"] : item));
    });
    return Node::of_list(std::move(parts));
}

// Before 1.2, Tiled's JSON had an object of values and an object of types.
std::vector<Node> property_list(const Node &owner) {
    if (!owner["properties"].is(Node::Kind::object)) return owner["properties"].items();
    std::vector<Node> list;
    for (const Node &value : owner["properties"].members()) {
        Node &property = list.emplace_back(Node::of_object().at(value.origin()));
        property.set("name", value.key());
        property.set("type", owner["propertytypes"][value.key()]);
        property.set("value", value);
    }
    return list;
}

void set_plain_properties(const Node &owner, const std::string &holder, Node &result) {
    std::vector<Node> values;
    std::vector<Node> types;
    for (const Node &property : property_list(owner)) {
        const std::string &name = property.need("name").text();
        const std::string type = property.text_or("propertytype", property.text_or("type", "string"));
        const std::string file = type == "file" ? property.text_or("value") : "";
        const bool is_path = !file.empty() && file.find(':') == std::string::npos;
        values.push_back(
            (is_path ? Node::of(MapFiles::resolve(holder, file)) : plain_value(property["value"])).named(name));
        if (!is_one_of(type, {"string", "int", "float", "bool", "list"})) types.push_back(Node::of(type).named(name));
    }
    if (!values.empty()) result.set("properties", Node::of_object(std::move(values)));
    if (!types.empty()) result.set("propertytypes", Node::of_object(std::move(types)));
}

} // namespace

Node read_document(const MapFiles &files, const std::string &name) {
    static constexpr std::array<std::string_view, 3> streamed{"chunks", "data", "objects"};
    std::string text = without_utf16(files.read(name));
    const size_t first = text.find_first_not_of("\xEF\xBB\xBF \t\r\n");
    if (first != std::string::npos && text[first] == '<') return parse_tmx(files.path(name), std::move(text));
    Node root = maps::parse_json_file(files.path(name), std::move(text), streamed);
    if (!root.is(Node::Kind::object)) root.fail("this is not a file of Tiled's, which would hold an object.");
    return root;
}

Node with_plain_properties(const Node &node, const std::string &holder) {
    std::vector<Node> parts;
    if (node.is(Node::Kind::list)) {
        node.each([&](const Node &item) { parts.push_back(with_plain_properties(item, holder)); });
        return Node::of_list(std::move(parts)).named(node.key()).at(node.origin());
    }
    if (!node.is(Node::Kind::object)) return node;
    parts.reserve(node.members().size());
    for (const Node &member : node.members())
        if (!is_one_of(member.key(), {"properties", "propertytypes"}))
            parts.push_back(with_plain_properties(member, holder));
    Node result = Node::of_object(std::move(parts)).named(node.key()).at(node.origin());
    set_plain_properties(node, holder, result);
    return result;
}

Node merged(const Node &under, const Node &over) {
    Node result = over;
    result.overlay(under);
    result.overlay(over);
    for (const char *key : {"properties", "propertytypes"}) {
        if (!under.has(key) || !over.has(key)) continue;
        Node both = under[key];
        both.overlay(over[key]);
        result.set(key, std::move(both));
    }
    return result;
}

Node with_type(Node node) {
    const std::string type = node.text_or("type").empty() ? node.text_or("class") : node.text_or("type");
    node.set("class", Node());
    node.set("type", type.empty() ? Node() : Node::of(type));
    return node;
}

} // namespace ows::tools::tiled
