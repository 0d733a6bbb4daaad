#pragma once

#include "grid/mask.hpp"
#include "io/payload.hpp"

#include <algorithm>
#include <atomic>
#include <memory>
#include <vector>

namespace ows::content {

// A chunk outside the pool and the budget.
struct LooseChunk {
    bool absent = true;
    std::vector<std::byte> bytes{}; // As in a payload: the numbers of its assets end them.
    std::uint16_t asset_count = 0;

    // A copy, for which the budget has been reserved. Null if it is absent, or the allocator has no memory.
    [[nodiscard]] io::Payload *to_payload(const io::Payloads &payloads) const noexcept {
        io::Payload *payload = absent ? nullptr : payloads.make_reserved(static_cast<std::uint32_t>(bytes.size()));
        if (payload == nullptr) return nullptr;
        payload->asset_count = asset_count;
        std::ranges::copy(bytes, payload->bytes().begin());
        return payload;
    }
};

// What a run of a generator is for. The runs for its inputs share it.
struct Commission {
    const std::string &space; // Its name.
    const std::atomic<bool> &is_cancelled;
};

// Makes the chunks of every layer that has a generator. For any thread.
class Generator {
public:
    Generator() = default;
    Generator(const Generator &) = delete;
    Generator &operator=(const Generator &) = delete;
    virtual ~Generator() = default;

    // For a cell that no pack has. Never null: a failure is an Error.
    [[nodiscard]] virtual std::shared_ptr<const LooseChunk> make(const Key &key, const Commission &commission) = 0;
};

// Has the only say on what some layers hold, and may not know yet. It makes the chunks that it has.
class Feed : public Generator {
public:
    struct Known {
        Mask present, absent;
    };

    // For the update thread.
    [[nodiscard]] virtual Known known(const Key &brick_key) const noexcept = 0;
};

} // namespace ows::content
