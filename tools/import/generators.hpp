#pragma once

#include "import/pack_writer.hpp"

#include <array>
#include <span>
#include <string_view>
#include <vector>

namespace ows::tools {

struct GenerateRequest {
    std::vector<int32_t> cells; // Two or three counts.
    uint64_t seed = 0;
    std::vector<double> cell_size; // Empty for the kind's own.
    uint32_t lod_count = 0;        // Of terrain; 0 for all.
};

struct Generator {
    std::string_view kind;
    void (*run)(const GenerateRequest &request, PackWriter &writer, Feedback &feedback);
};

const Generator &find_generator(std::string_view kind);

void generate_entities(const GenerateRequest &request, PackWriter &writer, Feedback &feedback);
void generate_terrain(const GenerateRequest &request, PackWriter &writer, Feedback &feedback);
void generate_voxels(const GenerateRequest &request, PackWriter &writer, Feedback &feedback);

constexpr size_t voxel_chunk_side = 32;
constexpr size_t voxel_chunk_voxels = voxel_chunk_side * voxel_chunk_side * voxel_chunk_side;

// One cell of a Z-up world that is `height_cells` tall: hills over strata, with caves and ores. X runs fastest.
// Threads: any.
void generate_voxel_chunk(uint64_t seed, const std::array<int32_t, 3> &cell, int32_t height_cells,
                          std::span<uint16_t, voxel_chunk_voxels> voxels);

} // namespace ows::tools
