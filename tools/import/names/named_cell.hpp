#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace ows::tools {

enum class Naming : uint8_t {
    pattern,  // One that the user gave.
    engine,   // r.0.-1.mca or terrain3d_00-01.res
    plain,    // [prefix_]X_Y[_Z].ext
    labelled, // a_x0_y1.ext or a_row1_col0.ext
    loose,    // Terrain_0_1_heightmap.raw or a-0-1.png, which only terrain tiles may have.
};

// What a file's path says of its place.
struct NamedCell {
    std::array<int32_t, 3> numbers{}; // The first `count` are used, in the order of their axes.
    int32_t level = 0;
    uint16_t begin = 0; // The part of the path that the naming accounts for.
    uint16_t end = 0;
    uint8_t count = 0;
    uint8_t axes = 0; // A bit for each axis that has a number, from x up.
    Naming naming = Naming::pattern;
    bool is_zoom = false;   // A greater `level` is a finer one.
    bool overflows = false; // A number has more than 32 bits, and is left 0.

    // `text` is digits, perhaps after a sign.
    int32_t read(std::string_view text);
    // Axes must come in ascending order.
    void add(size_t axis, std::string_view text);

    [[nodiscard]] bool says_its_axes() const { return naming != Naming::plain && naming != Naming::loose; }
};

// Here and in the rest of names/, a path starts within the input's folder and has "/" between its parts.
struct NamedFile {
    std::string path;
    NamedCell cell;
};

struct NameMatch {
    NamedCell cell;
    std::string layer; // The folders before the part that was matched, and then a pattern's {layer}.
};

// Where the last part of a path starts.
inline size_t file_name_at(std::string_view path) { return path.rfind('/') + 1; }

} // namespace ows::tools
