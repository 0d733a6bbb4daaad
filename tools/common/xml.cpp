#include "common/xml.hpp"

#include "common/failure.hpp"
#include "common/text.hpp"

namespace ows::tools {
namespace {

// pugixml can do this too, but its offsets then count the converted bytes, which it does not give out.
std::string without_latin1(std::string &&bytes) {
    if (!bytes.starts_with("<?xml")) return std::move(bytes);
    const std::string declaration = lower(std::string_view(bytes).substr(0, bytes.find('>')));
    if (declaration.find("iso-8859-1") == std::string::npos && declaration.find("latin1") == std::string::npos)
        return std::move(bytes);
    std::string text;
    for (const char c : bytes) {
        const auto code = static_cast<unsigned char>(c);
        if (code >= 0x80) text += static_cast<char>(0xC0 | code >> 6);
        text += code < 0x80 ? c : static_cast<char>(0x80 | (code & 0x3F));
    }
    return text;
}

} // namespace

XmlFile::XmlFile(std::string name, std::string bytes) : source_(std::move(name), without_latin1(std::move(bytes))) {
    const std::string_view text = source_.text();
    const auto parsed = document_.load_buffer(text.data(), text.size(), pugi::parse_default | pugi::parse_fragment,
                                              pugi::encoding_utf8);
    if (!parsed)
        refuse("{}: this is not well-formed XML: {}.", source_.place(static_cast<size_t>(parsed.offset)),
               lower(parsed.description()));
}

size_t XmlFile::line(const pugi::xml_node &node) const {
    return source_.line(static_cast<size_t>(std::max<ptrdiff_t>(node.offset_debug(), 0)));
}

std::string XmlFile::place(const pugi::xml_node &node) const { return fmt::format("{}, line {}", name(), line(node)); }

} // namespace ows::tools
