#pragma once

// OWMAN's XML as values and as JSON. Whatever is malformed throws a Failure with the file and the line.

#include "common/xml.hpp"

#include <initializer_list>
#include <vector>

namespace ows::tools::owman {

using Names = std::initializer_list<std::string_view>;

// One XML file of a world.
class Document {
public:
    // `output` is the pack, which must not be this file.
    Document(const std::string &name, const std::string &output);

    [[nodiscard]] pugi::xml_node top() const { return file_.document(); }
    [[nodiscard]] std::string place(const pugi::xml_node &node) const { return file_.place(node); }

    // Text between them is refused.
    [[nodiscard]] std::vector<pugi::xml_node> elements(const pugi::xml_node &parent) const;

    // The one child of this name, or an empty node. A second is refused.
    [[nodiscard]] pugi::xml_node child(const pugi::xml_node &parent, const char *name) const;
    [[nodiscard]] pugi::xml_node required_child(const pugi::xml_node &parent, const char *name) const;

    // Without the blanks round it.
    [[nodiscard]] static std::string text(const pugi::xml_node &element);
    [[nodiscard]] double number(const pugi::xml_node &element) const;

    // Appends `"name":value` for each attribute and each child that is not in `except`, to a JSON object that is
    // still open. Children of one name become an array.
    void append_members(const pugi::xml_node &parent, Names except, std::string &json, size_t depth = 0) const;

private:
    void append_value(const pugi::xml_node &element, std::string &json, size_t depth) const;
    void append_text(const pugi::xml_node &element, std::string &json) const;

    XmlFile file_;
};

// Appends `"name":` to an open JSON object, after a comma if it needs one.
void append_key(std::string_view name, std::string &json);

} // namespace ows::tools::owman
