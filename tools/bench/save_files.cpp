#include "save_files.hpp"

#include <algorithm>
#include <fstream>
#include <random>

namespace ows::bench {

ScratchSave::ScratchSave(const Results &results, const std::string &name) : path_(results.path(name)) { remove(); }

ScratchSave::~ScratchSave() { remove(); }

ows_world_desc ScratchSave::desc() const noexcept {
    auto desc = sized<ows_world_desc>();
    desc.save = path_.c_str();
    return desc;
}

void ScratchSave::remove() const noexcept {
    std::error_code ignored;
    for (const char *ending : {"", "-wal", "-shm"}) std::filesystem::remove(path_ + ending, ignored);
}

double written_mib() {
    std::ifstream counters("/proc/self/io");
    std::string name;
    double bytes = 0;
    while (counters >> name >> bytes && name != "wchar:") {
    }
    expect(name == "wchar:", "/proc/self/io can be read");
    return bytes / mib;
}

Bytes noise(std::size_t size) {
    std::mt19937 random(1);
    Bytes bytes(size);
    for (std::byte &byte : bytes) byte = static_cast<std::byte>(random());
    return bytes;
}

void add_ground_layer(World &world) {
    auto desc = sized<ows_layer_desc>();
    desc.name = "ground";
    desc.cell_size[0] = desc.cell_size[1] = 1;
    ok(ows_layer_add(world.get(), &desc, nullptr, last_error()));
}

std::uint8_t add_entity_layer(World &world, const std::array<double, 3> &cell_size) {
    auto desc = sized<ows_entity_layer_desc>();
    desc.name = "entities";
    std::ranges::copy(cell_size, desc.cell_size);
    std::uint32_t layer = 0;
    ok(ows_entity_layer_add(world.get(), &desc, &layer, last_error()));
    return static_cast<std::uint8_t>(layer);
}

void write_chunk(World &world, int x, int y, std::span<const std::byte> bytes) {
    ows_write write{};
    write.key.x = x;
    write.key.y = y;
    write.data = bytes.data();
    write.size = bytes.size();
    ok(ows_world_write(world.get(), &write, 1, last_error()));
}

void save_small_chunks(World &world, int width, int height) {
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) write_chunk(world, x, y, small_chunk(x, y, 0));
    }
    flush(world);
}

std::vector<std::uint64_t> spawn_at(World &world, std::uint8_t layer, std::span<const double> positions) {
    const Bytes state = noise(32);
    std::vector<ows_entity> entities(positions.size() / 3);
    for (std::size_t i = 0; i < entities.size(); ++i) {
        entities[i].cell.layer = layer;
        std::copy_n(&positions[3 * i], 3, entities[i].position);
        entities[i].type = "villager";
        entities[i].data = state.data();
        entities[i].size = static_cast<std::uint32_t>(state.size());
    }
    std::vector<std::uint64_t> ids(entities.size());
    ok(ows_entity_spawn(world.get(), entities.data(), static_cast<std::uint32_t>(ids.size()), ids.data(),
                        last_error()));
    return ids;
}

void flush(World &world) { ok(ows_world_flush(world.get(), 120, nullptr, last_error())); }

} // namespace ows::bench
