#pragma once

#include <string>
#include <string_view>

namespace ows::tools {

struct DecodedBase64 {
    std::string bytes;
    std::string stray; // The first character that cannot be part of base64, if any. There are no bytes then.
};

// White space is skipped, and the padding may be absent.
DecodedBase64 decode_base64(std::string_view text);

} // namespace ows::tools
