#pragma once

// Where a save is: the path of a file, or the URL of a database. A URL may hold a password.

#include <string>

namespace ows::save {

// True also for what was clearly meant as one, so that it is never taken for a file's name and printed.
[[nodiscard]] bool is_database_url(std::string_view address) noexcept;
// False if a password in it could be taken for another part.
[[nodiscard]] bool has_clear_parts(std::string_view url) noexcept;

// What messages call it. A URL loses its password and its parameters.
[[nodiscard]] std::string shown_address(const std::string &address);
// An address that a change of folder leaves true.
[[nodiscard]] std::string lasting_address(const std::string &address);
[[nodiscard]] bool is_same_save(const std::string &a, const std::string &b);

} // namespace ows::save
