#include "common/failure.hpp"
#include "import/generators.hpp"
#include "import/noise.hpp"

#include <algorithm>

namespace ows::tools {
namespace {

enum Material : uint8_t { air, water, grass, sand, snow, dirt, first_rock, first_ore = first_rock + 6 };

constexpr int64_t voxel_side = voxel_chunk_side;

// Noise on a coarse lattice over one chunk. Caves are where it is high.
class CaveField {
public:
    CaveField(uint64_t seed, const std::array<int32_t, 3> &cell) {
        const auto post = [&](size_t axis, size_t i) {
            return int64_t{cell[axis]} * (posts - 1) + static_cast<int64_t>(i);
        };
        for (size_t z = 0; z < posts; ++z)
            for (size_t y = 0; y < posts; ++y)
                for (size_t x = 0; x < posts; ++x)
                    values_[z][y][x] = lattice_value(seed, post(0, x), post(1, y), post(2, z));
    }

    [[nodiscard]] bool is_open(size_t x, size_t y, size_t z) const {
        const auto share = [](size_t at) { return static_cast<float>(at % spacing) / spacing; };
        const auto along_x = [&](size_t up, size_t down) {
            const auto &row = values_[z / spacing + up][y / spacing + down];
            return blend(row[x / spacing], row[x / spacing + 1], share(x));
        };
        const auto along_y = [&](size_t up) { return blend(along_x(up, 0), along_x(up, 1), share(y)); };
        return blend(along_y(0), along_y(1), share(z)) > 0.72F;
    }

private:
    static constexpr uint32_t spacing = 8;
    static constexpr uint32_t posts = voxel_chunk_side / spacing + 1;
    std::array<std::array<std::array<float, posts>, posts>, posts> values_{};
};

// `fold` is how far the strata are lifted here.
uint16_t rock_at(uint64_t seed, int64_t x, int64_t y, int64_t z, int64_t fold) {
    const uint64_t pocket = hash_point(seed + 1, x >> 1, y >> 1, z >> 1);
    const bool is_ore = pocket % 64 == 0 && hash_point(seed + 2, x, y, z) % 4 != 0;
    if (is_ore) return static_cast<uint16_t>(first_ore + (pocket >> 32) % 5);
    return static_cast<uint16_t>(first_rock + hash_point(seed + 3, 0, 0, (z + fold) >> 2) % (first_ore - first_rock));
}

} // namespace

void generate_voxel_chunk(uint64_t seed, const std::array<int32_t, 3> &cell, int32_t height_cells,
                          std::span<uint16_t, voxel_chunk_voxels> voxels) {
    seed = scramble(seed);
    const int64_t top = height_cells * voxel_side - 1;
    const auto relief = static_cast<float>(std::min<int64_t>(top * 3 / 4, 96));
    const auto level = [&](float share) { return top - static_cast<int64_t>((1 - share) * relief); };
    const int64_t sea = level(0.33F);
    const int64_t x0 = cell[0] * voxel_side;
    const CaveField caves(seed + 4, cell);

    std::array<float, voxel_chunk_side> hills{};
    std::array<float, voxel_chunk_side> folds{};
    for (size_t j = 0; j < voxel_chunk_side; ++j) {
        const int64_t y = cell[1] * voxel_side + static_cast<int64_t>(j);
        hills_row(seed, x0, y, 6, hills);
        hills_row(seed + 5, x0, y, 5, folds);
        for (size_t i = 0; i < voxel_chunk_side; ++i) {
            const int64_t ground = level(hills[i]);
            const auto fold = static_cast<int64_t>(folds[i] * 10);
            const Material cover = ground <= sea + 1 ? sand : hills[i] > 0.7F ? snow : grass;
            for (size_t k = 0; k < voxel_chunk_side; ++k) {
                const int64_t z = cell[2] * voxel_side + static_cast<int64_t>(k);
                uint16_t &voxel = voxels[(k * voxel_chunk_side + j) * voxel_chunk_side + i];
                if (z > ground)
                    voxel = z <= sea ? water : air;
                else if (z == ground)
                    voxel = cover;
                else if (z > ground - 4)
                    voxel = dirt;
                else if (caves.is_open(i, j, k))
                    voxel = air;
                else
                    voxel = rock_at(seed, x0 + static_cast<int64_t>(i), y, z, fold);
            }
        }
    }
}

void generate_voxels(const GenerateRequest &request, PackWriter &writer, Feedback &feedback) {
    if (!request.cell_size.empty()) refuse("A cell of voxels is always 32 x 32 x 32, so --cell-size does not apply.");
    const bool tall = request.cells.size() == 3;
    const int32_t height_cells = tall ? request.cells[2] : 1;

    auto desc = sized<ows_tile_layer_desc>();
    desc.name = "voxels";
    std::fill_n(desc.chunk_tiles, 3, uint32_t{voxel_chunk_side});
    std::fill_n(desc.tile_size, tall ? 3 : 2, 1.0);
    const uint8_t layer = writer.add_tile_layer(desc);

    const auto total = static_cast<uint64_t>(int64_t{request.cells[0]} * request.cells[1] * height_cells);
    std::vector<uint16_t> voxels(voxel_chunk_voxels);
    std::vector<int32_t> ids(voxel_chunk_voxels);
    std::vector<int32_t> flags(voxel_chunk_voxels);
    for (int32_t z = 0; z < height_cells; ++z)
        for (int32_t y = 0; y < request.cells[1]; ++y)
            for (int32_t x = 0; x < request.cells[0]; ++x) {
                feedback.progress("Generating", writer.totals().chunks, total);
                generate_voxel_chunk(request.seed, {x, y, z}, height_cells,
                                     std::span(voxels).first<voxel_chunk_voxels>());
                for (size_t i = 0; i < voxel_chunk_voxels; ++i) {
                    ids[i] = voxels[i] == air ? int32_t{OWS_TILE_EMPTY} : voxels[i];
                    flags[i] = voxels[i] == water ? OWS_TILE_SWIMMABLE : 0;
                }
                writer.add_tiles({x, y, z, 0, layer, 0}, ids, flags);
            }
}

} // namespace ows::tools
