#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ows::tools {

// A text file in memory as UTF-8, without its byte-order mark, for messages that name a line.
class SourceText {
public:
    SourceText(std::string name, std::string bytes);

    [[nodiscard]] const std::string &name() const { return name_; }
    [[nodiscard]] std::string_view text() const { return text_; }

    // From 1. It is quickest when each offset is near the last.
    [[nodiscard]] size_t line(size_t offset) const;
    // "FILE, line N".
    [[nodiscard]] std::string place(size_t offset) const;

private:
    std::string name_;
    std::string text_;
    mutable size_t counted_bytes_ = 0;
    mutable size_t line_ = 1;
};

} // namespace ows::tools
