#pragma once

// What the benchmarks of saves share: files, layers and content.

#include "worlds.hpp"

#include <owstream/entities.h>

#include <array>

namespace ows::bench {

constexpr std::size_t saved_chunk_bytes = 4096;
constexpr double mib = 1024 * 1024;

// A save that does not exist at first, and is removed again. It must outlive the worlds that open it.
class ScratchSave {
public:
    ScratchSave(const Results &results, const std::string &name);
    ScratchSave(const ScratchSave &) = delete;
    ScratchSave &operator=(const ScratchSave &) = delete;
    ~ScratchSave();

    [[nodiscard]] const std::string &path() const noexcept { return path_; }
    // The default settings of a world with this save.
    [[nodiscard]] ows_world_desc desc() const noexcept;

private:
    void remove() const noexcept;

    std::string path_;
};

// All that the process has passed to write calls, so a save's log and its checkpoints both count.
double written_mib();

// Bytes that do not compress.
Bytes noise(std::size_t size);

// Adds a 2D layer that has only what is written to it. It must be the world's first layer.
void add_ground_layer(World &world);
std::uint8_t add_entity_layer(World &world, const std::array<double, 3> &cell_size);

void write_chunk(World &world, int x, int y, std::span<const std::byte> bytes);
// Writes a small chunk to each cell from (0, 0) up to (width, height), and flushes.
void save_small_chunks(World &world, int width, int height);
// Spawns an entity of 32 bytes at each position (x, y, z each), and returns the ids.
std::vector<std::uint64_t> spawn_at(World &world, std::uint8_t layer, std::span<const double> positions);
void flush(World &world);

} // namespace ows::bench
