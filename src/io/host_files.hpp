#pragma once

#include "base/slot_map.hpp"
#include "io/file_system.hpp"

#include <condition_variable>
#include <mutex>

namespace ows::io {

// Copies the answer to a read into its buffer, unless it is there already. Returns the bytes that count.
std::size_t take_answer(std::span<std::byte> buffer, const void *data, std::uint64_t size) noexcept;

// The text that came with a failure, as a sentence of bounded length. Empty for none, and for the request's buffer.
std::string failure_reason(std::span<const std::byte> buffer, const void *data, std::uint64_t size);

// The host's file reader as a FileSystem. Jobs ask it without blocking, through `handle_of`.
class HostFiles final : public FileSystem {
public:
    // Set in the ids of blocking requests, and in no SlotMap handle for 2^38 generations.
    static constexpr std::uint64_t blocking_bit = std::uint64_t{1} << 63U;

    HostFiles(const ows_file_reader &reader, ows_world *world, std::uint64_t handle_salt)
        : reader_(reader), world_(world), waits_(handle_salt) {}

    std::shared_ptr<Readable> open(const std::string &path) override;
    // For a file that `open` gave.
    static std::uint64_t handle_of(const Readable &file) noexcept;

    // Answers a blocking request. False for a stale id.
    bool complete(std::uint64_t id, ows_status result, const void *data, std::uint64_t size);

private:
    class File;
    struct Wait {
        std::span<std::byte> buffer;
        bool done = false;
        ows_status status = OWS_OK;
        std::size_t size = 0;
        std::string reason{};
    };

    Wait read(std::uint64_t file, std::uint64_t offset, std::span<std::byte> into);

    ows_file_reader reader_;
    ows_world *world_;
    std::mutex mutex_;
    std::condition_variable answered_;
    SlotMap<Wait> waits_;
};

} // namespace ows::io
