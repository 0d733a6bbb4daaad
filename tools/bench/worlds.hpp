#pragma once

// The generated worlds that are measured.

#include "bench.hpp"

namespace ows::bench {

using Bytes = std::vector<std::byte>;
using ChunkMaker = Bytes (*)(int x, int y, int z);

// Two to four entities of 76 bytes: 228 bytes on average.
Bytes small_chunk(int x, int y, int z);
// 32 x 32 x 32 voxels of 16 bits, from the surface of a landscape.
Bytes voxel_chunk(int x, int y, int z);

constexpr int small_side = 1000;
constexpr int compression_level = 9;

// The path of a pack of side x side (x depth) cells, made on first use. A depth of 0 gives a 2D layer.
std::string pack_of(const Results &results, const std::string &name, ChunkMaker maker, int side, int depth = 0);

inline std::string small_pack(const Results &results) { return pack_of(results, "small.ows", small_chunk, small_side); }

} // namespace ows::bench
