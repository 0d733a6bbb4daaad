#pragma once

#include "exec/executor.hpp"
#include "io/world_files.hpp"
#include "pack/read/catalog.hpp"
#include "pack/read/open_slices.hpp"

namespace ows::content {

// One read of one file of a pack, and how it went.
struct PackRead {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    pack::SliceId slice;
    bool was_made = false;
    bool is_timed =
        true; // False if its time would mislead, as that of a disk does in a world that waits for a network.
    std::uint64_t read_bytes = 0;
    std::byte *buffer = nullptr;
    std::shared_ptr<const pack::Pack> pack;
    std::shared_ptr<io::Readable> file;

    // Readable::distrust, for a record among the bytes that were asked for.
    [[nodiscard]] bool distrust(std::uint64_t record_offset, std::uint64_t record_bytes) const noexcept {
        const std::uint64_t start = std::min(record_offset - offset, read_bytes);
        const auto count = static_cast<std::size_t>(std::min(record_bytes, read_bytes - start));
        return file->distrust(record_offset, record_bytes, {buffer + start, count});
    }
};

// Reads the packs for jobs: from the disk on the job's own thread, or by asking the host's file reader or a server.
class PackIo {
public:
    struct Options {
        std::optional<ows_file_reader> file_reader;
        ows_request_fn pace = nullptr;
        void *pace_user = nullptr;
        ows_world *world = nullptr;
    };

    PackIo(const Options &options, const pack::Catalog &catalog, io::WorldFiles &files, BlockPool &pool)
        : options_(options), catalog_(catalog), pool_(pool), slices_(files),
          waits_for_network_(files.has_urls() && options.pace == nullptr) {}

    // ---- The update thread.
    [[nodiscard]] exec::Lane lane_of(std::uint8_t pack) const noexcept { return lane_of(catalog_.pack(pack)); }
    void set_observers(std::size_t count) noexcept { slices_.set_observers(count); }
    // Counts reads that have come back.
    void count(std::uint32_t reads, std::uint64_t bytes) noexcept {
        reads_ += reads;
        read_bytes_ += bytes;
    }
    [[nodiscard]] std::uint64_t reads() const noexcept { return reads_; }
    [[nodiscard]] std::uint64_t read_bytes() const noexcept { return read_bytes_; }
    [[nodiscard]] std::uint64_t buffer_bytes() const noexcept { return buffer_bytes_.load(std::memory_order_relaxed); }

    // ---- Whoever has the job.
    [[nodiscard]] exec::Lane lane_of(const pack::Pack &pack) const noexcept {
        return options_.file_reader || pack.main_file()->is_remote() ? exec::Lane::requests : exec::Lane::local;
    }
    // Makes the read, or goes on with it after its answer. False if the job has gone to ask for it.
    [[nodiscard]] bool read(exec::Executor &executor, exec::Job &job, PackRead &read);
    static void take_answer(exec::Job &job, PackRead &read, ows_status result, const void *data,
                            std::uint64_t size) noexcept;
    // Lets go of its buffer and its file.
    void end(PackRead &read) noexcept;
    // Memory that a read needs for a while, which counts in `buffer_bytes`. Throws std::bad_alloc.
    [[nodiscard]] std::span<std::byte> stage(std::uint64_t size);
    void unstage(std::span<std::byte> buffer) noexcept;

private:
    [[nodiscard]] bool begin(exec::Executor &executor, exec::Job &job, PackRead &read);
    void ask_server(exec::Executor &executor, exec::Job &job, PackRead &read, std::uint64_t size) const;

    const Options options_;
    const pack::Catalog &catalog_;
    BlockPool &pool_;
    pack::OpenSlices slices_;
    const bool waits_for_network_;
    std::uint64_t reads_ = 0, read_bytes_ = 0;
    alignas(64) std::atomic<std::uint64_t> buffer_bytes_ = 0;
};

} // namespace ows::content
