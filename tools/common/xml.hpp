#pragma once

#include "common/source_text.hpp"

#include <pugixml.hpp>

namespace ows::tools {

// A parsed XML file whose nodes know their lines. It may have several roots, or none.
//
// It is UTF-8, UTF-16, or Latin-1 if its declaration says so. Malformed XML throws a Failure with the file and the
// line.
class XmlFile {
public:
    XmlFile(std::string name, std::string bytes);

    [[nodiscard]] const std::string &name() const { return source_.name(); }

    // The parent of the roots.
    [[nodiscard]] pugi::xml_node document() const { return document_; }

    [[nodiscard]] size_t line(const pugi::xml_node &node) const;
    // "FILE, line N".
    [[nodiscard]] std::string place(const pugi::xml_node &node) const;

private:
    SourceText source_;
    pugi::xml_document document_;
};

} // namespace ows::tools
