#pragma once

#include "save/changes.hpp"
#include "save/postgres/footprint.hpp"
#include "save/row_codec.hpp"

namespace ows::save::postgres {

// So many rows, or a few more bytes than this, go in one statement. The database works on it while the next is made.
constexpr std::size_t most_batch_rows = 2000, most_batch_bytes = 1U << 20U;

// Queues a frame's chunks and records: the things that are plain bytes under a key.
class ChunkRows {
public:
    ChunkRows(Connection &connection, const RowKeys &keys, Footprint &footprint) noexcept
        : connection_(connection), keys_(keys), footprint_(footprint) {}

    void write_chunks(const Changes &changes);
    void write_records(const Changes &changes);

private:
    struct Placed {
        const Changes::Chunk *chunk;
        std::uint64_t zone;
        RowKeys::Cell cell;
        bool is_saved = false;
    };

    void find_saved(std::span<Placed> all);
    void remove(std::span<const Placed> all);
    // Returns how many it has taken.
    std::size_t put_some(std::span<const Placed> all, const Changes &changes);

    Connection &connection_;
    const RowKeys &keys_;
    Footprint &footprint_;
    RowCodec codec_;
};

} // namespace ows::save::postgres
