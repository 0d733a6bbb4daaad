#include "common/source_text.hpp"

#include "common/text.hpp"

namespace ows::tools {

SourceText::SourceText(std::string name, std::string bytes)
    : name_(std::move(name)), text_(without_utf16(std::move(bytes))) {
    constexpr std::string_view mark = "\xEF\xBB\xBF";
    while (text_.starts_with(mark)) text_.erase(0, mark.size());
}

std::string SourceText::place(size_t offset) const {
    if (offset < counted_bytes_) {
        counted_bytes_ = 0;
        line_ = 1;
    }
    for (; counted_bytes_ < std::min(offset, text_.size()); ++counted_bytes_) {
        const char c = text_[counted_bytes_];
        if (c == '\n' || (c == '\r' && text_[counted_bytes_ + 1] != '\n')) ++line_;
    }
    return fmt::format("{}, line {}", name_, line_);
}

} // namespace ows::tools
