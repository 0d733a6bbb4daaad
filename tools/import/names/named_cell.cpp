#include "import/names/named_cell.hpp"

#include "common/text.hpp"

#include <utility>

namespace ows::tools {

int32_t NamedCell::read(std::string_view text) {
    if (text.starts_with('+') || text.starts_with('_')) text.remove_prefix(1);
    const auto value = to_integer(text);
    if (value && std::in_range<int32_t>(*value)) return static_cast<int32_t>(*value);
    overflows = true;
    return 0;
}

void NamedCell::add(size_t axis, std::string_view text) {
    numbers.at(count++) = read(text);
    axes |= static_cast<uint8_t>(1U << axis);
}

} // namespace ows::tools
