#pragma once

// Bare loops that fetch, check and decode the chunks of 33 x 33 windows from other stores.

#include "worlds.hpp"

#include <memory>

namespace ows::bench {

constexpr int window_side = 33;
constexpr int window_cells = window_side * window_side;

// A window, by its lowest cell.
struct Corner {
    int x, y;
};

// Interleaves the bits of x and y, which keeps neighbours on the same pages.
inline unsigned morton_key(int x, int y) {
    const auto spread = [](unsigned bits) {
        bits = (bits | (bits << 8U)) & 0x00FF00FFU;
        bits = (bits | (bits << 4U)) & 0x0F0F0F0FU;
        bits = (bits | (bits << 2U)) & 0x33333333U;
        return (bits | (bits << 1U)) & 0x55555555U;
    };
    return spread(static_cast<unsigned>(x)) | (spread(static_cast<unsigned>(y)) << 1U);
}

// Encodes chunks as a pack does: a checksum, and a zstd frame with a dictionary trained on the world.
class Codec {
public:
    Codec(ChunkMaker maker, int side, std::size_t dictionary_bytes);

    // For one thread at a time.
    [[nodiscard]] Bytes encode(int x, int y) const;
    [[nodiscard]] const Bytes &dictionary() const noexcept { return dictionary_; }

private:
    ChunkMaker maker_;
    Bytes dictionary_;
    std::shared_ptr<void> compressor_;
};

// One thread's connection to a store.
class Store {
public:
    Store() = default;
    Store(const Store &) = delete;
    Store &operator=(const Store &) = delete;
    virtual ~Store() = default;

    // The encoded chunk, valid until the next call.
    virtual std::span<const std::byte> fetch(int x, int y) = 0;
};

using Stores = std::vector<std::unique_ptr<Store>>;

// Each of these makes its store on first use, and opens it once for each thread. `cold` first drops it from the page
// cache.
Stores open_loose(const Results &results, const Codec &codec, std::span<const Corner> windows, bool cold);
Stores open_sqlite(const Results &results, const Codec &codec, bool cold);
Stores open_lmdb(const Results &results, const Codec &codec, bool cold);
// Holds side x side cells, and is always warm.
Stores open_leveldb(const Results &results, const Codec &codec, int side);
Stores open_memory(const Codec &codec, int side);

// Each thread takes whole windows and decodes them into a window's worth of memory, and none waits for another.
class BareLoop {
public:
    BareLoop(const Codec &codec, std::size_t largest_chunk_bytes);

    // Returns the digest of all that was decoded.
    std::uint64_t run(const Stores &stores, std::span<const Corner> windows);

private:
    std::uint64_t run_window(Store &store, Corner corner, std::size_t thread);

    std::size_t largest_chunk_bytes_;
    std::shared_ptr<void> dictionary_;
    std::vector<std::shared_ptr<void>> contexts_;
    std::vector<Bytes> outputs_;
};

} // namespace ows::bench
