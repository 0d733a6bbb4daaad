#pragma once

#include "pack/write/pack_draft.hpp"

#include <functional>

namespace ows::pack {

// Turns a draft's entries into records on many threads, and hands them on in their order on the caller's.
class BatchEncoder {
public:
    // An entry with its stored size, its record (empty for a deletion), and the assets that it needs.
    using Sink = std::function<void(const PackEntry &, format::ByteView, std::span<const std::uint32_t>)>;

    BatchEncoder(const PackDraft &draft, const format::Manifest &manifest, int level, std::size_t threads);

    // Encodes entries from `source` until it has no more.
    void run(const std::function<std::optional<PackEntry>()> &source, const Sink &sink);

private:
    // What one thread takes at a time.
    struct Job {
        std::vector<PackEntry> entries;
        format::Bytes records;
        std::vector<std::uint32_t> assets;
    };
    struct Worker {
        format::Encoder encoder;
        ContentSpool::Scratch scratch;
        format::Bytes raw;
    };

    [[nodiscard]] std::vector<Job> take_jobs(const std::function<std::optional<PackEntry>()> &source) const;
    void encode(Job &job, Worker &worker) const;

    const PackDraft &draft_;
    std::vector<format::EncodeTable> tables_; // By layer, then the assets'.
    std::vector<std::optional<Worker>> workers_;
};

} // namespace ows::pack
