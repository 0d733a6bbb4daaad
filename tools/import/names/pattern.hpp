#pragma once

#include "import/names/named_cell.hpp"

#include <optional>
#include <vector>

namespace ows::tools {

// A naming such as "{zoom}/{x}/{y}.png", as --pattern takes it.
class NamePattern {
public:
    enum Field : uint8_t { x, y, z, lod, zoom, layer, any, literal };

    // Refuses a pattern that is malformed.
    explicit NamePattern(const std::string &text);

    [[nodiscard]] const std::string &text() const { return text_; }
    // How many folders it names.
    [[nodiscard]] size_t depth() const { return depth_; }
    [[nodiscard]] bool has(Field field) const;

    // Matches the last `depth() + 1` parts of a path. The time is at most the product of the two lengths.
    [[nodiscard]] std::optional<NameMatch> match(std::string_view path) const;

private:
    struct Part {
        Field field = literal;
        size_t digits = 0;   // Of a number, or 0 for all that there are.
        std::string letters; // Of a literal, in lower case.
    };
    using FieldTexts = std::array<std::string_view, literal + 1>;

    void add_field(std::string_view inside);
    [[nodiscard]] std::optional<FieldTexts> split_into_fields(std::string_view name) const;
    // How much of `name` a literal or a number takes from `at` on, or 0 if it is not there.
    static size_t length_at(const Part &part, std::string_view name, size_t at);

    std::string text_;
    std::vector<Part> parts_;
    size_t depth_ = 0;
};

} // namespace ows::tools
