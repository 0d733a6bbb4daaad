#pragma once

#include "import/terrain/heights.hpp"

namespace ows::tools {

// Reads a heightmap's header. `feedback` must outlive the result.
using OpenHeights = HeightSource (*)(const std::string &name, const Arguments &options, Feedback &feedback);

HeightSource open_ascii_grid(const std::string &name, const Arguments &options, Feedback &feedback);
HeightSource open_hgt(const std::string &name, const Arguments &options, Feedback &feedback);
HeightSource open_png(const std::string &name, const Arguments &options, Feedback &feedback);
HeightSource open_raw(const std::string &name, const Arguments &options, Feedback &feedback);
HeightSource open_tiff(const std::string &name, const Arguments &options, Feedback &feedback);

// Whether a file's first bytes are the header of an ESRI ASCII grid.
bool starts_ascii_grid(const std::string &start);

// The longitude and latitude of the south-west corner, for a name such as N42E001.hgt.
std::optional<std::array<int, 2>> srtm_corner(const std::string &name);

// The side of a raw file that is taken to be square, or 0 if it cannot be.
uint32_t square_raw_side(const std::string &name, const Arguments &options);
// Refuses a raw file, with the sizes that its length would fit.
[[noreturn]] void ask_for_raw_size(const std::string &name);

// In lower case, with its dot.
std::string extension_of(const std::string &name);
bool is_raw_extension(std::string_view extension);

// Refuses a map that has no samples, or too many along a side.
void check_sides(const std::string &name, uint64_t width, uint64_t height);

// What a file of heights in a format that is not read is called, by its extension; otherwise null.
const char *unread_format(const std::string &name);
// Refuses such a file, with a command that converts it.
[[noreturn]] void refuse_unread(const std::string &name);
// "PROGRAM NAME NEW.tif", quoted for a shell.
std::string tiff_conversion(std::string_view program, const std::string &name);

} // namespace ows::tools
