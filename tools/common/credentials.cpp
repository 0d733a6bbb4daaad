#include "common/credentials.hpp"

#include "common/text.hpp"

#include <algorithm>

namespace ows::tools {
namespace {

// Of "Name: value". One letter before the colon is a drive.
std::string without_header_value(std::string argument) {
    const size_t colon = argument.find(':');
    const bool is_header = colon >= 2 && colon < argument.find_first_of(" /\\.") && argument.find("://") != colon;
    return is_header ? argument.replace(colon, std::string::npos, ": (hidden)") : argument;
}

std::string hide_arguments(std::string message, std::span<const std::string> arguments,
                           std::string (*hide)(std::string)) {
    for (std::string argument : arguments) {
        // A message may quote the value of --option=value alone.
        if (const size_t equals = argument.find('='); argument.starts_with("--") && equals < argument.find(':'))
            argument.erase(0, equals + 1);
        const std::string shown = hide(argument);
        if (shown == argument) continue;
        message = replace_all(message, excerpt(argument), excerpt(shown));
        message = replace_all(message, argument, shown);
    }
    return message;
}

} // namespace

std::string without_credentials(std::string path) {
    const size_t scheme_end = path.find("://");
    if (scheme_end == std::string::npos) return path;
    const size_t host = scheme_end + 3;
    path.erase(std::min(path.find_first_of("?#", host), path.size()));
    const size_t at = path.rfind('@', path.find('/', host));
    return at != std::string::npos && at >= host ? path.erase(host, at + 1 - host) : path;
}

std::string hide_urls(std::string message, std::span<const std::string> arguments) {
    return hide_arguments(std::move(message), arguments, without_credentials);
}

std::string hide_headers(std::string message, std::span<const std::string> arguments) {
    return hide_arguments(std::move(message), arguments, without_header_value);
}

} // namespace ows::tools
