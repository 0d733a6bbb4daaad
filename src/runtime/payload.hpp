#pragma once

#include "base/block_pool.hpp"
#include "base/prefetch.hpp"
#include "core/budget.hpp"

#include <atomic>
#include <cstring>
#include <new>
#include <span>
#include <utility>

namespace ows::runtime {

// One version of a chunk's bytes, which follow this header in its block. Counted by reference on the update thread.
struct alignas(16) Payload {
    void *prepared = nullptr; // Until it is delivered.
    std::uint32_t references = 1;
    std::uint32_t size = 0;
    std::uint32_t budgeted = 0;   // Its size, but for the placeholder of a request to a source.
    std::uint32_t read_bytes = 0; // What it took to read, until it is delivered.
    std::uint32_t retains = 0;
    std::uint16_t asset_count = 0; // Their numbers end the bytes.
    // A count, since an unsaved payload may be loaded again while a cancelled job still holds it.
    std::atomic<std::uint16_t> cancellations = 0;

    [[nodiscard]] std::span<std::byte> bytes() noexcept { return {reinterpret_cast<std::byte *>(this + 1), size}; }

    // A hint that it is about to be delivered: the host reads its first bytes at once.
    void expect() const noexcept { prefetch_start(std::span(this, 2)); }

    [[nodiscard]] std::uint32_t asset_at(std::size_t index) noexcept {
        std::uint32_t number = 0;
        std::memcpy(&number, &bytes()[host_size() + (4 * index)], sizeof(number));
        return number;
    }
    [[nodiscard]] std::uint32_t host_size() const noexcept { return size - (4U * asset_count); }
};

// Makes and frees payloads. Each is in the budget for exactly as long as it exists.
class Payloads {
public:
    Payloads(BlockPool &pool, core::Budget &budget) noexcept : pool_(pool), budget_(budget) {}

    // Null when the allocator has no memory.
    [[nodiscard]] Payload *make(std::uint32_t size, std::uint32_t budgeted) noexcept {
        Payload *payload = construct(pool_.allocate(sizeof(Payload) + size), size);
        if (payload != nullptr) account(*payload, budgeted);
        return payload;
    }

    // For any thread, within a reservation that the update thread then trades for it with adopt.
    [[nodiscard]] Payload *make_detached(std::uint32_t size) const noexcept {
        return construct(pool_.allocate_detached(sizeof(Payload) + size), size);
    }
    void adopt(Payload &payload, std::uint32_t budgeted) noexcept {
        pool_.adopt(&payload, sizeof(Payload) + payload.size);
        account(payload, budgeted);
    }

    static Payload *share(Payload *payload) noexcept {
        if (payload != nullptr) ++payload->references;
        return payload;
    }

    void release(Payload *payload) noexcept {
        if (payload == nullptr || --payload->references > 0) return;
        budget_.give_back(payload->budgeted);
        live_bytes_ -= payload->size;
        wasted_bytes_ += payload->read_bytes;
        pool_.deallocate(payload, sizeof(Payload) + payload->size);
    }

    [[nodiscard]] std::uint64_t live_bytes() const noexcept { return live_bytes_; }
    // Read for payloads that were freed undelivered.
    [[nodiscard]] std::uint64_t wasted_bytes() const noexcept { return wasted_bytes_; }

private:
    static Payload *construct(void *block, std::uint32_t size) noexcept {
        return block != nullptr ? new (block) Payload{.size = size} : nullptr;
    }
    void account(Payload &payload, std::uint32_t budgeted) noexcept {
        payload.budgeted = budgeted;
        budget_.take(budgeted);
        live_bytes_ += payload.size;
    }

    BlockPool &pool_;
    core::Budget &budget_;
    std::uint64_t live_bytes_ = 0;
    std::uint64_t wasted_bytes_ = 0;
};

} // namespace ows::runtime
