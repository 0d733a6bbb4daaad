#include "picture.hpp"

#include "plants.hpp"

#include <algorithm>
#include <array>
#include <fstream>

namespace living {
namespace {

using Colour = std::array<double, 3>; // Blue, green and red, as in the file.

constexpr std::array<Colour, 5> ground_colours{
    {{134, 138, 140}, {128, 178, 200}, {112, 184, 164}, {250, 246, 242}, {190, 128, 58}}};
constexpr std::array<Colour, species_count> plant_colours{{{160, 96, 158}, {70, 84, 24}, {40, 128, 62}}};

struct Pixel {
    Column site;
    std::int32_t plant = OWS_TILE_EMPTY;
};

// Lit from the north-west.
Colour shade(const Pixel &pixel, const Pixel &north_west) {
    Colour colour = pixel.plant >= 0 ? plant_colours[static_cast<std::size_t>(species_of(pixel.plant))]
                                     : ground_colours[static_cast<std::size_t>(pixel.site.top)];
    const double light = pixel.site.top == water ? 1 + (0.025 * (pixel.site.height - sea_level))
                                                 : 1 + (0.05 * (pixel.site.height - north_west.site.height));
    for (double &channel : colour) channel = std::clamp(channel * light, 0.0, 255.0);
    return colour;
}

std::string bmp_header(std::uint32_t width) {
    constexpr std::uint32_t header_bytes = 54;
    constexpr std::uint32_t one_plane_of_24_bits = 0x180001;
    std::string bytes = "BM";
    // A negative height puts the top row first.
    for (const std::uint32_t field : {header_bytes + (3 * width * width), 0U, header_bytes, 40U, width, 0U - width,
                                      one_plane_of_24_bits, 0U, 0U, 0U, 0U, 0U, 0U}) {
        for (const unsigned shift : {0U, 8U, 16U, 24U}) bytes += static_cast<char>(field >> shift);
    }
    return bytes;
}

} // namespace

bool write_picture(const ows_world *world, const Land &land, const Area &area, const std::string &path) {
    const std::size_t cells = (2 * static_cast<std::size_t>(area.reach)) + 1;
    const std::size_t width = cells * side;
    std::vector<Pixel> pixels(width * width);
    std::vector<std::int32_t> ground(std::size_t{side} * side * depth);
    std::vector<std::int32_t> plants(std::size_t{side} * side);
    for (std::size_t cell = 0; cell < cells * cells; ++cell) {
        const std::int32_t x = area.cell_x - area.reach + static_cast<int>(cell % cells);
        const std::int32_t y = area.cell_y - area.reach + static_cast<int>(cell / cells);
        const ows_tile_box below = ground_box(land, x, y);
        const ows_tile_box above = plants_box(land, x, y, 0);
        if (ows_tile_copy(world, &below, OWS_PLANE_ID, 0, ground.data(), nullptr) != OWS_OK ||
            ows_tile_copy(world, &above, OWS_PLANE_ID, 0, plants.data(), nullptr) != OWS_OK)
            return false;
        const std::vector<Column> sites = survey(land, below, ground);
        const std::size_t corner = side * ((cell / cells * width) + (cell % cells));
        for (std::size_t i = 0; i < sites.size(); ++i)
            pixels[corner + (i / side * width) + (i % side)] = {sites[i], plants[i]};
    }

    std::string bytes = bmp_header(static_cast<std::uint32_t>(width));
    for (std::size_t i = 0; i < pixels.size(); ++i) {
        const bool at_edge = i < width || i % width == 0;
        for (const double channel : shade(pixels[i], pixels[at_edge ? i : i - width - 1]))
            bytes += static_cast<char>(static_cast<unsigned char>(channel));
    }
    std::ofstream file(path, std::ios::binary);
    return static_cast<bool>(file << bytes << std::flush);
}

} // namespace living
