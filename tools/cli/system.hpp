#pragma once

// What the command needs from the system that differs on Windows, where arguments and the console are UTF-16.

#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace ows::tools {

// The arguments of main, in UTF-8.
std::vector<std::string> program_arguments(int argc, char **argv);

// Stops the standard streams from translating line ends, or taking a byte for the end of the input.
void use_binary_streams();

bool is_terminal(std::FILE *stream);

// Writes bytes, which a terminal shows as UTF-8. On failure it sets errno, to EPIPE if the reader has gone.
bool write_stream(std::FILE *stream, std::string_view bytes);
bool flush_stream(std::FILE *stream);

} // namespace ows::tools
