#pragma once

// Small conveniences over the C API, for tests.

#include <owstream/pack.h>

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <compare>
#include <cstring>
#include <ostream>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace ows::test {

using Point = std::array<double, 3>;

template <class T>
T sized() {
    T value{};
    value.struct_size = sizeof(T);
    return value;
}

// A key that can be compared and printed.
struct Id {
    std::int32_t x = 0, y = 0, z = 0;
    int layer = 0, space = 0, lod = 0;

    static Id of(const ows_key &key) { return {key.x, key.y, key.z, key.layer, key.space, key.lod}; }
    [[nodiscard]] ows_key key() const {
        return {x,
                y,
                z,
                static_cast<std::uint16_t>(space),
                static_cast<std::uint8_t>(layer),
                static_cast<std::uint8_t>(lod)};
    }
    [[nodiscard]] std::string text() const {
        std::string out;
        for (const int part : {x, y, z, layer, space, lod}) out += std::to_string(part) + ",";
        return out;
    }
    friend auto operator<=>(const Id &, const Id &) = default;
    friend std::ostream &operator<<(std::ostream &out, const Id &id) { return out << id.text(); }
};
using Ids = std::set<Id>;

// `size` bytes that no other key or version has, given room.
inline std::string bytes_for(const Id &id, std::size_t size, int version = 0) {
    const std::string pattern = id.text() + "v" + std::to_string(version) + ";";
    std::string bytes;
    while (bytes.size() < size) bytes += pattern;
    bytes.resize(size);
    return bytes;
}

inline bool mentions(const std::string &text, const std::string &part) { return text.find(part) != std::string::npos; }

// The window by its definition, cell by cell.
inline Ids brute_window(const Point &at, double radius, const Point &cell_size, bool box = false, int layer = 0,
                        int space = 0) {
    std::array<std::vector<std::pair<std::int64_t, double>>, 3> gaps;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double size = cell_size[axis];
        if (size == 0) {
            gaps[axis].emplace_back(0, 0);
            continue;
        }
        const auto first = static_cast<std::int64_t>(std::floor((at[axis] - radius) / size)) - 1;
        const auto last = static_cast<std::int64_t>(std::floor((at[axis] + radius) / size)) + 1;
        for (std::int64_t cell = std::max<std::int64_t>(first, INT32_MIN);
             cell <= std::min<std::int64_t>(last, INT32_MAX); ++cell) {
            const double low = static_cast<double>(cell) * size;
            gaps[axis].emplace_back(cell, std::max({low - at[axis], at[axis] - (low + size), 0.0}));
        }
    }
    Ids cells;
    for (const auto &[x, dx] : gaps[0]) {
        for (const auto &[y, dy] : gaps[1]) {
            for (const auto &[z, dz] : gaps[2]) {
                const bool in =
                    box ? std::max({dx, dy, dz}) <= radius : (dx * dx) + (dy * dy) + (dz * dz) <= radius * radius;
                if (in)
                    cells.insert({static_cast<std::int32_t>(x), static_cast<std::int32_t>(y),
                                  static_cast<std::int32_t>(z), layer, space});
            }
        }
    }
    return cells;
}

inline Ids square(int first, int last, int layer = 0) {
    Ids cells;
    for (int y = first; y <= last; ++y) {
        for (int x = first; x <= last; ++x) cells.insert({x, y, 0, layer});
    }
    return cells;
}

// Writes a pack through pack.h.
class Packer {
public:
    explicit Packer(const std::string &path, std::int32_t compression = 1, std::uint32_t slice_cells = 0,
                    const char *name = nullptr) {
        auto desc = sized<ows_pack_desc>();
        desc.path = path.c_str();
        desc.name = name;
        desc.compression = compression;
        desc.slice_cells = slice_cells;
        desc.threads = 1;
        REQUIRE(ows_pack_create(&desc, &pack_, nullptr) == OWS_OK);
    }
    Packer(const Packer &) = delete;
    Packer &operator=(const Packer &) = delete;
    ~Packer() { ows_pack_discard(pack_); }

    Packer &layer(const char *name, const Point &cell_size, const char *format = nullptr) {
        auto desc = sized<ows_pack_layer_desc>();
        desc.format = format;
        desc.name = name;
        std::memcpy(desc.cell_size, cell_size.data(), sizeof(desc.cell_size));
        REQUIRE(ows_pack_add_layer(pack_, &desc, nullptr, nullptr) == OWS_OK);
        return *this;
    }
    Packer &space(const char *name) {
        std::uint32_t space = 0;
        REQUIRE(ows_pack_add_space(pack_, name, &space, nullptr) == OWS_OK);
        return *this;
    }
    Packer &chunk(const Id &id, const std::string &bytes, const std::vector<const char *> &assets = {},
                  std::uint32_t flags = 0) {
        auto desc = sized<ows_pack_chunk_desc>();
        desc.flags = flags;
        desc.key = id.key();
        desc.data = bytes.data();
        desc.size = bytes.size();
        desc.assets = assets.data();
        desc.asset_count = static_cast<std::uint32_t>(assets.size());
        REQUIRE(ows_pack_add_chunk(pack_, &desc, nullptr) == OWS_OK);
        return *this;
    }
    Packer &chunks(const Ids &ids, std::size_t size) {
        for (const Id &id : ids) chunk(id, bytes_for(id, size));
        return *this;
    }
    Packer &asset(const char *name, const std::string &bytes, const std::vector<const char *> &assets = {},
                  std::uint32_t flags = 0) {
        auto desc = sized<ows_pack_asset_desc>();
        desc.flags = flags;
        desc.name = name;
        desc.data = bytes.data();
        desc.size = bytes.size();
        desc.assets = assets.data();
        desc.asset_count = static_cast<std::uint32_t>(assets.size());
        REQUIRE(ows_pack_add_asset(pack_, &desc, nullptr) == OWS_OK);
        return *this;
    }
    [[nodiscard]] ows_pack *get() const { return pack_; }
    [[nodiscard]] ows_pack *release() { return std::exchange(pack_, nullptr); }
    void finish() {
        ows_error error{};
        const ows_status status = ows_pack_finish(std::exchange(pack_, nullptr), &error);
        REQUIRE_MESSAGE(status == OWS_OK, std::string(error.message));
    }

private:
    ows_pack *pack_ = nullptr;
};

} // namespace ows::test
