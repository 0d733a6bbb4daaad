#include "common/source_text.hpp"

#include "common/text.hpp"

namespace ows::tools {

SourceText::SourceText(std::string name, std::string bytes)
    : name_(std::move(name)), text_(without_utf16(std::move(bytes))) {
    constexpr std::string_view mark = "\xEF\xBB\xBF";
    std::string_view rest = text_;
    while (rest.starts_with(mark)) rest.remove_prefix(mark.size());
    text_.erase(0, text_.size() - rest.size());
}

size_t SourceText::line(size_t offset) const {
    const char *text = text_.c_str();
    const auto ends_line = [&](size_t at) { return text[at] == '\n' || (text[at] == '\r' && text[at + 1] != '\n'); };
    offset = std::min(offset, text_.size());
    while (counted_bytes_ < offset) line_ += ends_line(counted_bytes_++) ? 1 : 0;
    while (counted_bytes_ > offset) line_ -= ends_line(--counted_bytes_) ? 1 : 0;
    return line_;
}

std::string SourceText::place(size_t offset) const { return fmt::format("{}, line {}", name_, line(offset)); }

} // namespace ows::tools
