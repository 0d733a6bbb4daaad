#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ows::tools {

// What long work tells its user.
class Feedback {
public:
    virtual ~Feedback() = default;

    virtual void warn(const std::string &message) = 0;

    // Cheap enough to call for every chunk. `total` is 0 when unknown. Throws when the user has asked to stop.
    virtual void progress(std::string_view stage, uint64_t done, uint64_t total) = 0;
};

} // namespace ows::tools
