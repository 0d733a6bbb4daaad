#include "baselines.hpp"

#include <xxhash.h>
#include <zdict.h>
#include <zstd.h>

#include <atomic>
#include <cstring>
#include <thread>

namespace ows::bench {
namespace {

constexpr std::size_t checksum_bytes = 8;

std::uint64_t checksum_of(std::span<const std::byte> frame, int x, int y) {
    return XXH3_64bits_withSeed(frame.data(), frame.size(),
                                (static_cast<std::uint64_t>(x) << 32U) + static_cast<std::uint64_t>(y));
}

} // namespace

Codec::Codec(ChunkMaker maker, int side, std::size_t dictionary_bytes) : maker_(maker), dictionary_(dictionary_bytes) {
    Bytes samples;
    std::vector<std::size_t> sizes;
    for (int i = 0; samples.size() < 400 * dictionary_bytes; ++i) {
        const Bytes chunk = maker(i % side, ((i / side) + (i * 37)) % side, 0);
        samples.insert(samples.end(), chunk.begin(), chunk.end());
        sizes.push_back(chunk.size());
    }
    const std::size_t size = ZDICT_trainFromBuffer(dictionary_.data(), dictionary_.size(), samples.data(), sizes.data(),
                                                   static_cast<unsigned>(sizes.size()));
    expect(ZDICT_isError(size) == 0, "a dictionary can be trained");
    dictionary_.resize(size);

    ZSTD_CCtx *context = ZSTD_createCCtx();
    compressor_.reset(context, ZSTD_freeCCtx);
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, compression_level);
    ZSTD_CCtx_setParameter(context, ZSTD_c_dictIDFlag, 0);
    ZSTD_CCtx_setParameter(context, ZSTD_c_contentSizeFlag, 0);
    ZSTD_CCtx_loadDictionary(context, dictionary_.data(), dictionary_.size());
}

Bytes Codec::encode(int x, int y) const {
    const Bytes chunk = maker_(x, y, 0);
    Bytes record(checksum_bytes + ZSTD_compressBound(chunk.size()));
    const std::size_t size = ZSTD_compress2(static_cast<ZSTD_CCtx *>(compressor_.get()), record.data() + checksum_bytes,
                                            record.size() - checksum_bytes, chunk.data(), chunk.size());
    expect(ZSTD_isError(size) == 0, "a chunk compresses");
    const std::uint64_t checksum = checksum_of(std::span(record).subspan(checksum_bytes, size), x, y);
    std::memcpy(record.data(), &checksum, checksum_bytes);
    return {record.begin(), record.begin() + static_cast<std::ptrdiff_t>(checksum_bytes + size)};
}

BareLoop::BareLoop(const Codec &codec, std::size_t largest_chunk_bytes)
    : largest_chunk_bytes_(largest_chunk_bytes),
      dictionary_(ZSTD_createDDict(codec.dictionary().data(), codec.dictionary().size()), ZSTD_freeDDict),
      outputs_(threads, Bytes(largest_chunk_bytes * window_cells)) {
    for (int thread = 0; thread < threads; ++thread) contexts_.emplace_back(ZSTD_createDCtx(), ZSTD_freeDCtx);
}

std::uint64_t BareLoop::run_window(Store &store, Corner corner, std::size_t thread) {
    std::uint64_t digest = 0;
    std::byte *out = outputs_[thread].data();
    for (int y = corner.y; y < corner.y + window_side; ++y) {
        for (int x = corner.x; x < corner.x + window_side; ++x) {
            const std::span<const std::byte> record = store.fetch(x, y);
            const std::span<const std::byte> frame = record.subspan(checksum_bytes);
            const std::uint64_t checksum = checksum_of(frame, x, y);
            const std::size_t size = ZSTD_decompress_usingDDict(static_cast<ZSTD_DCtx *>(contexts_[thread].get()), out,
                                                                largest_chunk_bytes_, frame.data(), frame.size(),
                                                                static_cast<const ZSTD_DDict *>(dictionary_.get()));
            expect(std::memcmp(&checksum, record.data(), checksum_bytes) == 0 && ZSTD_isError(size) == 0,
                   "a chunk is whole");
            digest += digest_of({out, size});
            out += size;
        }
    }
    return digest;
}

std::uint64_t BareLoop::run(const Stores &stores, std::span<const Corner> windows) {
    std::atomic<std::size_t> next = 0;
    std::atomic<std::uint64_t> digest = 0;
    const auto work = [&](std::size_t thread) {
        for (std::size_t index = next++; index < windows.size(); index = next++) {
            digest += run_window(*stores[thread], windows[index], thread);
        }
    };
    std::vector<std::thread> others;
    for (std::size_t thread = 1; thread < threads; ++thread) others.emplace_back(work, thread);
    work(0);
    for (std::thread &other : others) other.join();
    return digest;
}

} // namespace ows::bench
