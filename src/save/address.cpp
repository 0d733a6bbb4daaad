#include "save/address.hpp"

#include "platform/file.hpp"

#include <algorithm>

namespace ows::save {
namespace {

constexpr std::string_view scheme_end = "://";

// From after the login up to the database's name.
std::string_view hosts_in(std::string_view url) noexcept {
    const std::size_t at = url.find('@');
    url.remove_prefix(at != url.npos ? at + 1 : url.find(scheme_end) + scheme_end.size());
    return url.substr(0, url.find_first_of("/?"));
}

bool has_numbers_for_ports(std::string_view hosts) noexcept {
    bool is_in_brackets = false, is_in_port = false;
    for (const char letter : hosts) {
        if (is_in_port && letter != ',' && (letter < '0' || letter > '9')) return false;
        is_in_brackets = letter == '[' || (is_in_brackets && letter != ']');
        is_in_port = letter != ',' && (is_in_port || (letter == ':' && !is_in_brackets));
    }
    return true;
}

} // namespace

bool is_database_url(std::string_view address) noexcept {
    const std::size_t end = address.find(scheme_end);
    const auto in_lower_case = [](char letter) { return static_cast<char>(letter | ' '); };
    return end != address.npos &&
           !std::ranges::search(address.substr(0, end), std::string_view("postgres"), {}, in_lower_case).empty();
}

bool has_clear_parts(std::string_view url) noexcept {
    const std::size_t at = url.find('@');
    const std::size_t login_limit = url.find_first_of("/?", url.find(scheme_end) + scheme_end.size());
    return (at == url.npos || (at == url.rfind('@') && at < login_limit)) && has_numbers_for_ports(hosts_in(url));
}

std::string shown_address(const std::string &address) {
    if (!is_database_url(address)) return address;
    const std::size_t start = address.find(scheme_end) + scheme_end.size();
    if (!has_clear_parts(address)) return address.substr(0, start) + "...";
    std::string shown = address.substr(0, address.find('?'));
    const std::size_t at = shown.find('@'), colon = shown.find(':', start);
    return at != shown.npos && colon < at ? shown.erase(colon, at - colon) : shown;
}

std::string lasting_address(const std::string &address) {
    return is_database_url(address) ? address : platform::absolute_path(address);
}

bool is_same_save(const std::string &a, const std::string &b) {
    return is_database_url(a) || is_database_url(b) ? a == b : platform::same_file(a, b);
}

} // namespace ows::save
