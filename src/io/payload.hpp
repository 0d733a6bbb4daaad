#pragma once

#include "base/block_pool.hpp"
#include "base/prefetch.hpp"
#include "residency/budget.hpp"

#include <cstring>
#include <new>
#include <span>

namespace ows::io {

// One version of a chunk's bytes, which follow this header in its block. Counted by reference on the update thread.
struct alignas(16) Payload {
    std::uint32_t references = 1;
    std::uint32_t size = 0;
    std::uint32_t read_bytes = 0;  // What it took to read, until it is delivered.
    std::uint16_t asset_count = 0; // Their numbers end the bytes.
    bool is_budgeted = true;

    [[nodiscard]] std::span<std::byte> bytes() noexcept { return {reinterpret_cast<std::byte *>(this + 1), size}; }
    [[nodiscard]] std::uint32_t host_size() const noexcept { return size - (4U * asset_count); }
    [[nodiscard]] std::span<std::byte> host_bytes() noexcept { return bytes().first(host_size()); }
    [[nodiscard]] std::uint32_t asset_at(std::size_t index) noexcept {
        std::uint32_t number = 0;
        std::memcpy(&number, &bytes()[host_size() + (4 * index)], sizeof(number));
        return number;
    }
};

// Makes and frees payloads. Each is in the budget for as long as it exists, so the cap does not depend on the policy
// being right.
class Payloads {
public:
    Payloads(BlockPool &pool, residency::Budget &budget) noexcept : pool_(pool), budget_(budget) {}

    // These are null when the allocator has no memory.
    [[nodiscard]] Payload *make(std::uint32_t size) noexcept {
        Payload *payload = make_reserved(size);
        if (payload != nullptr) budget_.take(size);
        return payload;
    }
    // For any thread. Its size has been taken from the budget already.
    [[nodiscard]] Payload *make_reserved(std::uint32_t size) const noexcept {
        void *block = pool_.allocate(sizeof(Payload) + size);
        return block != nullptr ? new (block) Payload{.size = size} : nullptr;
    }
    // A tool's copy, which takes nothing of the budget.
    [[nodiscard]] Payload *make_unbudgeted(std::uint32_t size) const noexcept {
        Payload *payload = make_reserved(size);
        if (payload != nullptr) payload->is_budgeted = false;
        return payload;
    }

    static Payload *share(Payload *payload) noexcept {
        if (payload != nullptr) ++payload->references;
        return payload;
    }

    void release(Payload *payload) noexcept {
        if (payload != nullptr && --payload->references == 0) pool_.deallocate(payload, retire(*payload));
    }
    // None may be null.
    void release(std::span<Payload *const> payloads) noexcept {
        for (const Payload *payload : payloads) prefetch(payload);
        BlockPool::Batch batch(pool_);
        for (Payload *payload : payloads) {
            if (--payload->references == 0) batch.deallocate(payload, retire(*payload));
        }
    }

    [[nodiscard]] BlockPool &pool() const noexcept { return pool_; }
    // Read for payloads that were freed undelivered.
    [[nodiscard]] std::uint64_t wasted_bytes() const noexcept { return wasted_bytes_; }

private:
    // Returns the size of its block.
    std::size_t retire(const Payload &payload) noexcept {
        if (payload.is_budgeted) budget_.give_back(payload.size);
        wasted_bytes_ += payload.read_bytes;
        return sizeof(Payload) + payload.size;
    }

    BlockPool &pool_;
    residency::Budget &budget_;
    std::uint64_t wasted_bytes_ = 0;
};

} // namespace ows::io
