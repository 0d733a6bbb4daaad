#pragma once

#include <span>
#include <string>

// Keeps passwords, signatures and headers out of what the command prints.
namespace ows::tools {

// True for the URL of a save in PostgreSQL.
bool is_database(std::string_view save);

// A URL without its login and its query. A path stays as it is.
std::string without_credentials(std::string path);

// For a message that may repeat the command's arguments, as when a URL is given where a file belongs...
std::string hide_urls(std::string message, std::span<const std::string> arguments);
// ...or --header is misspelt.
std::string hide_headers(std::string message, std::span<const std::string> arguments);

} // namespace ows::tools
