#pragma once

#include "format/bytes.hpp"

#include <array>
#include <mutex>
#include <string>

namespace ows::io::http {

// Keeps blocks of files on the disk, for any thread.
//
// A block's hash chooses one of a fixed number of shard files, each a table and up to 256 slots, where it displaces the
// least recently used. So the size is bounded by construction, and there is no index to load. A slot's checksum is
// seeded by the block that it holds, so whatever a crash or another process does to the files is at worst a miss.
// A disk that fails is a miss too: only the constructor throws an Error.
class Cache {
public:
    static constexpr std::uint64_t block_bytes = 4096;

    struct Lookup {
        // The offsets between which all the missing blocks lie. They are equal if none is missing.
        std::uint64_t missing_from = 0, missing_to = 0;
        std::uint64_t file_bytes = UINT64_MAX; // If no block was found.
    };

    Cache(std::string folder, std::uint64_t most_bytes);

    // For these two, `offset` is a multiple of the block size, and so is the size unless it ends with the file.
    [[nodiscard]] Lookup read(std::uint64_t file, std::uint64_t offset, std::span<std::byte> into);
    // The blocks outlast others that are as old by `lease` turnovers of the whole cache.
    void write(std::uint64_t file, std::uint64_t file_bytes, std::uint64_t offset, format::ByteView bytes,
               std::uint8_t lease);

    void forget(std::uint64_t file, std::uint64_t offset, std::uint64_t size);

private:
    class Shard;

    // Calls `visit(shard, block)` for each block of the range whose shard works.
    template <class Visit>
    void for_each_block(std::uint64_t file, std::uint64_t offset, std::uint64_t size, Visit visit);
    [[nodiscard]] std::string path_of(std::uint64_t shard) const;
    void remove_excess() const;

    std::string folder_;
    const std::uint64_t shards_;
    const std::size_t slots_; // In a shard.
    std::array<std::mutex, 16> locks_;
};

} // namespace ows::io::http
