#include "import/base64.hpp"

#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include <algorithm>
#include <cctype>

namespace ows::tools {

DecodedBase64 decode_base64(std::string_view text) {
    std::string digits(text.substr(0, text.find_last_not_of("= \t\r\n") + 1));
    std::erase_if(digits, [](unsigned char c) { return std::isspace(c) != 0; });
    const auto is_digit_of_64 = [](unsigned char c) {
        return c < 0x80 && (std::isalnum(c) != 0 || c == '+' || c == '/');
    };
    if (const auto stray = std::ranges::find_if_not(digits, is_digit_of_64); stray != digits.end())
        return {"", std::string(1, *stray)};

    namespace iterators = boost::archive::iterators;
    iterators::transform_width<iterators::binary_from_base64<const char *>, 8, 6> next(digits.c_str());
    std::string bytes(static_cast<size_t>(uint64_t{digits.size()} * 6 / 8), '\0');
    std::copy_n(next, bytes.size(), bytes.begin());
    return {std::move(bytes), ""};
}

} // namespace ows::tools
