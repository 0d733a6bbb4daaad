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

// True if a password was given with its / or ? not encoded, or with no host after it.
bool may_spill_password(std::string_view after_scheme) {
    const std::string_view authority = after_scheme.substr(0, after_scheme.find_first_of("/?#"));
    const std::string_view host = authority.substr(authority.rfind('@') + 1);
    const size_t colon = host.rfind(':');
    return after_scheme.find('@', authority.size()) != std::string_view::npos ||
           (colon != std::string_view::npos &&
            host.find_first_not_of("0123456789]", colon + 1) != std::string_view::npos);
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

bool is_database(std::string_view save) { return save.starts_with("postgresql://") || save.starts_with("postgres://"); }

std::string without_credentials(std::string path) {
    const size_t scheme_end = path.find("://");
    if (scheme_end == std::string::npos) return path;
    const size_t host = scheme_end + 3;
    if (is_database(path) && may_spill_password(std::string_view(path).substr(host)))
        return path.substr(0, host) + "...";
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
