#pragma once

#include "runtime/job.hpp"

#include <vector>

namespace ows::runtime {

// A chunk outside the pool and the budget.
struct LooseChunk {
    bool absent = true;
    std::vector<std::byte> bytes{}; // As in a payload: the numbers of its assets end them.
    std::uint16_t asset_count = 0;

    // A copy, as Payloads::make_detached makes them. Null if it is absent, or the allocator has no memory.
    [[nodiscard]] Payload *detach(const Payloads &payloads) const noexcept {
        Payload *payload = absent ? nullptr : payloads.make_detached(static_cast<std::uint32_t>(bytes.size()));
        if (payload == nullptr) return nullptr;
        payload->asset_count = asset_count;
        std::ranges::copy(bytes, payload->bytes().begin());
        return payload;
    }
};

// Makes the chunks of every layer that has a generator. For any thread.
class Generator {
public:
    Generator() = default;
    Generator(const Generator &) = delete;
    Generator &operator=(const Generator &) = delete;
    virtual ~Generator() = default;

    // For an item that no pack has, in the space of that name. Never null: a failure is an Error.
    [[nodiscard]] virtual std::shared_ptr<const LooseChunk> make(const Item &item, const std::string &space) = 0;
    // What was made so far may be out of date.
    virtual void forget() = 0;

    [[nodiscard]] virtual std::uint64_t runs() const noexcept = 0;
    [[nodiscard]] virtual std::uint64_t cached_bytes() const noexcept = 0;
};

} // namespace ows::runtime
