#pragma once

#include <owstream/owstream.h>

#include <stdexcept>

namespace sandbox {

// Calls a function whose last parameter is an ows_error, and throws that error's sentence if it fails.
template <typename Function, typename... Arguments>
void check(Function function, Arguments... arguments) {
    ows_error error;
    if (function(arguments..., &error) != OWS_OK) throw std::runtime_error(error.message);
}

} // namespace sandbox
